//! How `--base` renders a Flux repository, and pairs its clusters with those of the work tree.

use std::fs;
use std::os::unix::process::ExitStatusExt;

use mcpg_testbed::{repository_path, tool_command};
use serde_json::json;

use crate::base_support::{DENIED, INHERITED, create_checkout, start_change};
use crate::flux_support::{REPOSITORY_URL, build_kustomization, build_platform, list_values};
use crate::support::{CliOutput, TestRepository, build_gateway, write_script};

/// Adds the cluster `name`, which deploys `platform/` and `apps_path`.
fn add_cluster(repository: &TestRepository, name: &str, apps_path: &str) {
    repository.write_file(&format!("clusters/{name}/platform.yaml"), build_platform());
    repository.write_file(&format!("clusters/{name}/apps.yaml"), build_kustomization("apps", apps_path, ""));
}

fn start_change_with_cluster() -> TestRepository {
    let repository = create_checkout();
    add_cluster(&repository, "prod", "./apps");
    start_change(repository)
}

#[test]
fn base_is_rendered_with_its_own_variables_overlays_and_chart() {
    let repository = TestRepository::from_directory(&repository_path("examples/fleet"));
    let repository = repository.with_remote(REPOSITORY_URL).with_renderers();
    repository.replace_text("clusters/staging/variables.yaml", r#"REPLICAS: "1""#, r#"REPLICAS: "3""#);
    repository.replace_text("clusters/staging/tenants.yaml", "library.summarize", "billing.reports");
    repository.replace_text("platform/production/capacity.yaml", "PerGateway: 5", "PerGateway: 2");
    let repository = start_change(repository);
    let findings = repository.run_check("").format_findings();
    assert_eq!(findings.len(), 3, "{findings:?}");

    let inherited: Vec<_> = findings.iter().map(|finding| finding.replace("deny", "warn")).collect();
    repository.run_check("--base main").assert_findings(0, &inherited.iter().map(String::as_str).collect::<Vec<_>>());
    repository.replace_text("clusters/staging/variables.yaml", r#"REPLICAS: "3""#, r#"REPLICAS: "4""#);
    let output = repository.run_check("clusters/staging --base main");
    assert_eq!(list_values(&output.parse_json(), "findings", "level"), json!(["deny", "warn"]), "{output:?}");
}

#[test]
fn packaged_chart_is_rendered_from_the_base() {
    let repository = TestRepository::from_directory(&repository_path("examples/fleet"));
    let repository = repository.with_remote(REPOSITORY_URL).with_renderers();
    let mut helm = tool_command("helm").unwrap();
    CliOutput::capture(helm.args(["package", "charts/tool-route"]).current_dir(repository.resolve_path("")))
        .expect_success();
    repository.replace_text("tenants/research/papers.yaml", "charts/tool-route", "tool-route-1.0.0.tgz");
    let repository = start_change(repository);
    repository.run_git(&["mv", "tool-route-1.0.0.tgz", "renamed.tgz"]);
    repository.replace_text("tenants/research/papers.yaml", "tool-route-1.0.0.tgz", "renamed.tgz");

    let output = repository.run_check("clusters/production --base main");
    let expected = json!({"created": 0, "updated": 1, "deleted": 0, "unchanged": 23});
    assert_eq!(output.assert_findings(0, &[]).parse_json()["changes"], expected);
}

#[test]
fn interrupt_leaves_no_temporary_file_while_the_base_is_rendered() {
    const SIGINT: i32 = 2;

    let repository = create_checkout();
    repository.write_file("apps/kustomization.yaml", "resources: [gateway.yaml]\nnamePrefix: old-");
    let repository = start_change(repository);
    repository.write_file("apps/kustomization.yaml", "resources: [gateway.yaml]");
    write_script(&repository.resolve_path("../programs/kustomize"), "kill -INT $PPID");
    let temporary_directory = tempfile::tempdir().unwrap();
    let output =
        repository.build_command("check --base main").env("TMPDIR", temporary_directory.path()).output().unwrap();
    assert_eq!((output.status.signal(), fs::read_dir(&temporary_directory).unwrap().count()), (Some(SIGINT), 0));
}

#[test]
fn renamed_cluster_keeps_its_base() {
    let repository = start_change_with_cluster();
    repository.run_git(&["mv", "clusters/prod", "clusters/production"]);
    let output = repository.run_check("--base main");
    assert_eq!(
        list_values(&output.assert_findings(0, &[INHERITED]).parse_json(), "clusters", "name"),
        json!(["production"])
    );
}

#[test]
fn new_cluster_inherits_no_violation() {
    let repository = start_change_with_cluster();
    add_cluster(&repository, "staging", "./apps");
    repository.run_check("--base main").assert_findings(1, &[INHERITED, DENIED]);
}

#[test]
fn removed_cluster_is_reported_by_name() {
    let repository = create_checkout();
    add_cluster(&repository, "prod", "./apps");
    add_cluster(&repository, "staging", "./apps");
    let repository = start_change(repository);
    fs::remove_dir_all(repository.resolve_path("clusters/prod")).unwrap();
    let report = repository.run_check("--base main").parse_json();
    assert_eq!(list_values(&report, "clusters", "name"), json!(["staging", "prod"]), "{report}");
    let output = repository.run_check("clusters/prod --base main");
    assert_eq!(output.assert_findings(0, &[]).get_note_examples("removedCluster"), json!(["prod"]));
}

#[test]
fn manifests_keep_their_base_if_flux_is_introduced() {
    let repository = create_checkout();
    repository.write_file("previews/gateway.yaml", build_gateway(1).replace("checkout", "preview"));
    let repository = start_change(repository);
    add_cluster(&repository, "prod", "./apps");
    add_cluster(&repository, "staging", "./previews");
    repository.run_check("--base main").assert_findings(0, &[INHERITED]);
}

#[test]
fn manifests_keep_their_base_if_flux_is_removed() {
    let repository = start_change_with_cluster();
    fs::remove_dir_all(repository.resolve_path("clusters")).unwrap();
    repository.run_check("--base main").assert_findings(0, &[INHERITED]);
}

#[test]
fn undeployed_manifest_inherits_its_violation_until_a_cluster_deploys_it() {
    let repository = create_checkout();
    repository.write_file("clusters/prod/platform.yaml", build_platform());
    let repository = start_change(repository);
    repository.run_check("--base main").assert_findings(0, &[INHERITED]);
    add_cluster(&repository, "prod", "./apps");
    repository.run_check("--base main").assert_findings(1, &[DENIED]);
}

#[test]
fn undeployed_manifest_inherits_its_violation_from_a_base_without_flux() {
    let repository = start_change(create_checkout());
    repository.write_file("clusters/prod/platform.yaml", build_platform());
    repository.run_check("--base main").assert_findings(0, &[INHERITED]);
}

#[test]
fn error_in_the_base_has_the_path_of_the_work_tree_and_downgrades_nothing() {
    for (path, contents, expected) in [
        ("platform/other.yaml", "a: [", "(platform/other.yaml:1:4)"),
        ("platform/kustomization.yaml", "resources: [missing.yaml]", "platform/kustomization.yaml was not rendered"),
        (".mcpg-policy.yaml", "unknown: []", "(.mcpg-policy.yaml:1:"),
    ] {
        let repository = create_checkout();
        add_cluster(&repository, "prod", "./apps");
        repository.write_file(path, contents);
        let repository = start_change(repository);
        fs::remove_file(repository.resolve_path(path)).unwrap();
        let errors = repository.run_check("--base main").assert_findings(1, &[DENIED]).get_note_examples("baseError");
        assert!(errors[0].as_str().is_some_and(|error| error.contains(expected)), "{errors}");
    }
}
