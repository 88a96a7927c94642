//! The Flux repository in `examples/fleet`, and what `docs/ci.md` shows of it.

use std::fs;
use std::process::Command;

use mcpg_testbed::repository_path;
use serde_json::json;

use crate::base_support::start_change;
use crate::flux_support::REPOSITORY_URL;
use crate::support::{CliOutput, TestRepository, get_example_path};

fn copy_fleet() -> TestRepository {
    TestRepository::from_directory(&repository_path("examples/fleet")).with_kubectl()
}

/// Returns a checkout of the fleet, on a branch that starts at `main`.
fn commit_fleet() -> TestRepository {
    let repository = TestRepository::from_directory(&repository_path("examples/fleet"));
    start_change(repository.with_remote(REPOSITORY_URL).with_renderers())
}

fn read_page() -> String {
    fs::read_to_string(repository_path("docs/ci.md")).expect("the page is readable")
}

/// Asserts that `docs/ci.md` shows the whole output of `mcpg-policy` with `arguments`.
#[track_caller]
fn assert_documented(repository: &TestRepository, arguments: &str, exit_code: i32) {
    let output = repository.run_cli(arguments);
    let transcript = format!("$ mcpg-policy {arguments}\n{}```", output.stdout);
    assert!(read_page().contains(&transcript), "docs/ci.md does not contain:\n{transcript}");
    assert_eq!(output.exit_code, exit_code, "{}", output.stderr);
}

#[test]
fn fleet_passes_with_the_documented_output() {
    assert_documented(&commit_fleet(), "check --base main", 0);
}

#[test]
fn fleet_has_the_same_report_as_a_subdirectory_of_a_checkout() {
    let repository = copy_fleet();
    let in_place = repository.run_check(&shlex::try_quote(&get_example_path("fleet")).unwrap());
    assert_eq!(in_place.assert_findings(0, &[]).parse_json(), repository.run_check("").parse_json());
}

#[test]
fn route_that_an_overlay_drops_has_the_documented_denial() {
    let repository = commit_fleet();
    repository.replace_text("tenants/payments/base/kustomization.yaml", "  - route.yaml\n", "");
    assert_documented(&repository, "check clusters/production --base main", 1);
}

#[test]
fn gitlab_recipe_compares_with_the_base_of_each_kind_of_pipeline() {
    let repository = commit_fleet();
    let commit = repository.commit_all();
    repository.replace_text("clusters/staging/variables.yaml", r#"REPLICAS: "1""#, r#"REPLICAS: "3""#);
    let page = read_page();
    let commands = page.lines().filter_map(|line| line.strip_prefix("    - "));
    let script: Vec<_> =
        commands.filter(|line| line.starts_with("base=") || line.starts_with("mcpg-policy ")).collect();
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_mcpg-policy"), repository.resolve_path("../programs/mcpg-policy"))
        .unwrap();

    for variable in ["CI_MERGE_REQUEST_TARGET_BRANCH_SHA", "CI_MERGE_REQUEST_DIFF_BASE_SHA", "CI_COMMIT_BEFORE_SHA"] {
        let mut command = Command::new("/bin/sh");
        command.args(["-ec", &script.join("\n")]).current_dir(repository.resolve_path("")).env_clear();
        command.env("PATH", repository.resolve_path("../programs")).env("CI_COMMIT_BEFORE_SHA", "0".repeat(40));
        let output = CliOutput::capture(command.env(variable, &commit));
        assert!(output.exit_code == 1 && output.stdout.contains("0 created, 1 updated"), "{variable}: {output:?}");
        assert!(repository.read_file("policies.xml").contains("quota.replicas"));
    }
}

#[test]
fn strict_check_passes_only_without_the_remote_chart() {
    let repository = copy_fleet();
    let output = repository.run_check("--strict");
    assert_eq!(
        output.assert_findings(2, &[]).get_note_examples("remoteChart"),
        json!(["HelmRelease cert-manager/cert-manager"])
    );
    repository.run_check("--strict --exclude infrastructure/controllers/").assert_findings(0, &[]);
}

#[test]
fn flux_patch_of_chart_values_is_denied_by_the_project_settings() {
    let repository = copy_fleet();
    repository.replace_text("clusters/staging/tenants.yaml", "library.summarize", "billing.reports");
    let output = repository.run_check("");
    output.assert_findings(1, &["deny route.tools.owner charts/tool-route/templates/route.yaml:1:1"]);
    assert_eq!(output.parse_json()["findings"][0]["cluster"], "staging");
}

#[test]
fn lowered_quota_only_warns_with_the_base_branch_as_context() {
    let (repository, base) = (copy_fleet(), copy_fleet());
    fs::rename(base.resolve_path(""), repository.resolve_path(".base")).unwrap();
    repository.replace_text("platform/production/capacity.yaml", "PerGateway: 5", "PerGateway: 2");
    let location = "clusters/production/variables.yaml:9:22";
    repository.run_check("").assert_findings(1, &[&format!("deny quota.replicas {location}")]);
    repository.run_check("--context .base").assert_findings(0, &[&format!("warn change.breaks {location}")]);
}
