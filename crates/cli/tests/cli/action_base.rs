//! The base that `action.yml` selects and fetches for each event, in clones like those of `actions/checkout`.

use std::fs;

use serde_json::{Value, json};

use crate::action_support::{CLI_WRAPPER, Runner, TAG, assert_stdout, build_assets};
use crate::base_support::{clone_checkout, create_checkout, start_change};
use crate::support::build_gateway;

const WARNING: &str = "::warning file=apps/gateway.yaml,line=7,col=13,title=quota.replicas::";
const DENIAL: &str = "::error file=apps/gateway.yaml,line=7,col=13,title=quota.replicas::";
const NO_COMMIT: &str = "0000000000000000000000000000000000000000";

/// Returns a runner whose workspace is to be a clone of a repository that has the branches `main` and `change`.
fn create_runner() -> Runner {
    let mut runner = Runner::new(build_assets(CLI_WRAPPER));
    (runner.workspace, runner.working_directory) = (start_change(create_checkout()), "../clone");
    runner.workspace.run_git(&["config", "uploadpack.allowFilter", "true"]);
    runner
}

fn build_pull_request(runner: &Runner) -> Value {
    let [base, head] = ["main", "change"].map(|branch| runner.workspace.run_git(&["rev-parse", branch]));
    json!({"pull_request": {"number": 7, "base": {"sha": base}, "head": {"sha": head}}})
}

fn build_push(branch: &str, before: &str, is_forced: bool) -> Value {
    let repository = json!({"default_branch": "main"});
    json!({"ref": format!("refs/heads/{branch}"), "before": before, "forced": is_forced, "repository": repository})
}

/// Runs the action for `event` in a new clone with `clone_options`, and asserts the exit code and an annotation.
#[track_caller]
fn assert_result(runner: &mut Runner, event: Value, clone_options: &[&str], exit_code: i32, expected: &str) {
    fs::remove_dir_all(runner.workspace.resolve_path("../clone")).ok();
    clone_checkout(&runner.workspace, clone_options);
    runner.event = event;
    assert_stdout(&runner.run_action(TAG, None), exit_code, expected);
}

#[test]
fn pull_request_is_compared_with_the_first_parent_of_its_merge_commit() {
    let mut runner = create_runner();
    runner.workspace.commit_all();
    let event = build_pull_request(&runner);
    // The event names the commit before this one.
    runner.workspace.run_git(&["switch", "main"]);
    runner.workspace.write_file("apps/gateway.yaml", build_gateway(9));
    runner.workspace.commit_all();
    runner.workspace.run_git(&["switch", "--create", "merge"]);
    runner.workspace.run_git(&["merge", "--no-edit", "change"]);

    assert_result(&mut runner, event, &["--depth=1"], 0, WARNING);
    assert_eq!(runner.workspace.run_git(&["-C", "../clone", "rev-list", "--count", "HEAD"]), "3");
}

#[test]
fn head_of_a_pull_request_is_compared_with_the_merge_base_in_every_kind_of_clone() {
    let mut runner = create_runner();
    runner.workspace.write_file("apps/gateway.yaml", build_gateway(4));
    runner.workspace.commit_all();
    runner.workspace.run_git(&["switch", "main"]);
    runner.workspace.write_file("apps/gateway.yaml", build_gateway(1));
    runner.workspace.commit_all();
    runner.workspace.run_git(&["switch", "change"]);
    for option in ["--depth=1", "--single-branch", "--no-single-branch", "--filter=blob:none"] {
        let event = build_pull_request(&runner);
        assert_result(&mut runner, event, &[option], 0, WARNING);
    }
}

#[test]
fn push_and_merge_queue_are_compared_with_the_previous_commit() {
    let mut runner = create_runner();
    let first_commit = runner.workspace.run_git(&["rev-parse", "HEAD"]);
    runner.workspace.write_file("apps/gateway.yaml", build_gateway(6));
    let second_commit = runner.workspace.commit_all();
    runner.workspace.commit_all();
    for (commit, exit_code, expected) in [(first_commit, 1, DENIAL), (second_commit, 0, WARNING)] {
        for event in [build_push("change", &commit, false), json!({"merge_group": {"base_sha": commit}})] {
            assert_result(&mut runner, event, &["--depth=1"], exit_code, expected);
        }
    }
}

#[test]
fn new_or_rebased_branch_is_compared_with_the_default_branch() {
    let mut runner = create_runner();
    runner.workspace.commit_all();
    for event in [build_push("change", NO_COMMIT, false), build_push("change", &"1".repeat(40), true)] {
        assert_result(&mut runner, event, &["--depth=1"], 0, WARNING);
    }
}

#[test]
fn event_without_a_previous_state_has_no_base() {
    let mut runner = create_runner();
    for event in [json!({"schedule": "0 0 * * *"}), build_push("main", NO_COMMIT, false)] {
        assert_result(&mut runner, event, &["--branch=main"], 1, DENIAL);
    }
}

#[test]
fn base_that_cannot_be_fetched_fails_the_job_unless_an_input_replaces_it() {
    let mut runner = create_runner();
    clone_checkout(&runner.workspace, &["--depth=1"]);
    runner.event = build_push("change", &"1".repeat(40), false);
    runner.run_action(TAG, None).assert_error("could not be fetched. Set fetch-depth: 0 in actions/checkout");

    assert_stdout(&runner.run_with_inputs(TAG, &json!({"base": "none"})), 1, DENIAL);
    assert_stdout(&runner.run_with_inputs(TAG, &json!({"base": "HEAD"})), 0, WARNING);
    assert_stdout(&runner.run_action(TAG, Some("--base ../repository")), 0, WARNING);
}

#[test]
fn checkout_is_found_below_the_workspace() {
    let mut runner = create_runner();
    runner.workspace.commit_all();
    (runner.event, runner.working_directory) = (build_pull_request(&runner), "..");
    clone_checkout(&runner.workspace, &["--depth=1"]);
    assert_stdout(&runner.run_action(TAG, Some("--strict clone")), 0, &WARNING.replace("apps", "clone/apps"));

    fs::remove_dir_all(runner.workspace.resolve_path("../clone/.git")).unwrap();
    let output = runner.run_action(TAG, Some("clone"));
    assert!(output.exit_code == 1 && output.stderr.contains("::warning title=no base::"), "{output:?}");
}
