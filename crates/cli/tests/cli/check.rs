//! `check`: paths, context, settings and CRDs.

use serde_json::json;

use crate::support::{TestRepository, build_gateway, build_tenant, get_example_path};

const QUOTA_DENIAL: &str = "deny quota.replicas gateway.yaml:7:13";

fn create_repository(max_replicas: u32, replicas: u32) -> TestRepository {
    TestRepository::new([("tenant.yaml", build_tenant(max_replicas)), ("gateway.yaml", build_gateway(replicas))])
}

#[test]
fn example_platform_has_no_findings() {
    let output = TestRepository::empty().run_check(&get_example_path("platform"));
    assert_eq!(output.assert_findings(0, &[]).parse_json()["summary"]["skipped"], 0);
}

#[test]
fn denial_is_reported_for_every_path_order() {
    for arguments in ["", ".", "tenant.yaml gateway.yaml", "./gateway.yaml tenant.yaml", "gateway.yaml . ."] {
        let output = create_repository(3, 5).run_check(arguments);
        assert_eq!(
            output.assert_findings(1, &[QUOTA_DENIAL]).parse_json()["summary"],
            json!({"checked": 2, "skipped": 0, "denied": 1, "warned": 0})
        );
    }
}

#[test]
fn stdin_is_checked_together_with_files() {
    create_repository(3, 1)
        .run_with_stdin(build_gateway(5), "check --format json - tenant.yaml")
        .assert_findings(1, &["deny quota.replicas <stdin>:7:13"]);
    create_repository(3, 1).run_cli("check - --context -").assert_error("but not both");
}

#[test]
fn hidden_directories_and_non_manifests_are_skipped() {
    let repository = create_repository(3, 1);
    repository.write_file(".github/gateway.yaml", build_gateway(9));
    repository.write_file("._gateway.yaml", [0, 5, 22, 7]);
    repository.write_file("notes.txt", build_gateway(9));
    repository.write_file("values.yaml", "replicas: 9");
    repository.write_file("tsconfig.json", "{ // with a comment\n}");
    assert_eq!(repository.run_check("").assert_findings(0, &[]).parse_json()["summary"]["skipped"], 2);
}

#[test]
fn duplicate_object_error_lists_both_locations() {
    let repository = create_repository(3, 1);
    repository.write_file("staging/gateway.yaml", build_gateway(2));
    repository
        .run_check("")
        .assert_error("is declared twice")
        .assert_error("\n  --> gateway.yaml:4:9\n  --> staging/gateway.yaml:4:9");
}

#[test]
fn check_fails_without_objects_or_tenants() {
    let repository = TestRepository::new([("gateway.yaml", build_gateway(5)), ("other/values.yaml", "a: 1".into())]);
    repository.run_check("other").assert_error("no object to check");
    repository.run_check("other --allow-empty").assert_findings(0, &[]);
    repository.run_check("").assert_error("--allow-no-tenants");
    repository.run_check("--allow-no-tenants").assert_findings(0, &[]);
    repository.run_check("missing --allow-empty").assert_error("cannot read missing: No such file");
    repository.run_check("--context missing").assert_error("cannot read missing: No such file");
}

#[test]
fn missing_namespace_is_error_when_tenant_rules_apply() {
    let repository = create_repository(3, 1);
    repository.write_file("gateway.yaml", build_gateway(5).replace("namespace: payments", "labels: {}"));
    repository.run_check("").assert_error("has no namespace");
    let output = repository.run_check("--namespace payments");
    assert_eq!(
        output.assert_findings(1, &[QUOTA_DENIAL]).get_note_examples("assumedNamespace"),
        json!(["MCPGGateway payments/checkout"])
    );
}

#[test]
fn context_is_looked_up_but_not_checked() {
    let repository = create_repository(3, 5);
    repository.run_check("gateway.yaml --context tenant.yaml").assert_findings(1, &[QUOTA_DENIAL]);
    repository.write_file("stored/tenant.yaml", build_tenant(3));
    repository.run_check("tenant.yaml --context gateway.yaml --context stored").assert_findings(0, &[]);
}

#[test]
fn inherited_violation_is_downgraded_to_warning() {
    let repository = create_repository(3, 5);
    for (stored_replicas, exit_code, level) in [(5, 0, "warn"), (6, 0, "warn"), (4, 1, "deny")] {
        repository.write_file("cluster.yaml", format!("{}---\n{}", build_tenant(3), build_gateway(stored_replicas)));
        let expected = format!("{level} quota.replicas gateway.yaml:7:13");
        repository.run_check("gateway.yaml --context cluster.yaml").assert_findings(exit_code, &[&expected]);
    }
}

#[test]
fn checked_file_is_excluded_from_enclosing_context() {
    create_repository(3, 5).run_check("gateway.yaml --context .").assert_findings(1, &[QUOTA_DENIAL]);
    let output = create_repository(3, 5).run_check(". --context tenant.yaml");
    assert_eq!(output.assert_findings(1, &[QUOTA_DENIAL]).parse_json()["summary"]["checked"], 1);
}

#[test]
fn change_warns_on_apply_order_and_regression() {
    let repository = create_repository(5, 5);
    repository.write_file(".cluster/all.yaml", format!("{}---\n{}", build_gateway(3), build_tenant(3)));
    repository.run_check(". --context .cluster").assert_findings(0, &["warn apply.order gateway.yaml:7:13"]);

    repository.write_file("tenant.yaml", build_tenant(2));
    repository
        .run_check("tenant.yaml --context .cluster")
        .assert_findings(0, &["warn change.breaks .cluster/all.yaml:7:13"]);
    repository.write_file("settings.yaml", "rules: {change.breaks: deny}");
    repository
        .run_check("tenant.yaml --context .cluster --settings settings.yaml")
        .assert_findings(1, &["deny change.breaks .cluster/all.yaml:7:13"]);
}

#[test]
fn custom_rule_reads_null_fields_that_api_server_keeps() {
    for (kind, object, expression) in [
        (
            "Pod",
            "apiVersion: v1, spec: {volumes: null, containers: [{name: a, env: null}]}",
            "!has(object.spec.volumes) && !has(object.spec.containers[0].env) && !has(object.metadata.labels)",
        ),
        ("Role", "apiVersion: rbac.authorization.k8s.io/v1, rules: null", "object.rules == null"),
        ("Role", "apiVersion: rbac.authorization.k8s.io/v1", "object.rules == null"),
        ("Role", "apiVersion: rbac.authorization.k8s.io/v1, rules: [{}]", "size(object.rules) == 1"),
        (
            "Widget",
            "apiVersion: example.com/v1, spec: {size: null}",
            "object.spec.size == null && !has(object.metadata.labels)",
        ),
        ("PersistentVolume", "apiVersion: v1", "!has(request.namespace)"),
    ] {
        let repository = TestRepository::new([
            ("object.yaml", format!("{{kind: {kind}, metadata: {{name: a, labels: null}}, {object}}}")),
            ("settings.yaml", format!("validations: [{{kinds: [{kind}], expression: \"!({expression})\"}}]")),
        ]);
        let output = repository.run_check("--settings settings.yaml").parse_json();
        let message = output["findings"][0]["message"].as_str().unwrap_or_default();
        assert!(message.starts_with("failed expression"), "{expression}: {output}");
    }
}

#[test]
fn settings_file_configures_every_module() {
    let repository = create_repository(3, 5);
    repository.write_file("map.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a, namespace: payments}");
    repository.write_file(
        "settings.yaml",
        "exceptions: [{rule: quota.replicas, namespace: payments, reason: launch, until: '2999-01-01T00:00:00Z'}]\n\
         validations: [{id: custom.data, kinds: [ConfigMap], expression: 'has(object.data)'}]",
    );
    let output = repository.run_check("--settings settings.yaml");
    output.assert_findings(1, &["warn quota.replicas gateway.yaml:7:13", "deny custom.data map.yaml:1:1"]);
    assert!(output.parse_json()["findings"][0]["help"].as_str().unwrap().ends_with("Waived: launch."));
}

#[test]
fn invalid_setting_is_rejected_with_location() {
    let repository = create_repository(3, 1);
    repository.write_file("settings.yaml", "rules:\n  quota.replica: warn\n");
    repository
        .run_check("--settings settings.yaml")
        .assert_error("quota.replicas")
        .assert_error("--> settings.yaml:2:");
}

#[test]
fn schema_is_applied_before_rules() {
    let repository = create_repository(3, 1);
    repository.write_file("gateway.yaml", build_gateway("'2'"));
    repository.run_check("").assert_findings(1, &["deny object.malformed gateway.yaml:7:13"]);
    repository.write_file("gateway.yaml", build_gateway(9).replace("replicas", "replica"));
    let output = repository.run_check("");
    output.assert_findings(1, &["deny schema.unknownField gateway.yaml:7:3"]);
    assert_eq!(output.parse_json()["findings"][0]["help"], r#"Did you mean "replicas"?"#);
}

#[test]
fn unknown_field_is_inherited_after_list_item_moves() {
    let build_with_secrets = |items: &[&str]| format!("{}  imagePullSecrets:\n{}", build_gateway(1), items.concat());
    let (known, unknown) = ("    - {name: a}\n", "    - {name: b, scope: pod}\n");
    let repository = create_repository(3, 1);
    repository.write_file("gateway.yaml", build_with_secrets(&[known, unknown]));
    for (stored_item, exit_code, expected) in [
        (unknown, 0, "warn schema.unknownField gateway.yaml:14:17"),
        (known, 1, "deny schema.unknownField gateway.yaml:14:17"),
    ] {
        repository.write_file(".cluster/gateway.yaml", build_with_secrets(&[stored_item]));
        repository.run_check("--context .cluster/gateway.yaml").assert_findings(exit_code, &[expected]);
    }
}

#[test]
fn crds_are_loaded_from_file_or_url() {
    use std::io::{BufRead, BufReader, Write};

    let repository = create_repository(3, 1);
    repository.write_file("gateway.yaml", build_gateway(1) + "  shards: 2\n");
    let crd = std::fs::read_to_string(get_example_path("../crds/mcpggateways.yaml")).unwrap();
    let field = "\n                replicas:";
    let crd = crd.replacen(field, &format!("\n                shards: {{type: integer}}{field}"), 1);
    repository.write_file(".crds/gateways.yaml", &crd);
    repository.run_check("").assert_findings(1, &["deny schema.unknownField gateway.yaml:12:3"]);
    repository.run_check("--crds .crds/gateways.yaml").assert_findings(0, &[]);
    repository.run_check("--crds tenant.yaml").assert_error("tenant.yaml contains no CRD");

    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = server.local_addr().unwrap();
    std::thread::spawn(move || {
        for (status, stream) in ["200 OK", "404 Not Found"].into_iter().zip(server.incoming().flatten()) {
            BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
            write!(&stream, "HTTP/1.1 {status}\r\nContent-Length: {}\r\n\r\n{crd}", crd.len()).ok();
        }
    });
    repository.run_check(&format!("--crds http://{address}/crds.yaml")).assert_findings(0, &[]);
    repository
        .run_check(&format!("--crds http://user:hunter2@{address}/crds.yaml"))
        .assert_error(&format!("cannot download http://***@{address}/crds.yaml: http status: 404"));
}

#[test]
fn unchecked_inputs_are_reported_as_notes() {
    let repository = create_repository(3, 1);
    repository
        .write_file("secret.sops.yaml", "apiVersion: ENC[AES256_GCM]\nkind: ENC[AES256_GCM]\nsops: {version: 3}\n");
    repository.write_file("template.yaml", build_gateway("{{ .Values.replicas }}"));
    let output = repository.run_check("");
    assert_eq!(
        output.assert_findings(0, &[]).get_note_examples("encrypted"),
        json!(["secret.sops.yaml (its kind is encrypted)"])
    );
    assert_eq!(output.get_note_examples("template"), json!(["template.yaml"]));
}

/// Users store snapshots, so every release must read this text.
#[test]
fn snapshot_v1_is_read_and_later_version_is_rejected() {
    let snapshot = r#"{"apiVersion":"mcpg-policies/v1","kind":"Snapshot","wholeNamespaces":["payments"],"items":[
{"apiVersion":"mcpg.dev/v1alpha1","kind":"MCPGGateway","metadata":{"name":"checkout","namespace":"payments"},"spec":{"config":{},"image":{},"replicas":5}},
{"apiVersion":"mcpg.dev/v1alpha1","kind":"MCPGTenant","metadata":{"name":"payments"},"spec":{"namespaces":["payments"],"quotas":{"maxReplicasPerGateway":3}}}
]}"#;
    let repository = TestRepository::new([("gateway.yaml", build_gateway(5)), ("snapshot.json", snapshot.into())]);
    repository.run_check("--context snapshot.json").assert_findings(0, &["warn quota.replicas gateway.yaml:7:13"]);
    repository.write_file("snapshot.json", snapshot.replace("policies/v1", "policies/v3"));
    repository.run_check("--context snapshot.json").assert_error("needs a newer mcpg-policy");
}
