//! `uses`. The core's tests cover how hashes and images are compared.

use serde_json::{Value, json};

use crate::flux_support::{build_kustomization, build_platform, create_fleet, list_values};
use crate::support::{CliOutput, TestRepository, build_tenant};

/// The SHA-256 of the artifact of [`build_plugin`].
pub(crate) const ARTIFACT_HASH: &str = "5f70bf18a086007016e948b04aed3b82103a36bea41755b6cddfaf10ace3c6ef";
/// The digest of the image of [`build_plugin`].
pub(crate) const IMAGE_DIGEST: &str = "0683b79c6bffcad082c41e89538a2b4ec9c0f731b126238978609a5e950f46a6";

/// Returns a document with an MCPG object. A cluster-scoped kind ignores its namespace.
pub(crate) fn build_object(kind: &str, name: &str, spec: Value) -> String {
    let metadata = json!({"name": name, "namespace": "payments"});
    format!("---\napiVersion: mcpg.dev/v1alpha1\nkind: {kind}\nmetadata: {metadata}\nspec: {spec}\n")
}

/// Returns a document with a plugin, which has a status if `hash` is set.
pub(crate) fn build_plugin(name: &str, hash: Option<&str>) -> String {
    let image = format!("registry.example.com/approved/redactor:1.4.0@sha256:{IMAGE_DIGEST}");
    let status = hash.map(|hash| format!("status: {{resolvedDigest: 'sha256:{hash}'}}\n")).unwrap_or_default();
    build_object("MCPGPlugin", name, json!({"pluginId": "com.example.redactor", "oci": {"image": image}})) + &status
}

/// Returns the set `filters` with an entry for `plugin_name`, and the gateway `checkout` that uses it.
pub(crate) fn build_plugin_users(plugin_name: &str) -> String {
    let entry = json!({"id": "com.example.redactor", "pluginRef": {"name": plugin_name}});
    build_object("MCPGPluginSet", "filters", json!({"entries": [entry]}))
        + &build_object("MCPGGateway", "checkout", json!({"pluginSetRef": {"name": "filters"}}))
}

/// Returns a repository whose tenant loads the bytes of `redactor` through the plugin `copy`.
pub(crate) fn create_platform() -> TestRepository {
    let plugins = ["redactor", "copy"].map(|name| build_plugin(name, Some(ARTIFACT_HASH))).concat();
    TestRepository::new([("platform.yaml", build_tenant(3) + &plugins), ("payments.yaml", build_plugin_users("copy"))])
}

/// Formats each use as the values of `keys`, separated by spaces.
fn format_uses(output: &CliOutput, keys: &[&str]) -> Vec<String> {
    let format_use = |item: &Value| Vec::from_iter(keys.iter().map(|&key| item[key].as_str().unwrap_or("-"))).join(" ");
    output.parse_json()["uses"].as_array().expect("`uses` is an array").iter().map(format_use).collect()
}

#[test]
fn list_is_equal_for_name_hash_and_image_digest() {
    let repository = create_platform();
    for (argument, expected_topics) in [
        ("redactor", json!([])),
        (ARTIFACT_HASH, json!([])),
        (&format!("sha256:{ARTIFACT_HASH}").to_uppercase(), json!([])),
        (IMAGE_DIGEST, json!(["manifestDigest"])),
    ] {
        let output = repository.run_cli(&format!("uses {argument} --context . --format json"));
        let expected = [
            "MCPGPlugin - copy - status.resolvedDigest",
            "MCPGPlugin - redactor - status.resolvedDigest",
            "MCPGPluginSet payments filters payments MCPGPlugin copy",
            "MCPGGateway payments checkout payments MCPGPluginSet payments/filters",
        ];
        assert_eq!(format_uses(&output, &["kind", "namespace", "name", "tenant", "via"]), expected);
        let report = output.parse_json();
        assert_eq!((&report["hashes"], &report["complete"]), (&json!([ARTIFACT_HASH]), &json!(true)));
        assert_eq!((output.exit_code, list_values(&report, "notes", "topic")), (0, expected_topics));
    }
}

#[test]
fn unknown_plugin_is_error_with_suggestion() {
    let repository = create_platform();
    repository.run_cli("uses redactr --context .").assert_error(r#"was not found. Did you mean "redactor"?"#);
    repository.run_cli("uses com.example.redactor --context .").assert_error("plugin id: pass copy or redactor");
}

#[test]
fn live_cluster_is_searched_without_context() {
    create_platform().run_cli("uses redactor").assert_error("cannot read the cluster");
}

#[test]
fn absence_is_stated_only_if_search_is_complete() {
    let arguments = format!("uses {} --context .", "9".repeat(64));
    let repository = create_platform();
    assert!(repository.run_cli(&arguments).expect_success().ends_with("Nothing in the context loads this artifact.\n"));

    let build_gateway = |config| build_object("MCPGGateway", "other", json!({"config": config}));
    let build_snapshot = |version, config| {
        let gateway = json!({
            "apiVersion": "mcpg.dev/v1alpha1", "kind": "MCPGGateway",
            "metadata": {"name": "other", "namespace": "payments"}, "spec": {"config": config},
        });
        json!({"apiVersion": version, "kind": "Snapshot", "items": [gateway]}).to_string()
    };
    for (contents, expected_topic) in [
        (build_snapshot("mcpg-policies/v1", json!({"plugins": [{"id": "a"}]})), "withheldValue"),
        (
            build_snapshot("mcpg-policies/v2", json!({"plugins": [{"source": {"oci": {"$string": 9}}}]})),
            "withheldValue",
        ),
        (build_snapshot("mcpg-policies/v1", json!({})).replace("MCPGGateway", "MCPGCluster"), "withheldValue"),
        (build_gateway(json!({"plugins": "ENC[AES256_GCM,data:a]"})), "withheldValue"),
        (build_gateway(json!({"plugins": [{"source": {"oci": "a.example/${NAME}"}}]})), "withheldValue"),
        (build_gateway(json!({"plugins": [{"source": {"path": "/a.so"}}]})), "unknownHash"),
        (build_plugin_users("absent"), "missingObject"),
    ] {
        repository.write_file("other.yaml", &contents);
        let report = repository.run_cli(&format!("{arguments} --format json")).parse_json();
        assert_eq!(list_values(&report, "notes", "topic"), json!([expected_topic]), "{contents}");
        assert_eq!((&report["uses"], &report["complete"]), (&json!([]), &json!(false)));
        assert!(repository.run_cli(&arguments).expect_success().contains("\nIncomplete: at least 0 plugins"));
    }
    let output = TestRepository::new([("tenant.yaml", build_tenant(3))]).run_cli(&format!("{arguments} --format json"));
    assert_eq!(list_values(&output.parse_json(), "notes", "topic"), json!(["noObjects"]));
}

#[test]
fn disabled_entry_is_listed_only_with_all() {
    let repository = create_platform();
    repository.replace_text("payments.yaml", r#""pluginRef""#, r#""enabled":false,"pluginRef""#);
    let output = repository.run_cli("uses redactor --context . --format json");
    assert_eq!(format_uses(&output, &["name"]), ["copy", "redactor"]);
    assert_eq!(list_values(&output.parse_json(), "notes", "topic"), json!(["disabled"]));
    let output = repository.run_cli("uses redactor --context . --format json --all");
    assert_eq!(format_uses(&output, &["name", "status"])[2..], ["filters disabled", "checkout disabled"]);
}

#[test]
fn unreadable_file_is_error_after_partial_list() {
    let repository = create_platform();
    repository.write_file("broken.yaml", "apiVersion: mcpg.dev/v1alpha1\nkind: MCPGGateway\nspec: [\n");
    repository.write_file(".empty.json", "");
    let output = repository.run_cli("uses redactor --context . --context .empty.json --format json");
    output.assert_error("broken.yaml").assert_error(".empty.json");
    assert_eq!((format_uses(&output, &["name"]).len(), &output.parse_json()["complete"]), (4, &json!(false)));
}

#[test]
fn flux_clusters_are_searched_separately_with_hash_from_snapshot() {
    let repository = create_fleet("");
    repository.write_file("apps/users.yaml", build_plugin("redactor", None) + &build_plugin_users("redactor"));
    repository.write_file("clusters/staging/platform.yaml", build_platform());
    let remote_source = "sourceRef: {kind: OCIRepository, name: remote}";
    repository.write_file(
        "clusters/staging/apps.yaml",
        build_kustomization("apps", "./next", "") + &build_kustomization("remote", "./", remote_source),
    );
    let next_plugin = build_plugin("redactor", None).replace(IMAGE_DIGEST, &"a".repeat(64));
    repository.write_file("next/users.yaml", next_plugin + &build_plugin_users("redactor"));
    repository.write_file(".stored.yaml", build_plugin("stored", Some(ARTIFACT_HASH)));

    let output =
        repository.run_cli(&format!("uses {ARTIFACT_HASH} --context . --context .stored.yaml --all --format json"));
    let expected = [
        "- stored - confirmed",
        "prod redactor - confirmed",
        "prod filters payments confirmed",
        "prod checkout payments confirmed",
        "staging redactor - unknownHash",
        "staging filters payments unknownHash",
        "staging checkout payments unknownHash",
    ];
    assert_eq!(format_uses(&output, &["cluster", "name", "tenant", "status"]), expected, "{output:?}");
    assert_eq!(list_values(&output.parse_json(), "notes", "topic"), json!(["unknownHash", "foreignSource"]));
}

#[test]
fn flux_cluster_resolves_plugin_in_other_context() {
    let repository = create_fleet("");
    repository.write_file("apps/users.yaml", build_plugin_users("redactor"));
    repository.write_file(".stored.yaml", build_plugin("redactor", Some(ARTIFACT_HASH)));
    let output = repository.run_cli("uses redactor --context . --context .stored.yaml --format json");
    assert_eq!(format_uses(&output, &["cluster", "name"]), ["- redactor", "prod filters", "prod checkout"]);
}

#[test]
fn table_escapes_control_characters_and_ci_commands() {
    let repository = create_platform();
    repository.replace_text("payments.yaml", "checkout", r"a\u001b[2J\n##[error]b");
    let output = repository.run_cli("uses redactor --context .");
    assert!(output.expect_success().contains(r"MCPGGateway payments/a\u{1b}[2J\n##\[error]b  "), "{output:?}");
}
