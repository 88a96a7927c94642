//! A platform on which several tenants have findings, for the tests of reports.

use serde_json::json;

use crate::access_support::{build_document, build_route, build_shared_gateway};
use crate::support::TestRepository;

/// Each owns the namespace `NAME-dev` and the tools `NAME.*`, and has the identity `NAME-id`.
pub(crate) const TENANT_NAMES: [&str; 3] = ["alder", "birch", "cedar"];

const SETTINGS: &str = "
exceptions:
  - {rule: quota.replicas, namespace: birch-dev, reason: the same launch as Cedar's, until: '2999-01-02T03:00:00Z'}
  - {rule: quota.replicas, namespace: cedar-dev, reason: agreed}
";

pub(crate) fn build_named_tenant(name: &str, namespaces: &[&str]) -> String {
    let spec = json!({
        "namespaces": namespaces,
        "allowedPlugins": [{"name": "audit-log"}],
        "identityAttribute": {"key": "tenant", "value": format!("{name}-id")},
        "quotas": {"maxReplicasPerGateway": 1, "maxRoutes": 4},
    });
    build_document("MCPGTenant", name, spec)
}

/// Returns a route in the namespace of `tenant` to `platform/shared`, for the callers of that tenant.
pub(crate) fn build_tenant_route(tenant: &str, name: &str, tools: &[&str]) -> String {
    build_route(&format!("{tenant}-dev/{name}"), tools, Some(&format!("{tenant}-id")))
}

/// Returns a repository with `settings.yaml`, and a directory `tenants/NAME` for each of [`TENANT_NAMES`]. The directory
/// `.base` has the same manifests.
///
/// Each tenant's gateway has too many replicas, which is waived except for `alder`.
pub(crate) fn create_tenant_platform() -> TestRepository {
    let repository =
        TestRepository::new([(".mcpg-policy.yaml", "settings: settings.yaml"), ("settings.yaml", SETTINGS)]);
    let write_manifest = |path: &str, contents: String| {
        repository.write_file(path, &contents);
        repository.write_file(&format!(".base/{path}"), contents);
    };
    let federations = TENANT_NAMES.map(|name| {
        json!({"name": name, "upstream": {"url": "https://example.com"}, "naming": {"tool_prefix": format!("{name}.")}})
    });
    let gateway = build_shared_gateway(json!({"mcp": {"federations": federations}}));
    write_manifest(
        "gateway.yaml",
        gateway.replace(r#""payments","research""#, r#""alder-dev","birch-dev","cedar-dev""#),
    );
    for name in TENANT_NAMES {
        let spec = json!({"image": {"tag": "1.0.0"}, "replicas": 2, "config": {"cluster": {"kind": "redis", "url": "rediss://a"}}});
        write_manifest(&format!("tenants/{name}/tenant.yaml"), build_named_tenant(name, &[&format!("{name}-dev")]));
        write_manifest(
            &format!("tenants/{name}/gateway.yaml"),
            build_document("MCPGGateway", &format!("{name}-dev/main"), spec),
        );
        write_manifest(
            &format!("tenants/{name}/route.yaml"),
            build_tenant_route(name, "main", &[&format!("{name}.read")]),
        );
    }
    repository
}

/// Adds five routes for `tenant`, so that it has two more than its quota.
pub(crate) fn exceed_route_quota(repository: &TestRepository, tenant: &str) {
    let build_route =
        |index| build_tenant_route(tenant, &format!("extra-{index}"), &[&format!("{tenant}.tool{index}")]);
    repository.write_file(&format!("tenants/{tenant}/extra.yaml"), String::from_iter((0..5).map(build_route)));
}
