use serde_json::json;

use super::*;
use crate::model::tenant;
use crate::value::Value;

/// Builds an object from its `kind`, its `qualified_name` of the form `[namespace/]name`, and its `spec`.
pub(super) fn build_object(kind: &str, qualified_name: &str, spec: serde_json::Value) -> Value<'static> {
    let api_version = match kind {
        "Certificate" => "cert-manager.io/v1",
        "Kustomization" => "kustomize.toolkit.fluxcd.io/v1",
        "HelmRelease" => "helm.toolkit.fluxcd.io/v2",
        "ConfigMap" => "v1",
        _ => "mcpg.dev/v1alpha1",
    };
    let metadata = match qualified_name.split_once('/') {
        Some((namespace, name)) => json!({"namespace": namespace, "name": name}),
        None => json!({"name": qualified_name}),
    };
    let json = json!({"apiVersion": api_version, "kind": kind, "metadata": metadata, "spec": spec}).to_string();
    Value::from_json(json.as_bytes()).unwrap().to_static()
}

pub(super) fn format_key(ObjectKey { namespace, resource, name }: ObjectKey) -> String {
    format!("{} {}{name}", resource.kind, namespace.map(|namespace| format!("{namespace}/")).unwrap_or_default())
}

/// Returns a `field -> target` line for each edge of an object in the namespace `team`.
fn format_edges(kind: &str, spec: serde_json::Value) -> Vec<String> {
    let object = build_object(kind, "team/subject", spec);
    let graph = ResourceGraph::new([&object]);
    let format_edge = |edge: &Edge| match edge.target() {
        Target::Object(key) => format!("{} -> {}", edge.field, format_key(key)),
        target => format!("{} -> {target:?}", edge.field),
    };
    graph.nodes().flat_map(GraphNode::edges).map(format_edge).collect()
}

#[test]
fn gateway_has_edge_for_each_reference_and_inline_plugin() {
    let spec = json!({
        "pluginSetRef": {"name": "filters"}, "revocationListRef": {"name": "strict"}, "clusterRef": {"name": "nats"},
        "config": {"plugins": [{"id": "alias", "ref": "com.example.audit"}, {"id": " "}]},
    });
    assert_eq!(
        format_edges("MCPGGateway", spec),
        [
            "spec.pluginSetRef -> MCPGPluginSet team/filters",
            "spec.revocationListRef -> MCPGRevocationList strict",
            "spec.clusterRef -> MCPGCluster nats",
            r#"spec.config.plugins[0] -> InlinePlugin("com.example.audit")"#,
        ]
    );
}

#[test]
fn edge_target_resolves_namespace_and_resource() {
    for (kind, spec, expected) in [
        ("MCPGRoute", json!({"gatewayRef": {"name": "a"}}), "object -> MCPGGateway team/a"),
        ("MCPGRoute", json!({"gatewayRef": {"name": "a", "namespace": "b"}}), "object -> MCPGGateway b/a"),
        ("MCPGServer", json!({"federate": {"gatewayRef": {"name": "a"}}}), "spec.federate -> MCPGGateway team/a"),
        ("MCPGPluginSet", json!({"entries": [{"pluginRef": {"name": "a"}}]}), "spec.entries[0] -> MCPGPlugin a"),
        ("MCPGPluginSet", json!({"entries": [{"id": "a"}]}), r#"spec.entries[0] -> PluginId("a")"#),
        ("MCPGPlugin", json!({"oci": {"mirrorRef": {"name": "a"}}}), "spec.oci.mirrorRef -> MCPGPluginMirror a"),
        ("MCPGCluster", json!({"pluginRef": {"name": "a"}}), "spec.pluginRef -> MCPGPlugin a"),
        ("Certificate", json!({"issuerRef": {"name": "a"}}), "spec.issuerRef -> Issuer team/a"),
        (
            "Certificate",
            json!({"issuerRef": {"name": "a", "kind": "ClusterIssuer"}}),
            "spec.issuerRef -> ClusterIssuer a",
        ),
        ("Kustomization", json!({"dependsOn": [{"name": "a"}]}), "spec.dependsOn[0] -> Kustomization team/a"),
        ("Kustomization", json!({"sourceRef": {"kind": "Bucket", "name": "a"}}), "spec.sourceRef -> Bucket team/a"),
        (
            "HelmRelease",
            json!({"chartRef": {"kind": "OCIRepository", "name": "a", "namespace": "b"}}),
            "spec.chartRef -> OCIRepository b/a",
        ),
        (
            "HelmRelease",
            json!({"chart": {"spec": {"sourceRef": {"kind": "HelmRepository", "name": "a"}}}}),
            "spec.chart.spec.sourceRef -> HelmRepository team/a",
        ),
    ] {
        assert_eq!(format_edges(kind, spec), [expected]);
    }
}

#[test]
fn blank_malformed_or_external_reference_has_no_edge() {
    for (kind, spec) in [
        ("MCPGRoute", json!({"gatewayRef": {"name": " "}})),
        ("MCPGRoute", json!({"gatewayRef": "shared"})),
        ("MCPGGateway", json!({"pluginSetRef": {"name": 7}, "config": []})),
        ("Certificate", json!({"issuerRef": {"name": "a", "group": "awspca.cert-manager.io"}})),
    ] {
        assert_eq!(format_edges(kind, spec.clone()), [""; 0], "{spec}");
    }
}

#[test]
fn last_object_with_key_determines_node_and_ownership() {
    let objects = [
        build_object("ConfigMap", "team/skipped", json!({})),
        build_object("MCPGTenant", "b", json!({"namespaces": ["removed"]})),
        build_object("MCPGTenant", "b", json!({"namespaces": ["team"]})),
        build_object("MCPGTenant", "a", json!({"namespaces": ["team"]})),
    ];
    let graph = ResourceGraph::new(&objects);
    let list_owners = |namespace| Vec::from_iter(graph.find_owners(namespace).map(|owner| owner.key.name));
    assert_eq!(graph.nodes().len(), 2);
    assert_eq!(graph.get(ObjectKey::new(&tenant::RESOURCE, "", "b")).unwrap().input_index, 2);
    assert_eq!(list_owners("team"), ["a", "b"]);
    assert_eq!(list_owners("removed"), [""; 0]);
}
