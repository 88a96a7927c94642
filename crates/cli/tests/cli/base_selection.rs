//! The argument of `--base`: a directory, a revision, or an error with the command that resolves it.

use std::fs;

use crate::base_support::{DENIED, INHERITED, clone_checkout, create_checkout, run_check_in, start_change};
use crate::support::{CliOutput, TestRepository, build_gateway, build_tenant};

/// Writes the files of [`create_checkout`] to `directory`.
fn write_copy(repository: &TestRepository, directory: &str) {
    repository.write_file(&format!("{directory}/platform/tenant.yaml"), build_tenant(3));
    repository.write_file(&format!("{directory}/apps/gateway.yaml"), build_gateway(5));
}

/// Runs the git command that the error in `output` suggests, in `directory`.
#[track_caller]
fn run_suggested_command(repository: &TestRepository, directory: &str, output: &CliOutput) {
    let command = output.stderr.split('`').nth(1).and_then(|command| command.strip_prefix("git "));
    let arguments = shlex::split(command.expect("the error has a git command")).expect("quotes are balanced");
    repository.run_git(&["-C", directory].into_iter().chain(arguments.iter().map(String::as_str)).collect::<Vec<_>>());
}

#[test]
fn directory_stands_for_the_root_of_the_work_tree_wherever_it_is() {
    for directory in ["../old", "old", ".base"] {
        let repository = create_checkout();
        write_copy(&repository, directory);
        for paths in [".", "apps platform", "apps/gateway.yaml --context platform"] {
            repository.run_check(&format!("{paths} --base {directory}")).assert_findings(0, &[INHERITED]);
        }
        repository.write_file("apps/gateway.yaml", build_gateway(6));
        repository.run_check(&format!("--base {directory}")).assert_findings(1, &[DENIED]);
    }
}

#[test]
fn directory_stands_for_the_checked_directory_without_git() {
    let repository = TestRepository::empty();
    fs::remove_dir_all(repository.resolve_path(".git")).unwrap();
    write_copy(&repository, "before");
    write_copy(&repository, "after");
    repository.run_check("after --base before").assert_findings(0, &[&INHERITED.replace("apps", "after/apps")]);
}

#[test]
fn name_of_both_a_directory_and_a_revision_is_rejected() {
    let repository = start_change(create_checkout());
    repository.write_file("main/apps/gateway.yaml", build_gateway(1));
    repository.run_check("apps platform --base main").assert_error(
        "the base \"main\" is both a directory and a Git revision. Pass --base ./main for the directory, or --base \
         'main~0' for the revision",
    );
    repository.run_check("apps platform --base ./main").assert_findings(1, &[DENIED]);
    repository.run_check("apps platform --base 'main~0'").assert_findings(0, &[INHERITED]);
}

#[test]
fn name_of_a_tracked_directory_is_rejected_unless_it_is_a_path() {
    let repository = create_checkout();
    write_copy(&repository, "staging");
    let repository = start_change(repository);
    repository
        .run_check("--base staging")
        .assert_error("Pass --base ./staging for the directory, or --base origin/staging");
    repository.run_check("--base ./staging").assert_findings(0, &[INHERITED]);
}

#[test]
fn argument_is_rejected_if_it_names_no_commit() {
    let repository = start_change(create_checkout());
    for revision in ["--all", "--output=file", "-h", "^main", "main..change", "main~5", "main:apps", "two words", ""] {
        let expected = format!("the base \"{revision}\" is neither a Git revision nor a directory. List the revisions");
        repository.run_check(&format!("'--base={revision}'")).assert_error(&expected);
    }
    repository.run_check("--base ./missing").assert_error("cannot read ./missing: No such file or directory");
    repository.run_check("--base ./apps/gateway.yaml").assert_error("cannot read ./apps/gateway.yaml: Not a directory");
}

#[test]
fn shallow_clone_of_one_branch_passes_after_the_suggested_commands() {
    let repository = start_change(create_checkout());
    repository.commit_all();
    clone_checkout(&repository, &["--depth=1", "--branch=change"]);
    let run_check = |revision| run_check_in(&repository, "..", &format!("clone --base {revision}"));

    run_check("HEAD~1").assert_error("Fetch the history with `git -C clone fetch --unshallow`");
    let output = run_check("origin/main");
    run_suggested_command(&repository, "..", output.assert_error("and pass --base origin/main"));
    run_check("main").assert_error("neither a Git revision nor a directory. Pass --base origin/main");
    let output = run_check("origin/main");
    run_suggested_command(
        &repository,
        "..",
        output.assert_error("shallow, and lacks the merge base of \"origin/main\""),
    );
    run_check("origin/main").assert_findings(0, &[&INHERITED.replace("apps", "clone/apps")]);
}

#[test]
fn unrelated_history_is_compared_after_the_suggested_command() {
    let repository = start_change(create_checkout());
    repository.run_git(&["checkout", "--orphan", "unrelated"]);
    repository.run_check("--base main").assert_error("the checkout has no commit to compare with");
    repository.run_git(&["commit", "--message=unrelated"]);
    let output = repository.run_check("--base main");
    run_suggested_command(&repository, ".", output.assert_error("their histories are unrelated"));
    repository.run_check("--base .base").assert_findings(0, &[INHERITED]);
}

#[test]
fn revision_is_rejected_without_a_checkout_or_git() {
    let repository = TestRepository::new([("apps/gateway.yaml", build_gateway(5))]);
    repository.run_check("--base main").assert_error("git is not on PATH. Install it");
    fs::remove_dir_all(repository.resolve_path(".git")).unwrap();
    repository
        .run_check("apps --base main")
        .assert_error("apps is not in a Git checkout. Check a copy that `git clone`");
}

#[test]
fn path_is_rejected_if_the_checkout_does_not_contain_it() {
    let repository = start_change(create_checkout());
    repository.write_file("../outside.yaml", build_gateway(9));
    repository.run_check("platform ../outside.yaml --base main").assert_error("../outside.yaml has no base");
    repository.run_check("platform - --base main").assert_error("standard input has no base");
}
