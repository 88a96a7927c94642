//! Tests against a real kube-apiserver, with the real kubectl.

use std::fs;

use anyhow::Result;
use mcpg_check::{ManifestSet, SourceFile};
use mcpg_schema::CrdRegistry;
use mcpg_testbed::{ApiServer, read_yaml_directory, run_command};
use serde_json::{Value, json};

use crate::parsing::build_encodings;
use crate::support::{EMPTY_SHA256, TestRepository, build_gateway, build_tenant, get_example_path};
use crate::uses::build_object;

pub(crate) fn start_cluster_with_crds() -> Result<ApiServer> {
    let server = ApiServer::start()?;
    server.apply(&read_yaml_directory("crds")?)?;
    for namespace in ["payments", "research", "platform"] {
        server.run_kubectl(&["create", "namespace", namespace], "")?.expect_success()?;
    }
    Ok(server)
}

/// Returns the specs of the objects in `all.yaml` as the API server would store them, or the error that rejects them.
fn get_api_server_specs(server: &ApiServer, repository: &TestRepository) -> Result<Result<Vec<Value>, String>> {
    let arguments = ["create", "--dry-run=server", "--output=json", "--filename"];
    let output = run_command(server.kubectl().args(arguments).arg(repository.resolve_path("all.yaml")), "")?;
    let objects = serde_json::Deserializer::from_str(&output.stdout).into_iter::<Value>();
    let specs = objects.map(|object| Ok(object?["spec"].take())).collect::<Result<_>>()?;
    Ok(if output.succeeded { Ok(specs) } else { Err(output.stderr) })
}

fn get_cli_specs(bytes: &[u8]) -> Vec<Value> {
    let sources = [SourceFile::new("all.yaml", encoding_rs::UTF_8.decode(bytes).0)];
    let manifests = ManifestSet::parse(&sources, &CrdRegistry::built_in(), None);
    manifests.objects().iter().map(|object| json!(object.value.get("spec"))).collect()
}

#[test]
fn parsing_and_defaulting_match_kubectl_and_api_server() -> Result<()> {
    let server = start_cluster_with_crds()?;
    let scalars = "    scalars: [yes, No, yEs, ~, 010, 0x1F, 0o17, 0b11, 1_000, 09, 1e3, 553640e6, .5, 1:30, \
                   2027-03-01, '010', !!str 1, 1.0.0, +1, -0]\n    keys: {on: 1, 0x10: 2, 1.5: 3}\n    \
                   folded: >\n      a\n      b\n";
    let files = ["tenants", "plugins", "payments", "shared-gateway"]
        .map(|name| Ok((name, fs::read(get_example_path(&format!("platform/{name}.yaml")))?)));
    let files = files.into_iter().collect::<Result<Vec<_>>>()?;
    for (encoding, bytes) in
        build_encodings().into_iter().chain(files).chain([("scalars", (build_gateway(1) + scalars).into())])
    {
        assert_eq!(
            get_api_server_specs(&server, &TestRepository::new([("all.yaml", &bytes)]))?,
            Ok(get_cli_specs(&bytes)),
            "{encoding}"
        );
    }

    for (text, expected_error, rule) in [
        (build_gateway("'2'"), "must be of type integer", "object.malformed"),
        (build_gateway(1).replace("1.0.0", "1.0"), "must be of type string", "object.malformed"),
        (build_gateway(1).replace("1.0.0", "no"), "must be of type string", "object.malformed"),
        (build_gateway(1).replace("replicas", "replica"), "unknown field", "schema.unknownField"),
        (build_gateway(1).replace("v1alpha1", "v9"), "no matches for kind", "object.unknownVersion"),
    ] {
        let repository = TestRepository::new([("all.yaml", &text)]);
        let api_server_result = get_api_server_specs(&server, &repository)?;
        assert!(api_server_result.as_ref().is_err_and(|error| error.contains(expected_error)), "{api_server_result:?}");
        assert!(repository.run_check("").format_findings()[0].starts_with(&format!("deny {rule} ")), "{text}");
    }
    Ok(())
}

/// The assertions share one API server, because it takes seconds to start.
#[test]
fn cluster_commands_succeed_against_api_server() -> Result<()> {
    let server = start_cluster_with_crds()?;
    let repository = TestRepository::empty().with_cluster(server.kubeconfig());
    repository.run_cli("audit").assert_error("no object to check");
    repository.run_cli("audit --kube-context nowhere").assert_error("nowhere");

    let gateway_with_passwords =
        build_gateway(5).replace("redis:6380", "robot:hunter2@redis:6380") + "    api_token: hunter2\n";
    let secret = "{apiVersion: v1, kind: Secret, metadata: {name: s, namespace: payments}, stringData: {a: hunter2}}";
    server
        .run_kubectl(&["apply", "--filename=-"], &[&build_tenant(3), &gateway_with_passwords, secret].join("\n---\n"))?
        .expect_success()?;

    assert_audit_evaluates_stored_objects(&repository);
    assert_check_reads_old_objects(&repository);
    assert_snapshot_replaces_cluster(&repository);
    assert_revoke_reads_plugin_status(&repository, &server)?;
    assert_check_reads_crds(&repository, &server)?;
    assert_forbidden_list_is_error(&server)
}

#[test]
fn audit_and_snapshot_read_every_page() -> Result<()> {
    // One more than the page size.
    const OBJECT_COUNT: usize = 501;
    let server = start_cluster_with_crds()?;
    let gateways: Vec<_> =
        (0..OBJECT_COUNT).map(|index| build_gateway(1).replace("checkout", &format!("gateway-{index}"))).collect();
    server.run_kubectl(&["create", "--validate=false", "--filename=-"], &gateways.join("---\n"))?.expect_success()?;

    let repository = TestRepository::empty().with_cluster(server.kubeconfig());
    assert_eq!(repository.run_cli("audit --format json").parse_json()["summary"]["checked"], OBJECT_COUNT);
    assert_eq!(repository.run_cli("snapshot").parse_json()["items"].as_array().map(Vec::len), Some(OBJECT_COUNT));
    Ok(())
}

fn assert_audit_evaluates_stored_objects(repository: &TestRepository) {
    let audit = repository.run_cli("audit --format json --kube-context testbed");
    assert_eq!((audit.exit_code, &audit.format_findings()[0][..]), (1, "deny quota.replicas checkout"));
    repository.write_file(
        ".settings.yaml",
        "validations: [{kinds: [Namespace], expression: \"object.metadata.name != 'research'\"}]",
    );
    assert!(
        repository
            .run_cli("audit --format json --settings .settings.yaml")
            .format_findings()
            .contains(&"deny custom.0 research".into())
    );
}

fn assert_check_reads_old_objects(repository: &TestRepository) {
    repository
        .run_with_stdin(build_gateway(4), "check - --cluster --format json")
        .assert_findings(0, &["warn quota.replicas <stdin>:7:13"]);
    repository
        .run_with_stdin(build_gateway(6), "check - --cluster --format json")
        .assert_findings(1, &["deny quota.replicas <stdin>:7:13"]);
}

fn assert_snapshot_replaces_cluster(repository: &TestRepository) {
    let (masked, full) = (repository.run_cli("snapshot"), repository.run_cli("snapshot --full payments"));
    assert!(!masked.expect_success().contains("1.0.0") && full.expect_success().contains("1.0.0"));
    assert!(
        ![&masked, &full].iter().any(|output| output.stdout.contains("hunter2") || output.stdout.contains("Secret"))
    );

    let offline_repository = TestRepository::new([
        ("masked.json", masked.stdout),
        ("full.json", full.stdout),
        ("gateway.yaml", build_gateway(4)),
    ]);
    for snapshot in ["masked.json", "full.json"] {
        let output = offline_repository.run_check(&format!("gateway.yaml --context {snapshot}"));
        output.assert_findings(0, &["warn quota.replicas gateway.yaml:7:13"]);
    }
}

fn assert_revoke_reads_plugin_status(repository: &TestRepository, server: &ApiServer) -> Result<()> {
    server.apply(&fs::read_to_string(get_example_path("platform/plugins.yaml"))?)?;
    let status = format!("--patch={}", json!({"status": {"resolvedDigest": EMPTY_SHA256}}));
    server
        .run_kubectl(&["patch", "mcpgplugin", "redactor", "--subresource=status", "--type=merge", &status], "")?
        .expect_success()?;
    let entries = json!([{"id": "com.example.redactor", "pluginRef": {"name": "redactor"}}]);
    server.apply(&build_object("MCPGPluginSet", "filters", json!({"entries": entries})))?;
    repository.write_file(".snapshot.json", repository.run_cli("snapshot").expect_success());
    let expected_uses = repository.run_cli("uses redactor").stdout;
    assert!(expected_uses.contains("MCPGPluginSet payments/filters  payments  MCPGPlugin redactor"), "{expected_uses}");
    for context in ["", "--cluster", "--context .snapshot.json"] {
        let output = repository.run_cli(&format!("revoke --plugin redactor --reason x {context}"));
        assert!(output.expect_success().contains(EMPTY_SHA256));
        assert_eq!(output.stderr, expected_uses, "{context}");
    }
    Ok(())
}

fn assert_check_reads_crds(repository: &TestRepository, server: &ApiServer) -> Result<()> {
    let path = "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/shards";
    let patch = format!("--patch={}", json!([{"op": "add", "path": path, "value": {"type": "integer"}}]));
    server.run_kubectl(&["patch", "crd", "mcpggateways.mcpg.dev", "--type=json", &patch], "")?.expect_success()?;
    let gateway_with_shards = build_gateway(1) + "  shards: 2\n";
    repository
        .run_with_stdin(&gateway_with_shards, "check - --cluster --format json")
        .assert_findings(1, &["deny schema.unknownField <stdin>:12:3"]);
    repository
        .run_with_stdin(&gateway_with_shards, "check - --cluster --format json --crds-from-cluster")
        .assert_findings(0, &[]);
    Ok(())
}

fn assert_forbidden_list_is_error(server: &ApiServer) -> Result<()> {
    server.run_kubectl(&["create", "serviceaccount", "ci", "--namespace=payments"], "")?.expect_success()?;
    let repository = TestRepository::new([("gateway.yaml", build_gateway(9))])
        .with_cluster(server.create_service_account_kubeconfig("payments", "ci")?);
    for arguments in ["audit", "snapshot", "check --cluster"] {
        let output = repository.run_cli(arguments);
        output.assert_error("cannot list MCPGTenant objects: Error from server (Forbidden)");
        assert!(!output.stderr.contains("Certificate"), "a kind without a CRD must not be listed: {}", output.stderr);
        assert_eq!(output.stdout, "");
    }
    Ok(())
}
