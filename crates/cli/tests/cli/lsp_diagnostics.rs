//! The diagnostics of `lsp`.

use std::fs;
use std::os::unix::fs::symlink;

use mcpg_testbed::{repository_path, tool_command};
use serde_json::json;

use crate::flux_support::REPOSITORY_URL;
use crate::lsp_support::{LspClient, build_route};
use crate::support::{TestRepository, build_gateway, build_tenant, write_script};

const REPLICAS_DENIAL: &str = "deny quota.replicas gateway.yaml:7:13";

/// Creates a repository whose tenant allows 3 replicas.
fn create_repository(replica_count: u32) -> TestRepository {
    TestRepository::new([
        ("tenant.yaml", build_tenant(3)),
        ("gateway.yaml", build_gateway(replica_count)),
        ("route.yaml", build_route()),
    ])
}

fn copy_fleet() -> TestRepository {
    TestRepository::from_directory(&repository_path("examples/fleet")).with_remote(REPOSITORY_URL).with_renderers()
}

#[test]
fn diagnostics_equal_findings_of_check_after_each_edit_of_fleet() {
    let (repository, saved_repository) = (copy_fleet(), copy_fleet());
    repository.commit_all();
    let mut client = LspClient::start(&repository);
    client.assert_diagnostics(&[]);
    let mut previous_findings = Vec::new();
    for (path, old, new) in [
        ("tenants/payments/base/route.yaml", "  attributes:", "  atributes:"),
        ("platform/base/gateway.yaml", "[payments, research]", "[payments]"),
        ("charts/tool-route/templates/route.yaml", "spec:", "spec:\n  weight: 1"),
        ("platform/production/capacity.yaml", "maxReplicasPerGateway: 5", "maxReplicasPerGateway: 1"),
        ("policy-settings.yaml", "rules:", "rules:\n  schema.unknownField: warn"),
    ] {
        saved_repository.replace_text(path, old, new);
        client.open_document(path, &saved_repository.read_file(path));
        let mut findings = saved_repository.run_check("").format_findings();
        findings.sort();
        findings.dedup();
        client.wait_for_check();
        let mut diagnostics = client.format_diagnostics();
        diagnostics.dedup();
        assert_eq!(diagnostics, findings, "{path}");
        assert_ne!(findings, previous_findings, "the edit of {path} must change the findings");
        previous_findings = findings;
    }
    assert_eq!(repository.run_git(&["status", "--short"]), "");
}

#[test]
fn diagnostic_has_range_message_and_version() {
    let repository = create_repository(1);
    let mut client = LspClient::start(&repository);
    client.open_document("gateway.yaml", &build_gateway(1));
    let version =
        (2..=50).map(|replica_count| client.change_document("gateway.yaml", &build_gateway(replica_count))).last();
    client.assert_diagnostics(&[REPLICAS_DENIAL]);

    repository.write_file("gateway.yaml", build_gateway(50));
    let report = repository.run_check("").parse_json();
    let [message, help] = ["message", "help"].map(|key| report["findings"][0][key].as_str().unwrap());
    let diagnostic = json!({
        "range": {"start": {"line": 6, "character": 12}, "end": {"line": 6, "character": 14}},
        "severity": 1,
        "code": "quota.replicas",
        "source": "mcpg-policy",
        "message": format!("spec.replicas: {message}\n{help}"),
    });
    let uri = client.to_uri("gateway.yaml");
    assert_eq!(client.publications[&uri], json!({"uri": uri, "version": version, "diagnostics": [diagnostic]}));
}

#[test]
fn unsaved_text_affects_other_files_until_it_is_closed() {
    let repository = create_repository(3);
    let mut client = LspClient::start(&repository);
    client.open_document("tenant.yaml", &build_tenant(2));
    client.assert_diagnostics(&[REPLICAS_DENIAL]);
    client.close_document("tenant.yaml");
    client.assert_diagnostics(&[]);
}

#[test]
fn new_document_is_checked_before_its_directory_exists() {
    let repository = TestRepository::new([("tenant.yaml", build_tenant(3))]);
    let mut client = LspClient::start(&repository);
    client.open_document("new/team/gateway.yaml", &build_gateway(4));
    client.assert_diagnostics(&["deny quota.replicas new/team/gateway.yaml:7:13"]);
    client.close_document("new/team/gateway.yaml");
    client.assert_diagnostics(&[]);
    assert!(!repository.resolve_path("new").exists());
}

#[test]
fn untitled_document_is_checked_alone_and_old_revision_is_not_checked() {
    let repository = create_repository(1);
    let mut client = LspClient::start(&repository);
    let text = format!("{}---\n{}", build_gateway(4), build_tenant(3));
    client.open_document("untitled:Untitled-1", &text);
    client.open_document("git:/gateway.yaml?ref=HEAD", &text);
    client.assert_diagnostics(&["deny quota.replicas untitled:Untitled-1:7:13"]);
}

#[test]
fn watched_file_is_read_again_when_changed_or_deleted() {
    let repository = create_repository(1);
    let capabilities = json!({"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": true}}});
    let mut client = LspClient::spawn(&repository).initialize(&[""], capabilities);
    client.assert_diagnostics(&[]);
    assert_eq!(client.server_requests[0].params["registrations"][0]["method"], "workspace/didChangeWatchedFiles");

    repository.write_file("gateway.yaml", build_gateway(4));
    client.report_file_change("gateway.yaml");
    client.assert_diagnostics(&[REPLICAS_DENIAL]);

    fs::remove_file(repository.resolve_path("gateway.yaml")).unwrap();
    client.report_file_change("gateway.yaml");
    client.wait_for_check();
    assert_eq!(client.format_diagnostics(), repository.run_check("").format_findings());
    assert!(client.get_diagnostic("gateway.yaml").is_null());
}

#[test]
fn created_file_is_found_without_file_watcher() {
    let repository = TestRepository::new([("tenant.yaml", build_tenant(3))]);
    let mut client = LspClient::start(&repository);
    client.assert_diagnostics(&[]);
    repository.write_file("gateway.yaml", build_gateway(4));
    client.wait_until(|client| client.format_diagnostics() == [REPLICAS_DENIAL]);
}

#[test]
fn half_typed_document_adds_no_finding_to_other_files() {
    let repository = create_repository(4);
    let mut client = LspClient::start(&repository);
    // The disk has the only complete text at first.
    client.open_document("tenant.yaml", &build_tenant(3).replace("[payments]", "[payments"));
    client.assert_diagnostics(&["deny error tenant.yaml:6:15", REPLICAS_DENIAL]);
    assert!(client.get_diagnostic("tenant.yaml")["message"].as_str().unwrap().contains("[ is not closed"));

    client.change_document("tenant.yaml", &build_tenant(4));
    client.assert_diagnostics(&[]);
    for (old, new, expected) in [
        ("  quotas:", "  quo\n  quotas:", "deny error tenant.yaml:9:3"),
        ("maxReplicasPerGateway: 4", "maxRepl", "deny object.malformed tenant.yaml:10:5"),
        ("MCPGTenant", "MCPGTenan", "deny schema.unknownKind tenant.yaml:2:7"),
    ] {
        client.change_document("tenant.yaml", &build_tenant(4).replace(old, new));
        client.assert_diagnostics(&[expected]);
    }
}

#[test]
fn half_typed_kustomization_or_patch_has_only_its_syntax_error() {
    let kustomization = "resources: [gateway.yaml]\npatches: [{path: patch.yaml}]\n";
    let repository = TestRepository::new([
        ("tenant.yaml", build_tenant(3)),
        ("route.yaml", build_route()),
        ("app/kustomization.yaml", kustomization.into()),
        ("app/gateway.yaml", build_gateway(1)),
        ("app/patch.yaml", build_gateway(2)),
    ])
    .with_kubectl();
    let mut client = LspClient::start(&repository);
    client.open_document("app/patch.yaml", &build_gateway("[2"));
    client.assert_diagnostics(&["deny error app/patch.yaml:7:13"]);
    client.change_document("app/patch.yaml", &build_gateway(4));
    client.open_document("app/kustomization.yaml", &kustomization.replace("yaml]", "yaml"));
    client.assert_diagnostics(&["deny error app/kustomization.yaml:1:12", "deny quota.replicas app/patch.yaml:7:13"]);
}

#[test]
fn kustomization_is_rendered_again_only_if_its_inputs_change() {
    let repository = TestRepository::new([
        ("tenant.yaml", build_tenant(3)),
        ("app/kustomization.yaml", "resources: [gateway.yaml]\nnamePrefix: a-\n".into()),
        ("app/gateway.yaml", build_gateway(3)),
        ("../no-programs/runs", String::new()),
    ]);
    let kubectl = tool_command("kubectl").unwrap();
    let script = format!("echo >> \"$PATH/runs\"\nexec {:?} \"$@\"", kubectl.get_program());
    write_script(&repository.resolve_path("../no-programs/kubectl"), &script);
    let count_runs = || repository.read_file("../no-programs/runs").len();

    let mut client = LspClient::start(&repository);
    client.assert_diagnostics(&[]);
    client.open_document("tenant.yaml", &build_tenant(2));
    client.assert_diagnostics(&["deny quota.replicas app/gateway.yaml:7:13"]);
    assert_eq!(count_runs(), 1);
    client.open_document("app/gateway.yaml", &build_gateway(2));
    client.assert_diagnostics(&[]);
    assert_eq!(count_runs(), 2);
}

#[test]
fn invalid_project_file_and_settings_are_reported_at_their_location() {
    let repository = create_repository(4);
    repository.write_file(".mcpg-policy.yaml", "setting: settings.yaml\n");
    let mut client = LspClient::start(&repository);
    client.assert_diagnostics(&["deny error .mcpg-policy.yaml:1:10"]);

    client.open_document(".mcpg-policy.yaml", "settings: settings.yaml\n");
    client.assert_diagnostics(&[]);
    let [message] = &client.shown_messages[..] else { panic!("{:?}", client.shown_messages) };
    assert!(message.contains("cannot read") && message.contains("settings.yaml"), "{message}");

    client.open_document("settings.yaml", "rules: {quota.replicas: warn}\n");
    client.assert_diagnostics(&["warn quota.replicas gateway.yaml:7:13"]);
    client.change_document("settings.yaml", "rules: {quota.replicas: wa}\n");
    client.assert_diagnostics(&["deny error settings.yaml:1:25", "warn quota.replicas gateway.yaml:7:13"]);
}

#[test]
fn context_of_project_file_is_looked_up() {
    let repository = TestRepository::new([
        (".mcpg-policy.yaml", "clusters: {main: {paths: [team], context: [platform]}}".into()),
        ("platform/tenant.yaml", build_tenant(3)),
        ("team/gateway.yaml", build_gateway(4)),
    ]);
    // Without a workspace folder, the project file selects the root.
    let mut client = LspClient::spawn(&repository).initialize(&[], json!({}));
    client.open_document("team/gateway.yaml", &build_gateway(5));
    client.assert_diagnostics(&["deny quota.replicas team/gateway.yaml:7:13"]);
    client.open_document("platform/tenant.yaml", &build_tenant(5));
    client.assert_diagnostics(&[]);
}

#[test]
fn single_file_without_tenants_shows_one_message() {
    let repository = create_repository(4);
    let mut client = LspClient::spawn(&repository).initialize(&[], json!({}));
    client.open_document("gateway.yaml", &build_gateway(4));
    client.assert_diagnostics(&[]);
    client.change_document("gateway.yaml", &build_gateway("many"));
    client.assert_diagnostics(&["deny object.malformed gateway.yaml:7:13"]);
    client.change_document("gateway.yaml", &build_gateway(4));
    client.assert_diagnostics(&[]);
    let [message] = &client.shown_messages[..] else { panic!("{:?}", client.shown_messages) };
    assert!(message.contains("there is no MCPGTenant"), "{message}");
}

#[test]
fn duplicate_object_is_reported_in_both_files() {
    let repository = create_repository(1);
    let mut client = LspClient::start(&repository);
    client.open_document("copy.yaml", &build_gateway(1));
    client.assert_diagnostics(&["deny error copy.yaml:4:9", "deny error gateway.yaml:4:9"]);
    let related_location = &client.get_diagnostic("copy.yaml")["relatedInformation"][0]["location"];
    assert_eq!(related_location["uri"], client.to_uri("gateway.yaml"));
}

#[test]
fn workspace_folders_are_checked_separately() {
    let repository = TestRepository::new([
        ("a/tenant.yaml", build_tenant(3)),
        ("a/gateway.yaml", build_gateway(4)),
        ("b/tenant.yaml", build_tenant(4)),
        ("b/gateway.yaml", build_gateway(4)),
        ("c/tenant.yaml", build_tenant(1)),
        ("c/gateway.yaml", build_gateway(4)),
    ]);
    let mut client = LspClient::spawn(&repository).initialize(&["a", "b"], json!({}));
    client.assert_diagnostics(&["deny quota.replicas a/gateway.yaml:7:13"]);
    let [removed, added] = ["a", "c"].map(|name| json!([{"uri": client.to_uri(name), "name": name}]));
    client.send_notification(
        "workspace/didChangeWorkspaceFolders",
        json!({"event": {"added": added, "removed": removed}}),
    );
    client.assert_diagnostics(&["deny quota.replicas c/gateway.yaml:7:13"]);
}

#[test]
fn uri_keeps_symlinked_root_spaces_and_non_ascii_characters() {
    let repository =
        TestRepository::new([("équipe 1/tenant.yaml", build_tenant(3)), ("équipe 1/a #%.yaml", build_gateway(3))]);
    let link = repository.resolve_path("").with_file_name("my lïnk");
    symlink(repository.resolve_path(""), &link).unwrap();
    let mut client = LspClient::spawn(&repository).with_directory(&link).initialize(&[""], json!({}));
    client.open_document("équipe 1/tenant.yaml", &build_tenant(2));
    client.assert_diagnostics(&["deny quota.replicas équipe 1/a #%.yaml:7:13"]);
}

#[test]
fn columns_use_negotiated_encoding() {
    let gateway = "\u{feff}{metadata: {annotations: {a: é🚀}, name: b, namespace: payments}, spec: {replicas: 4,\r\n  \
                   image: {tag: 1.0.0}, config: {cluster: {kind: redis, url: 'rediss://redis:6380'}}},\r\n  \
                   apiVersion: mcpg.dev/v1alpha1, kind: MCPGGateway}\r\n";
    let prefix = &gateway[..gateway.find('4').unwrap()];
    let repository = TestRepository::new([("tenant.yaml", build_tenant(3)), ("gateway.yaml", gateway.into())]);
    for (encodings, encoding, column, mark_len) in [
        (json!(["utf-8", "utf-16"]), "utf-8", prefix.len(), 3),
        (json!(null), "utf-16", prefix.encode_utf16().count(), 1),
        (json!(["ucs-1", "utf-32"]), "utf-32", prefix.chars().count(), 1),
    ] {
        let mut client =
            LspClient::spawn(&repository).initialize(&[""], json!({"general": {"positionEncodings": encodings}}));
        assert_eq!(client.capabilities["positionEncoding"], encoding);
        // An editor removes the byte order mark of a file that it reads.
        client.assert_diagnostics(&[&format!("deny quota.replicas gateway.yaml:1:{}", column - mark_len + 1)]);
        client.open_document("gateway.yaml", gateway);
        client.assert_diagnostics(&[&format!("deny quota.replicas gateway.yaml:1:{}", column + 1)]);

        let range = json!({"start": {"line": 0, "character": column}, "end": {"line": 0, "character": column + 1}});
        client.apply_changes("gateway.yaml", json!([{"range": range, "text": "3"}]));
        client.assert_diagnostics(&[]);
    }
}
