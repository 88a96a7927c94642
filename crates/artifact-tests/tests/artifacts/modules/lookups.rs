//! The lookups that modules make, and how they handle the responses.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use mcpg_fixtures::{invalid_example, rule_examples};
use mcpg_test_host::{MockCluster, WasmPolicy, parse_finding_lines};
use serde_json::json;

use super::support::summarize_findings;

const MCPG_API_VERSION: &str = "mcpg.dev/v1alpha1";

#[test]
fn lookup_fails_closed_on_connection_error_or_invalid_list() -> Result<()> {
    let case = invalid_example("quota.replicas");
    let invalid_lists = ["", "null", "{}", "<html>", r#"{"items":[{"a":"#, r#"{"items":[{"spec" "payments"}]}"#];
    let clusters = invalid_lists.map(|bytes| case.to_cluster().with_response("MCPGTenant", Ok(bytes.into())));
    for cluster in clusters.into_iter().chain([case.to_cluster().with_connection_error(MCPG_API_VERSION, "MCPGTenant")])
    {
        assert_eq!(summarize_findings(&case.evaluate_in("quota-caps", &cluster)?), ["deny lookup.failed"]);
    }
    Ok(())
}

#[test]
fn lookup_error_names_missing_context_aware_resource() -> Result<()> {
    let case = invalid_example("quota.replicas");
    let mut policy = WasmPolicy::load("quota-caps")?;
    policy.metadata = json!({}).into();
    let response = policy.validate(&case.to_request(), &case.settings, &case.to_cluster())?;
    assert_eq!(summarize_findings(&response), ["deny lookup.failed"]);
    let line = parse_finding_lines(&response).remove(0).text;
    assert!(line.contains("not been granted access to Kubernetes mcpg.dev/v1alpha1/MCPGTenant"), "{line}");
    Ok(())
}

#[test]
fn lookup_is_empty_without_crd() -> Result<()> {
    let case = invalid_example("quota.replicas");
    for cluster in [case.to_cluster(), MockCluster::default()] {
        let response = case.evaluate_in("quota-caps", &cluster.without_crd(MCPG_API_VERSION, "MCPGTenant"))?;
        assert!(summarize_findings(&response).is_empty(), "{response:?}");
    }
    Ok(())
}

#[test]
fn lookup_ignores_key_in_annotations_and_nested_objects() -> Result<()> {
    let mut case = invalid_example("quota.replicas");
    let embedded_tenant = json!({"apiVersion": MCPG_API_VERSION, "kind": "MCPGTenant", "metadata": {"name": "decoy"}, "spec": {"namespaces": ["payments"], "quotas": {"maxGateways": 0}}});
    case.other_objects.push(json!({
        "apiVersion": MCPG_API_VERSION, "kind": "MCPGTenant",
        "metadata": {"name": "payments-2", "annotations": {"payments": format!("\"}}]}},{embedded_tenant}\\")}},
        "spec": {"namespaces": ["other"], "quotas": {"maxGateways": 0, "nested": [embedded_tenant]}},
    }));
    assert_eq!(summarize_findings(&case.evaluate("quota-caps")?), ["deny quota.replicas"]);
    Ok(())
}

#[test]
fn lookup_finds_escaped_keys_among_many() -> Result<()> {
    let mut case = invalid_example("route.tools.claimed");
    let tools: Vec<_> = (0..200).map(|number| json!({"id": format!("billing.é\"/{number}")})).collect();
    let conflicting_route = case.other_objects.last_mut().expect("the example has a conflicting route");
    conflicting_route["spec"]["match"]["tools"] = json!([tools[0], tools[199]]);
    case.object["spec"]["match"]["tools"] = tools.into();
    let lines = parse_finding_lines(&case.evaluate("route-acceptance")?);
    assert_eq!(lines.iter().filter(|line| line.rule_id() == Some("route.tools.claimed")).count(), 2);
    Ok(())
}

/// Each distinct request starts a permanent watch in the host.
#[test]
fn module_lists_each_kind_once_with_fixed_field_masks() -> Result<()> {
    let mut requests_by_key = HashMap::new();
    for example in rule_examples() {
        for module in [example.module, "mcpg-all"] {
            let cluster = example.invalid.to_cluster();
            example.invalid.evaluate_in(module, &cluster)?;
            let requests = cluster.take_requests();
            for request in &requests {
                assert_eq!(
                    requests.iter().filter(|other| other.kind == request.kind).count(),
                    1,
                    "{module}: {requests:?}"
                );
                let key = (module, &example.invalid.object["kind"], request.kind.clone());
                assert_eq!(requests_by_key.entry(key).or_insert(request.clone()), request);
            }
        }
    }
    let bundle_requests = requests_by_key.iter().filter(|((module, ..), _)| *module == "mcpg-all");
    let watches: HashSet<_> = bundle_requests.map(|(_, request)| (&request.kind, &request.field_masks)).collect();
    assert!((9..=20).contains(&watches.len()), "{watches:#?}");
    Ok(())
}
