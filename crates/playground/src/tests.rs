//! Tests of the report, through the JSON that the page receives.

use mcpg_check::SourceFile;
use mcpg_check::snapshot::Exporter;
use mcpg_policies::engine::RuleAction;
use mcpg_policies::{Policy, Settings, Timestamp, registry};
use mcpg_schema::CrdRegistry;
use serde_json::{Value as Json, json};

use crate::completion::CompletionListView;
use crate::pane::Pane;
use crate::rules::build_invalid_example;
use crate::workspace::Workspace;

const TENANT: &str = "
apiVersion: mcpg.dev/v1alpha1
kind: MCPGTenant
metadata: {name: payments}
spec: {namespaces: [payments], quotas: {maxPluginSets: 4}, allowedPlugins: [{name: redactor}]}
";

/// Returns a YAML document with an MCPGPluginSet in the namespace `payments`.
fn build_plugin_set(name: &str, plugin_names: &[&str]) -> String {
    let build_entry = |name| json!({"id": format!("com.example.{name}"), "pluginRef": {"name": name}});
    let plugin_set = json!({
        "apiVersion": "mcpg.dev/v1alpha1", "kind": "MCPGPluginSet", "metadata": {"name": name, "namespace": "payments"},
        "spec": {"entries": plugin_names.iter().map(build_entry).collect::<Vec<_>>()},
    });
    format!("---\n{}", mcpg_yaml::to_string(&plugin_set))
}

fn run_check(manifests: &str, cluster: &str, settings: &str) -> Json {
    let mut workspace = Workspace::new();
    for (pane, text) in [(Pane::Manifests, manifests), (Pane::Cluster, cluster), (Pane::Settings, settings)] {
        workspace.parse_pane(pane, text.into());
    }
    json!(workspace.build_report(None, Timestamp::from_unix(0)))
}

#[test]
fn invalid_example_produces_finding_or_mutation_for_every_rule() {
    for (_, metadata) in registry::rules() {
        let rule = metadata.rule;
        let Some(texts) = build_invalid_example(rule.id) else { continue };
        let report = run_check(&texts.manifests, &texts.cluster, &texts.settings);
        let findings = report["findings"].as_array().unwrap();
        let is_reported = match rule.action {
            RuleAction::Patch => report["objects"][0]["mutation"].is_object(),
            _ => findings.iter().any(|finding| finding["rule"] == rule.id && finding["location"].is_object()),
        };
        assert!(is_reported, "{}: {} {}", rule.id, report["findings"], report["errors"]);
    }
}

#[test]
fn tenancy_marks_only_denied_edge_and_counts_change_in_quota() {
    let cluster = format!("{TENANT}{}", build_plugin_set("old", &["redactor"]));
    let tenancy = &run_check(&build_plugin_set("new", &["redactor", "scraper"]), &cluster, "")["tenancy"];
    let denied_edges: Vec<_> =
        tenancy["edges"].as_array().unwrap().iter().filter(|edge| edge["level"] == "deny").collect();
    let expected = json!({
        "from": r#"PluginSet "payments" "new""#, "to": r#"Plugin "" "scraper""#,
        "level": "deny", "findingPaths": ["spec.entries[1].pluginRef.name"],
    });
    assert_eq!(denied_edges, [&expected]);
    assert_eq!(tenancy["tenants"][0]["quota"], json!({"resource": "plugin sets", "used": 2, "limit": 4}));
}

#[test]
fn tenancy_draws_gateway_in_namespace_of_route_when_reference_namespace_is_blank() {
    for namespace in ["", " "] {
        let route = json!({
            "apiVersion": "mcpg.dev/v1alpha1", "kind": "MCPGRoute", "metadata": {"name": "a", "namespace": "payments"},
            "spec": {"gatewayRef": {"name": "shared", "namespace": namespace}, "match": {"tools": [{"id": "read"}]}},
        });
        let report = run_check(&route.to_string(), TENANT, "");
        assert_eq!(report["tenancy"]["edges"][0]["to"], r#"Gateway "payments" "shared""#);
    }
}

#[test]
fn tenancy_keeps_changed_object_when_node_limit_is_exceeded() {
    let build_tenancy = |plugin_set_count: usize| {
        let cluster: String =
            (1..plugin_set_count).map(|index| build_plugin_set(&format!("set-{index}"), &["redactor"])).collect();
        run_check(&build_plugin_set("zebra", &["redactor"]), &format!("{TENANT}{cluster}"), "")["tenancy"].take()
    };
    // The tenant, its namespace and the plugin are three of the 60 nodes.
    assert_eq!(build_tenancy(57)["omittedCount"], 0);
    let truncated = build_tenancy(58);
    assert_eq!(truncated["omittedCount"], 1);
    assert!(truncated["nodes"].as_array().unwrap().iter().any(|node| node["name"] == "zebra"));
}

#[test]
fn tenancy_lists_denied_edge_as_omitted_when_its_target_exceeds_node_limit() {
    let plugin_names: Vec<_> = (0..58).map(|index| format!("plugin-{index}")).collect();
    let plugin_set = build_plugin_set("large", &plugin_names.iter().map(String::as_str).collect::<Vec<_>>());
    let tenancy = &run_check(&plugin_set, TENANT, "")["tenancy"];
    // The tenant, its namespace and the plugin set are three of the 60 nodes.
    assert_eq!(tenancy["edges"].as_array().unwrap().len(), 57);
    let omitted_targets: Vec<_> = tenancy["omittedEdges"].as_array().unwrap().iter().map(|edge| &edge["to"]).collect();
    assert_eq!(omitted_targets, [r#"Plugin "" "plugin-57""#]);
}

#[test]
fn report_has_no_objects_when_one_document_is_invalid() {
    let report = run_check(&format!("{}---\na: b: c", build_plugin_set("valid", &["redactor"])), TENANT, "");
    assert_eq!(report["errors"][0]["locations"][0]["pane"], "manifests");
    assert_eq!(report["objects"], json!([]));
}

#[test]
fn deletion_from_snapshot_has_same_findings_and_access_as_from_manifests() {
    let cluster = [
        include_str!("../../../examples/platform/tenants.yaml"),
        include_str!("../../../examples/platform/shared-gateway.yaml"),
        include_str!("../../../examples/platform/research.yaml"),
    ]
    .join("---\n");
    let policy = Policy::new(registry::leaf_modules(), Settings::default());
    let (crds, now) = (CrdRegistry::built_in(), Timestamp::from_unix(0));
    let exporter = Exporter { policy: &policy, crds: &crds, now, full_namespaces: &[] };
    let snapshot = exporter.export_snapshot(&[SourceFile::new("cluster.yaml", cluster.as_str())]).unwrap();
    let moved_route = include_str!("../../../examples/platform/research.yaml").replace("name: shared", "name: other");

    for manifests in ["# playground: delete MCPGRoute research/papers", &moved_route] {
        for cluster in [&cluster, &snapshot] {
            let mut workspace = Workspace::new();
            workspace.parse_pane(Pane::Manifests, manifests.into());
            workspace.parse_pane(Pane::Cluster, cluster.clone());
            let change = json!(workspace.build_access(now))["changes"][0].take();
            assert_eq!(json!([change["kind"], change["tool"]]), json!(["widened", "library.search"]), "{manifests}");
        }
    }
    for cluster in [&cluster, &snapshot] {
        let report = run_check("# playground: delete MCPGRoute research/papers", cluster, "");
        assert_eq!(report["findings"][0]["rule"], "route.tools.exposed", "{report}");
    }
}

#[test]
fn error_messages_name_no_cli_flag() {
    let plugin_set = build_plugin_set("filters", &["redactor"]);
    let plugin_set_without_namespace = plugin_set.replace("  namespace: payments\n", "");
    for (manifests, cluster) in [(&plugin_set_without_namespace, TENANT), (&plugin_set, "")] {
        let report = run_check(manifests, cluster, "");
        let message = report["errors"][0]["message"].as_str().unwrap();
        assert!(!message.contains("--"), "{message}");
    }
}

#[test]
fn note_names_cluster_pane_when_manifests_contain_snapshot() {
    let tenant = mcpg_yaml::parse_documents(TENANT).unwrap().remove(0);
    let snapshot = json!({"apiVersion": "mcpg-policies/v1", "kind": "Snapshot", "items": [tenant]});
    let notes = &run_check(&snapshot.to_string(), "", "")["notes"];
    assert_eq!(notes, &json!(["a snapshot is not evaluated. Put it in the Cluster pane"]));
}

#[test]
fn cluster_pane_reads_each_snapshot_version() {
    let (plugin_set, tenant) = (build_plugin_set("filters", &["other"]), [SourceFile::new("tenant.yaml", TENANT)]);
    let policy = Policy::new(registry::leaf_modules(), Settings::default());
    let exporter = Exporter {
        policy: &policy,
        crds: &CrdRegistry::built_in(),
        now: Timestamp::from_unix(0),
        full_namespaces: &[],
    };
    let items = mcpg_yaml::parse_documents(TENANT).unwrap();
    let v1_snapshot = json!({"apiVersion": "mcpg-policies/v1", "kind": "Snapshot", "items": items}).to_string();

    let expected = run_check(&plugin_set, TENANT, "");
    assert!(expected["findings"].as_array().is_some_and(|findings| !findings.is_empty()), "{expected}");
    for snapshot in [v1_snapshot, exporter.export_snapshot(&tenant).unwrap()] {
        let report = run_check(&plugin_set, &snapshot, "");
        assert_eq!((&report["findings"], &report["errors"]), (&expected["findings"], &expected["errors"]));
    }
}

#[test]
fn completed_rule_ids_are_valid_in_settings() {
    let text = "exceptions:\n- rule: ";
    let request = serde_json::from_value(json!({"pane": "settings", "text": text, "offset": text.len()})).unwrap();
    let list = json!(CompletionListView::new(&request, &CrdRegistry::built_in()));
    let levels: String =
        list["items"].as_array().unwrap().iter().map(|item| format!("  {}: warn\n", item["label"])).collect();
    assert!(levels.contains("quota.replicas"));
    assert_eq!(run_check("", "", &format!("rules:\n{levels}"))["errors"], json!([]));
}

#[test]
fn custom_rules_require_cel_only_in_build_without_it() {
    let mut workspace = Workspace::new();
    assert!(!workspace.requires_cel());
    workspace.parse_pane(Pane::Settings, "validations: []".into());
    assert_eq!(workspace.requires_cel(), !cfg!(feature = "cel"));
}

#[cfg(feature = "cel")]
#[test]
fn unknown_field_of_a_custom_rule_is_a_warning_in_the_settings_pane() {
    let report = run_check("", "", "validations: [{kinds: [MCPGGateway], expression: has(object.spce)}]");
    let finding = &report["findings"][0];
    assert_eq!(json!([finding["rule"], finding["level"]]), json!(["custom.0", "warn"]));
    assert_eq!(
        finding["location"],
        json!({"pane": "settings", "start": {"line": 1, "column": 61}, "end": {"line": 1, "column": 65}})
    );
}
