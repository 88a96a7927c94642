//! Contexts and namespaces with which a check would pass for the wrong reason.

use serde_json::json;

use crate::support::{TestRepository, build_gateway, build_tenant};

const LFS_POINTER: &str = "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a2146\nsize 12345\n";
const NAMESPACE: &str = "{apiVersion: v1, kind: Namespace, metadata: {name: tools}}\n";

fn create_repository(context: &str) -> TestRepository {
    TestRepository::new([("gateway.yaml", build_gateway(8)), ("context.yaml", context.into())])
}

#[test]
fn context_without_tenants_is_an_error() {
    let repository = create_repository(NAMESPACE);
    repository.run_check("gateway.yaml --context context.yaml").assert_error("there is no MCPGTenant");
    repository.run_check("gateway.yaml --context context.yaml --allow-no-tenants").assert_findings(0, &[]);
}

#[test]
fn context_file_without_objects_is_an_error_beside_a_valid_one() {
    for contents in
        ["", "# no objects\n", LFS_POINTER, "<html><body>502 Bad Gateway</body></html>", r#"{"message":"Not Found"}"#]
    {
        let repository = create_repository(contents);
        repository.write_file("tenant.yaml", build_tenant(8));
        let arguments = "gateway.yaml --context tenant.yaml --context ./context.yaml";
        repository.run_check(arguments).assert_error("the context file context.yaml has no Kubernetes object");
        repository.run_check(&format!("{arguments} --allow-no-tenants")).assert_findings(0, &[]);
    }
}

#[test]
fn context_directory_may_have_other_files_but_no_lfs_pointer() {
    let repository = create_repository("");
    repository.write_file("tenant.yaml", build_tenant(8));
    repository.run_check("gateway.yaml --context .").assert_findings(0, &[]);
    repository.write_file("context.yaml", LFS_POINTER);
    repository.run_check("gateway.yaml --context .").assert_error("context.yaml has no Kubernetes object");
}

#[test]
fn namespace_argument_must_be_known() {
    let repository = create_repository(&format!("{}---\n{NAMESPACE}", build_tenant(8)));
    repository.write_file("gateway.yaml", build_gateway(8).replace("  namespace: payments\n", ""));
    repository.write_file("settings.yaml", "platformNamespaces: [platform]");
    let run_check = |arguments| repository.run_check(&format!("gateway.yaml --context context.yaml {arguments}"));
    run_check("--namespace paymnts").assert_error(r#"has the namespace "paymnts""#);
    for arguments in ["-n payments", "-n tools", "-n platform --settings settings.yaml", "-n other --allow-no-tenants"]
    {
        run_check(arguments).assert_findings(0, &[]);
    }
}

#[test]
fn misspelled_field_of_a_looked_up_object_is_an_error_at_its_line() {
    for (name, misspelling, line) in
        [("maxReplicasPerGateway", "maxReplicasPerGatewa", 10), ("quotas", "quota", 9), ("namespaces", "namespace", 6)]
    {
        let output = create_repository(&build_tenant(3).replace(name, misspelling))
            .run_check("gateway.yaml --context context.yaml");
        output
            .assert_error(&format!("{misspelling}, so the rules that look it up ignore it. Did you mean \"{name}\"?"));
        let location = &output.parse_json()["errors"][0]["places"][0];
        assert_eq!((&location["file"], &location["line"]), (&json!("context.yaml"), &json!(line)));
    }
}

#[test]
fn mistake_that_hides_a_stored_tenant_is_an_error_at_its_line() {
    let (tenant, other_tenant) = (build_tenant(3), build_tenant(3).replace("payments", "search"));
    for (broken_tenant, expected_message, line) in [
        (tenant.replace("MCPGTenant", "MCPGTenan"), r#"Did you mean "MCPGTenant""#, 2),
        (tenant.replace("MCPGTenant", "Tenant"), r#"Did you mean "MCPGTenant""#, 2),
        (tenant.replace("mcpg.dev", "mcgp.dev"), r#"in "mcpg.dev/v1alpha1"?"#, 1),
        (tenant.replace(" MCPGTenant", ""), "needs both an apiVersion and a kind", 4),
        (format!("{tenant}apiVersion: v1\nkind: ConfigMap\n"), r#"duplicate key "kind""#, 12),
    ] {
        create_repository(&format!("{broken_tenant}---\n{other_tenant}"))
            .run_cli("check gateway.yaml --context context.yaml")
            .assert_error(expected_message)
            .assert_error(&format!("context.yaml:{line}:"));
    }
}

#[test]
fn unknown_field_of_the_context_is_ignored_unless_it_affects_a_lookup() {
    let other_tenant = build_tenant(3).replace("payments", "search").replace("PerGateway", "PerGatewa");
    let context = format!("{}    maxServers: 2\n  displayNme: Payments\n---\n{other_tenant}", build_tenant(8));
    create_repository(&context).run_check("gateway.yaml --context context.yaml").assert_findings(0, &[]);
}

#[test]
fn checked_file_is_not_its_own_old_object() {
    let repository = TestRepository::new([
        ("tenant.yaml", build_tenant(3)),
        ("apps/gateway.yaml", build_gateway(8)),
        ("apps/kustomization.yaml", "resources: [gateway.yaml]".into()),
        ("overlay/kustomization.yaml", "resources: [../apps]".into()),
        ("labeled/kustomization.yaml", "{resources: [../apps], labels: [{pairs: {tier: a}}]}".into()),
    ])
    .with_kubectl();
    let cases = [
        "overlay --context apps --context tenant.yaml",
        "labeled --context apps/gateway.yaml --context tenant.yaml",
        "apps --context labeled --context tenant.yaml",
        "apps/gateway.yaml --context apps/gateway.yaml --context tenant.yaml",
        "overlay --context .",
        ". --context .",
    ];
    for arguments in cases {
        if arguments.starts_with('.') {
            std::fs::remove_dir_all(repository.resolve_path("labeled")).unwrap();
        }
        let output = repository.run_check(arguments);
        assert_eq!(output.format_findings(), ["deny quota.replicas apps/gateway.yaml:7:13"], "{arguments}: {output:?}");
    }
}
