//! `insta` snapshots of everything that the CLI prints. Review a difference with `cargo insta review`.

use anyhow::Result;
use insta::assert_snapshot;
use serde_json::json;

use crate::access_support::{build_route, create_platform_with_base};
use crate::cluster::start_cluster_with_crds;
use crate::support::{CliOutput, EMPTY_SHA256, FORMATS, TestRepository, build_gateway, build_tenant, read_fixture};
use crate::uses::{IMAGE_DIGEST, build_object, create_platform};

/// Formats the exit status and both output streams as one document.
fn format_transcript(CliOutput { exit_code, stdout, stderr }: &CliOutput) -> String {
    let transcript = format!("exit status: {exit_code}\n----- stdout -----\n{stdout}----- stderr -----\n{stderr}");
    transcript.replace(&format!(r#""version": "{}""#, env!("CARGO_PKG_VERSION")), r#""version": "[version]""#)
}

/// Runs `arguments` in each output format, and compares the output with the snapshot `{name}_{format}`.
///
/// HTML has a time and a style sheet, so the tests in `html.rs` compare its text instead.
fn assert_snapshot_per_format(name: &str, repository: &TestRepository, arguments: &str) {
    for format in FORMATS.into_iter().filter(|&format| format != "html") {
        let output = repository.run_cli(&format!("{arguments} --format {format}"));
        assert_snapshot!(format!("{name}_{format}"), format_transcript(&output));
    }
}

fn create_report_repository() -> TestRepository {
    let repository = TestRepository::from_fixture("report");
    repository.write_file("cluster.yaml", read_fixture("cluster.yaml"));
    repository
}

#[test]
fn check_prints_findings_and_notes() {
    let arguments = "check manifests --context cluster.yaml --settings settings.yaml";
    assert_snapshot_per_format("check_findings", &create_report_repository(), arguments);
}

#[test]
fn check_prints_input_errors() {
    let arguments = "check errors missing.yaml --context cluster.yaml";
    assert_snapshot_per_format("check_errors", &create_report_repository(), arguments);
}

#[test]
fn check_prints_error_without_tenants() {
    assert_snapshot_per_format("check_no_tenants", &TestRepository::new([("gateway.yaml", build_gateway(1))]), "check");
}

#[test]
fn check_prints_error_without_objects() {
    assert_snapshot_per_format("check_no_objects", &TestRepository::empty(), "check");
}

#[test]
fn check_prints_settings_errors() {
    let repository = TestRepository::new([("settings.yaml", "rules:\n  quota.replica: warn\nairGaped: true\n")]);
    assert_snapshot_per_format("check_invalid_settings", &repository, "check --settings settings.yaml");
}

#[test]
fn check_prints_regressions_in_context() {
    let repository = TestRepository::new([
        ("tenant.yaml", build_tenant(2)),
        (".cluster.yaml", build_tenant(3) + "---\n" + &build_gateway(3)),
    ]);
    assert_snapshot_per_format("check_regression", &repository, "check tenant.yaml --context .cluster.yaml");
}

#[test]
fn check_prints_changes_of_access() {
    let repository = create_platform_with_base();
    repository.write_file(
        "research.yaml",
        build_route("research/billing", &["billing.refunds", "billing.audit"], Some("research")),
    );
    repository.replace_text("tenants.yaml", "maxReplicasPerGateway: 3", "maxReplicasPerGateway: 1");
    repository.replace_text(
        "shared-gateway.yaml",
        "    mcp:\n",
        "    mcp:\n      capabilities: {tools: [{name: ping, governance: {required_scopes: [ops]}}]}\n",
    );
    assert_snapshot_per_format("check_base", &repository, "check --base .base");
}

#[test]
fn access_prints_each_format() {
    let repository = create_platform_with_base();
    for format in ["text", "markdown", "csv", "json"] {
        assert_snapshot!(
            format!("access_{format}"),
            format_transcript(&repository.run_cli(&format!("access --format {format}")))
        );
    }
}

#[test]
fn cluster_commands_print_stored_objects() -> Result<()> {
    let server = start_cluster_with_crds()?;
    server.apply(&read_fixture("cluster.yaml"))?;
    let patch = format!("--patch={}", json!({"status": {"resolvedDigest": EMPTY_SHA256}}));
    server
        .run_kubectl(&["patch", "mcpgplugin", "redactor", "--subresource=status", "--type=merge", &patch], "")?
        .expect_success()?;

    let repository = TestRepository::empty().with_cluster(server.kubeconfig());
    // The salt derives from a random uid, and the API server's own fields vary in length.
    let filters = vec![
        (r#"("\$(salt|digest)"):"\w+""#, r#"$1:"[hash]""#),
        (r#"("(managedFields|resourceVersion)":\{"\$\w+"):\d+"#, "$1:[length]"),
    ];
    insta::with_settings!({filters => filters}, {
        assert_snapshot!("snapshot_masked", format_transcript(&repository.run_cli("snapshot")));
        assert_snapshot!("snapshot_full", format_transcript(&repository.run_cli("snapshot --full payments")));
    });
    assert_snapshot_per_format("audit", &repository, "audit");

    let live_access = repository.run_cli("access --cluster");
    assert_snapshot!("access_cluster", format_transcript(&live_access));
    repository.write_file(".snapshot.json", repository.run_cli("snapshot").expect_success());
    assert_eq!(repository.run_cli("access --context .snapshot.json").expect_success(), live_access.stdout);
    Ok(())
}

#[test]
fn request_writes_kwctl_files() {
    let repository = create_report_repository();
    let output = repository.run_cli(
        "request manifests/gateways.yaml --object checkout --context cluster.yaml --settings settings.yaml \
         --module quota-caps",
    );
    assert_snapshot!("request", format_transcript(&output));
    for file_name in ["request.json", "settings.json", "replay.yaml"] {
        assert_snapshot!(format!("request_{file_name}"), repository.read_file(&format!(".kwctl/{file_name}")));
    }
}

#[test]
fn explain_prints_rules_and_modules() {
    let repository = TestRepository::empty();
    assert_snapshot!("explain", format_transcript(&repository.run_cli("explain")));
    for name in ["quota-caps", "quota.replicas", "pluginSet.allowlist.loosePrefix", "lookup.failed", "quota.replica"] {
        assert_snapshot!(format!("explain_{name}"), format_transcript(&repository.run_cli(&format!("explain {name}"))));
    }
}

#[test]
fn uses_prints_table_and_json() {
    let repository = create_platform();
    let inline_plugin = json!({"id": "com.example.redactor", "source": {"oci": "registry.example.com/redactor"}});
    let gateway = build_object("MCPGGateway", "batch", json!({"config": {"plugins": [inline_plugin]}}));
    repository.write_file("batch.yaml", gateway);
    for (name, arguments) in [("uses_text", ""), ("uses_all_text", "--all"), ("uses_json", "--format json")] {
        assert_snapshot!(
            name,
            format_transcript(&repository.run_cli(&format!("uses redactor --context . {arguments}")))
        );
    }
}

#[test]
fn revoke_prints_entry_and_updates_list() {
    let repository = create_platform();
    let list = "apiVersion: mcpg.dev/v1alpha1\nkind: MCPGRevocationList\nmetadata: {name: security-team}\nspec:\n  \
                revocations: [] # empty\n";
    repository.write_file("list.yaml", list);
    repository.write_file("plugin.so", [0; 1024]);

    let timestamp_filter = (r#"revokedAt: "?\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ"?"#, "revokedAt: [timestamp]");
    insta::with_settings!({filters => [timestamp_filter]}, {
            for (name, arguments) in [
                ("revoke_file", "plugin.so --list list.yaml"),
                ("revoke_duplicate", "plugin.so --list list.yaml"),
                ("revoke_plugin", "--plugin redactor --context ."),
                ("revoke_unused_hash", &format!("{} --context .", "9".repeat(64))),
    ("revoke_image_digest", &format!("{IMAGE_DIGEST} --context .")),
            ] {
                let output = repository.run_cli(&format!("revoke {arguments} --reason 'leaks: keys'"));
                assert_snapshot!(name, format_transcript(&output));
            }
            assert_snapshot!("revoke_list.yaml", repository.read_file("list.yaml"));
        });
}

#[test]
fn help_lists_commands_and_flags() {
    let repository = TestRepository::empty();
    assert_snapshot!("help", repository.run_cli("--help").expect_success());
    for command in
        ["check", "access", "test", "audit", "waive", "snapshot", "explain", "request", "uses", "revoke", "completions"]
    {
        assert_snapshot!(format!("help_{command}"), repository.run_cli(&format!("{command} --help")).expect_success());
    }
}
