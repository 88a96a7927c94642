use serde_json::json;

use super::tests::{build_object, format_key};
use super::*;
use crate::value::{FieldPath, Opaque, Value};

const PLUGIN_ID: &str = "com.example.audit";

/// Returns the hash that consists of `digit`. Artifacts have decimal digits, and image manifests have letters.
fn build_hash(digit: char) -> String {
    digit.to_string().repeat(64)
}

fn pin_image(image: &str, digit: char) -> String {
    format!("{image}@sha256:{}", build_hash(digit))
}

fn build_plugin(name: &str, image: &str, hash_digit: Option<char>) -> Value<'static> {
    let mut plugin = build_object("MCPGPlugin", name, json!({"pluginId": PLUGIN_ID, "oci": {"image": image}}));
    if let Some(digit) = hash_digit {
        plugin.set(&FieldPath::from_dotted("status.resolvedDigest"), format!("sha256:{}", build_hash(digit)).into());
    }
    plugin
}

fn build_set(name: &str, entry: serde_json::Value) -> Value<'static> {
    build_object("MCPGPluginSet", name, json!({"entries": [entry]}))
}

fn build_set_gateway(name: &str, set_name: &str) -> Value<'static> {
    build_object("MCPGGateway", name, json!({"pluginSetRef": {"name": set_name}}))
}

fn build_inline_gateway(entry: serde_json::Value) -> Value<'static> {
    build_object("MCPGGateway", "team/inline", json!({"config": {"plugins": [entry]}}))
}

fn format_uses(graph: &ResourceGraph, artifact: &Artifact) -> Vec<String> {
    let format_use = |PluginUse { node, via, status }| match via {
        Via::Object(key) => format!("{status:?} {} via {}", format_key(node.key), format_key(key)),
        Via::Field(path) => format!("{status:?} {} via {path}", format_key(node.key)),
    };
    graph.find_plugin_uses(artifact).into_iter().map(format_use).collect()
}

/// Returns the uses of the plugin `audit` among `objects`.
fn find_audit_uses(objects: &[Value]) -> Vec<String> {
    let graphs = [ResourceGraph::new(objects)];
    format_uses(&graphs[0], &Artifact::from_plugin("audit", &graphs).unwrap())
}

#[test]
fn uses_follow_hash_through_plugins_sets_and_clusters() {
    let objects = [
        build_set_gateway("team/with-set", "filters"),
        build_set_gateway("other/with-set", "filters"),
        build_object("MCPGGateway", "team/with-cluster", json!({"clusterRef": {"name": "state"}})),
        build_object("MCPGCluster", "state", json!({"pluginRef": {"name": "audit"}})),
        build_set("team/filters", json!({"pluginRef": {"name": "copy"}})),
        build_set("other/filters", json!({"pluginRef": {"name": "rebuilt"}})),
        build_plugin("audit", "a.example/audit:1", Some('1')),
        build_plugin("copy", "b.example/copy:7", Some('1')),
        build_plugin("pending", "b.example/copy:7", None),
        build_plugin("rebuilt", "a.example/audit:1", Some('2')),
    ];
    let expected = [
        "Confirmed MCPGPlugin audit via status.resolvedDigest",
        "Confirmed MCPGPlugin copy via status.resolvedDigest",
        "Confirmed MCPGPlugin pending via spec.oci.image",
        "Confirmed MCPGPluginSet team/filters via MCPGPlugin copy",
        "Confirmed MCPGCluster state via MCPGPlugin audit",
        "Confirmed MCPGGateway team/with-cluster via MCPGCluster state",
        "Confirmed MCPGGateway team/with-set via MCPGPluginSet team/filters",
    ];
    assert_eq!(find_audit_uses(&objects), expected);
    let graphs = [ResourceGraph::new(&objects)];
    assert_eq!(format_uses(&graphs[0], &Artifact::from_hash(&build_hash('1'), &graphs)), expected);
    assert!(format_uses(&graphs[0], &Artifact::from_hash(&build_hash('9'), &graphs))[0].starts_with("UnknownHash"));
}

#[test]
fn inline_plugin_is_compared_by_source_and_not_by_id() {
    let service = json!({"name": "depot", "namespace": "infra", "port": 5000, "pathPrefix": "/cache/"});
    let mirror = json!({"endpoint": {"service": service}, "upstream": {"registry": "a.example", "namespace": "ok"}});
    let from_image = |image: &str| json!({"id": PLUGIN_ID, "source": {"oci": image}});
    let from_file = |hash: String| json!({"source": {"path": "/a.so"}, "signature": {"sha256": hash}});
    let (confirmed, unknown) = (Some(("Confirmed", "source.oci")), Some(("UnknownHash", "source")));
    for (entry, expected) in [
        (from_image("oci://A.example:443/ok/audit:1"), confirmed),
        (from_image(&pin_image("elsewhere.example/renamed", 'A')), confirmed),
        (from_image("depot.infra.svc.cluster.local:5000/cache/audit:1"), confirmed),
        (from_image("depot.infra:5000/cache/audit:1"), confirmed),
        (json!({"disabled": true, "source": {"oci": "a.example/ok/audit:1"}}), confirmed),
        (json!({"source": {"oci": "a.example/ok/audit:1"}, "signature": {"sha256": build_hash('2')}}), confirmed),
        (from_file(format!("SHA256:{}", build_hash('1'))), Some(("Confirmed", "signature.sha256"))),
        (from_image("depot.infra:5000/audit:1"), unknown),
        (from_image("a.example/ok/audit:2"), unknown),
        (from_image(&pin_image("a.example/ok/audit:1", 'c')), unknown),
        (json!({"source": {"path": "/a.so"}}), unknown),
        (json!({"id": PLUGIN_ID}), Some(("WithheldValue", "source"))),
        (from_image(&pin_image("a.example/ok/audit:2", 'b')), None),
        (from_file(build_hash('2')), None),
    ] {
        let uses = find_audit_uses(&[
            build_plugin("audit", &pin_image("a.example/ok/audit:1", 'a'), Some('1')),
            build_plugin("audit-v2", &pin_image("a.example/ok/audit:2", 'b'), Some('2')),
            build_object("MCPGPluginMirror", "depot", mirror.clone()),
            build_inline_gateway(entry.clone()),
        ]);
        let expected = expected
            .map(|(status, field)| format!("{status} MCPGGateway team/inline via spec.config.plugins[0].{field}"));
        assert_eq!(uses[1..], *expected.as_slice(), "{entry}");
    }
}

#[test]
fn other_plugin_is_not_excluded_without_hash_of_artifact() {
    let objects = [
        build_plugin("audit", "a.example/audit:1", None),
        build_plugin("other", "a.example/other:1", Some('2')),
        build_set("team/filters", json!({"pluginRef": {"name": "other"}})),
    ];
    let expected = [
        "Confirmed MCPGPlugin audit via spec.oci.image",
        "UnknownHash MCPGPlugin other via spec.oci.image",
        "UnknownHash MCPGPluginSet team/filters via MCPGPlugin other",
    ];
    assert_eq!(find_audit_uses(&objects), expected);
}

#[test]
fn disabled_entry_and_missing_object_are_not_confirmed() {
    let objects = [
        build_plugin("audit", "a.example/audit:1", Some('1')),
        build_set("team/disabled", json!({"pluginRef": {"name": "audit"}, "enabled": false})),
        build_set("team/disabled-missing", json!({"pluginRef": {"name": "absent"}, "enabled": false})),
        build_set_gateway("team/a", "disabled"),
        build_set_gateway("team/b", "absent"),
    ];
    let expected = [
        "Disabled MCPGPluginSet team/disabled via MCPGPlugin audit",
        "Disabled MCPGGateway team/a via MCPGPluginSet team/disabled",
        "MissingObject MCPGGateway team/b via MCPGPluginSet team/absent",
    ];
    assert_eq!(find_audit_uses(&objects)[1..], expected);
}

#[test]
fn entry_without_plugin_ref_is_confirmed_only_if_id_is_unambiguous() {
    let mut objects =
        vec![build_plugin("audit", "a.example/audit:1", Some('1')), build_set("team/a", json!({"id": PLUGIN_ID}))];
    assert_eq!(find_audit_uses(&objects)[1..], ["Confirmed MCPGPluginSet team/a via spec.entries[0]"]);
    objects.push(build_plugin("audit-v2", "a.example/audit:2", Some('2')));
    assert_eq!(find_audit_uses(&objects)[1..], ["WithheldValue MCPGPluginSet team/a via spec.entries[0]"]);
}

#[test]
fn cluster_without_plugin_ref_may_load_plugin_of_its_backend() {
    let mut plugin = build_plugin("audit", "a.example/redis:1", Some('1'));
    plugin.set(&FieldPath::from_dotted("spec.pluginId"), "dev.mcpg.cluster.redis".into());
    let build_cluster = |backend| build_object("MCPGCluster", backend, json!({"backend": backend}));
    let uses = find_audit_uses(&[plugin, build_cluster("redis"), build_cluster("nats")]);
    assert_eq!(uses[1..], ["UnknownHash MCPGCluster redis via spec.backend"]);
}

#[test]
fn opaque_value_is_reported_as_withheld() {
    for (kind, field) in [
        ("MCPGGateway", "spec.config"),
        ("MCPGGateway", "spec.pluginSetRef.name"),
        ("MCPGPluginSet", "spec.entries"),
        ("MCPGCluster", "spec.pluginRef"),
    ] {
        let mut object = build_object(kind, "subject", json!({}));
        object.set(&FieldPath::from_dotted(field), Value::Opaque(Opaque::unknown().into()));
        let uses = find_audit_uses(&[build_plugin("audit", "a.example/audit:1", Some('1')), object]);
        assert_eq!(uses[1..], [format!("WithheldValue {kind} subject via spec")], "{field}");
    }
}

#[test]
fn copies_of_object_are_all_searched_and_listed_once() {
    let objects = [
        build_plugin("audit", "a.example/audit:1", None),
        build_plugin("audit", "a.example/audit:1", Some('1')),
        build_set("team/filters", json!({"pluginRef": {"name": "audit"}})),
        build_set("team/filters", json!({"pluginRef": {"name": "audit"}})),
        build_object("MCPGPluginSet", "team/filters", json!({"entries": []})),
    ];
    let expected =
        ["Confirmed MCPGPlugin audit via spec.oci.image", "Confirmed MCPGPluginSet team/filters via MCPGPlugin audit"];
    assert_eq!(find_audit_uses(&objects), expected);
}

#[test]
fn artifact_takes_hash_and_images_from_other_graphs() {
    let manifests = [build_plugin("audit", "a.example/audit:1", None), build_plugin("copy", "b.example/copy:1", None)];
    let stored = [build_plugin("x", "a.example/audit:1", Some('1')), build_plugin("y", "b.example/copy:1", Some('1'))];
    let graphs = [ResourceGraph::new(&manifests), ResourceGraph::new(&stored)];
    let artifact = Artifact::from_plugin("audit", &graphs).unwrap();
    assert_eq!(Vec::from_iter(artifact.hashes()), [&build_hash('1')]);
    assert_eq!(format_uses(&graphs[0], &artifact)[1], "Confirmed MCPGPlugin copy via spec.oci.image");
    assert!(Artifact::from_plugin("absent", &graphs).is_none());
}

#[test]
fn manifest_digest_resolves_to_hash_of_its_image() {
    let objects = [
        build_plugin("audit", &pin_image("a.example/audit:1", 'a'), Some('1')),
        build_plugin("pending", &pin_image("a.example/pending:1", 'b'), None),
        build_plugin("unpinned", "a.example/inline:1", Some('3')),
        build_inline_gateway(json!({"source": {"oci": pin_image("a.example/inline:1", 'C')}})),
        build_object("MCPGServer", "team/notes", json!({"image": pin_image("a.example/notes", 'd')})),
        build_object("MCPGGateway", "team/pinned", json!({"image": {"tag": pin_image("1.0.0", 'e')}})),
    ];
    let graphs = [ResourceGraph::new(&objects)];
    for (digit, is_manifest_digest, expected_digit) in [
        ('a', true, Some('1')),
        ('b', true, None),
        ('c', true, None),
        ('d', true, None),
        ('e', true, None),
        ('1', false, Some('1')),
        ('9', false, Some('9')),
    ] {
        let artifact = Artifact::from_hash(&build_hash(digit), &graphs);
        assert_eq!(artifact.is_manifest_digest(), is_manifest_digest, "{digit}");
        assert_eq!(artifact.hashes().first(), expected_digit.map(build_hash).as_ref(), "{digit}");
    }
}
