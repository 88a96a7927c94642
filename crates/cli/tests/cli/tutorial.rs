//! Follows `docs/custom-rules-tutorial.md`.

use std::fs;

use mcpg_testbed::repository_path;

use crate::support::TestRepository;

/// Returns the path in the comment on the first line of `block`.
fn get_file_path(block: &str) -> &str {
    block.lines().next().and_then(|line| line.strip_prefix("# ")).expect("the block starts with its path")
}

/// Replaces the `-` lines of `diff` with its `+` lines.
fn apply_diff(repository: &TestRepository, diff: &str) {
    let [old, new] = ['-', '+']
        .map(|sign| diff.split_inclusive('\n').filter_map(|line| line.strip_prefix(sign)).collect::<String>());
    repository.replace_text(get_file_path(diff), &old, &new);
}

/// Runs each command of `transcript`, asserts that it prints what follows it, and returns the exit codes.
fn run_transcript(repository: &TestRepository, transcript: &str) -> Vec<i32> {
    let mut exit_codes = Vec::new();
    let mut actual = String::new();
    for command in transcript.lines().filter_map(|line| line.strip_prefix("$ mcpg-policy ")) {
        let (arguments, output_path) =
            command.split_once(" > ").map_or((command, None), |(left, right)| (left, Some(right)));
        let output = repository.run_cli(arguments);
        actual += &format!("$ mcpg-policy {command}\n{}", output.stderr);
        match output_path {
            Some(path) => repository.write_file(path, &output.stdout),
            None => actual += &output.stdout,
        }
        exit_codes.push(output.exit_code);
    }
    assert_eq!(actual, transcript);
    exit_codes
}

#[test]
fn tutorial_commands_print_the_documented_output() {
    let page = fs::read_to_string(repository_path("docs/custom-rules-tutorial.md")).unwrap();
    let (repository, mut exit_codes) = (TestRepository::empty(), Vec::new());
    for block in page.split("```").skip(1).step_by(2) {
        match block.split_once('\n').unwrap() {
            ("yaml", contents) => repository.write_file(get_file_path(contents), contents),
            ("diff", diff) => apply_diff(&repository, diff),
            ("console", transcript) => exit_codes.extend(run_transcript(&repository, transcript)),
            (language, _) => panic!("the test cannot follow a block in {language:?}"),
        }
    }
    assert_eq!(exit_codes, [0, 1, 0, 0]);
}
