use mcpg_policies::rules::route_acceptance::METADATA;

use crate::support::{RuleTest, rule_test};

fn test_route(patch: &str) -> RuleTest {
    rule_test(&METADATA, "MCPGRoute", patch)
}

fn format_tool_match(ids: &[&str]) -> String {
    let tools: Vec<_> = ids.iter().map(|id| format!("{{id: '{id}'}}")).collect();
    format!("match: {{tools: [{}]}}", tools.join(","))
}

fn test_route_with_tool(id: &str) -> RuleTest {
    test_route(&format!("spec: {{{}}}", format_tool_match(&[id])))
}

fn with_gateway(test: RuleTest, spec: &str) -> RuleTest {
    test.with_object(&format!("{{kind: MCPGGateway, metadata: {{name: shared, namespace: platform}}, spec: {spec}}}"))
}

fn with_conflicting_route(test: RuleTest, namespace: &str, tenant: &str) -> RuleTest {
    test.with_object(&format!("{{kind: MCPGRoute, metadata: {{name: conflicting, namespace: {namespace}}}, spec: {{attributes: {{tenant: {tenant}}}}}}}"))
}

fn with_server(test: RuleTest, federate: &str) -> RuleTest {
    let server = "kind: MCPGServer, metadata: {name: notes, namespace: platform}";
    test.with_object(&format!("{{{server}, spec: {{federate: {{gatewayRef: {{name: shared}}, {federate}}}}}}}"))
}

fn test_federated_server(federate: &str) -> RuleTest {
    let patch = format!(
        "{{metadata: {{namespace: platform}}, spec: {{federate: {{gatewayRef: {{name: shared}}, {federate}}}}}}}"
    );
    rule_test(&METADATA, "MCPGServer", &patch)
}

#[test]
fn rejected_route_findings_omit_gateway_details() {
    let tool_match = format_tool_match(&["nothing.here", "status.ping", "payroll.salaries"]);
    test_route(&format!(
        "{{metadata: {{namespace: sandbox}}, spec: {{{tool_match}, attributes: {{tenant: guest}}, auditChain: [a.b]}}}}"
    ))
    .assert_findings(&["deny route.gateway.accepts spec.gatewayRef"]);
}

#[test]
fn route_needs_no_acceptance_or_tenant_in_gateway_namespace() {
    test_route("{metadata: {namespace: platform}, spec: {gatewayRef: {namespace: null}, attributes: null}}")
        .assert_warned("route.tenant.unset");
}

#[test]
fn tenant_rules_run_without_gateway() {
    test_route("spec: {attributes: null}").without_kind("MCPGGateway").assert_findings(&[
        "deny route.tenant.required spec.attributes.tenant",
        "warn route.tenant.unset spec.attributes.tenant",
        "warn route.gateway.exists spec.gatewayRef",
    ]);
}

#[test]
fn tenant_has_no_identity_with_other_attribute_key() {
    let with_org_identity_key = |test: RuleTest| {
        test.with_object("{kind: MCPGTenant, metadata: {name: payments}, spec: {identityAttribute: {key: org}}}")
    };
    with_org_identity_key(test_route("spec: {attributes: {tenant: anything}}")).assert_no_findings();
    with_org_identity_key(test_route("spec: {attributes: {tenant: search}}"))
        .assert_denied("route.tenant.foreignIdentity");
}

#[test]
fn shared_identity_is_not_foreign() {
    test_route("{}")
        .with_object("{kind: MCPGTenant, metadata: {name: search}, spec: {identityAttribute: {value: payments}}}")
        .assert_no_findings();
}

#[test]
fn findings_omit_other_tenant_and_its_route() {
    let lines =
        with_conflicting_route(test_route("spec: {attributes: {tenant: search}}"), "search", "null").finding_lines();
    assert_eq!(lines.len(), 3, "{lines:#?}");
    assert!(lines.iter().all(|line| !line.contains("search") && !line.contains("conflicting")), "{lines:#?}");
}

#[test]
fn tool_is_served_by_server_federation_or_builtin() {
    test_route_with_tool("mcpg.echo").assert_no_findings();
    with_server(test_route_with_tool("notes.read"), "").assert_no_findings();
    with_server(test_route_with_tool("notes.read"), "toolPrefix: n_").assert_denied("route.tools.served");
    with_gateway(test_route_with_tool("any"), "{config: {mcp: {federations: [{name: all}]}}}").assert_no_findings();
}

#[test]
fn dynamic_catalog_serves_any_tool() {
    for spec in [
        "{config: {mcp: {registries: [{url: a}]}}}",
        "{config: {gateway: {control_plane: {url: a}}}}",
        "{config: {plugins: [{id: api, ref: dev.mcpg.backend.openapi}]}}",
        "{pluginSetRef: {name: missing}}",
    ] {
        with_gateway(test_route_with_tool("any"), spec).assert_no_findings();
    }
    let set = "{kind: MCPGPluginSet, metadata: {name: base, namespace: platform}, spec: {entries: [{id: dev.mcpg.backend.openapi}]}}";
    test_route_with_tool("any").with_object(set).assert_no_findings();
    with_gateway(test_route_with_tool("any"), "{config: {mcp: {registries: []}, gateway: {control_plane: []}}}")
        .assert_denied("route.tools.served");
}

#[test]
fn tool_conflict_requires_accepted_route_of_other_owner_and_tenant() {
    with_conflicting_route(test_route("{}"), "search", "search").assert_denied("route.tools.claimed");
    with_conflicting_route(test_route("{}"), "platform", "null").assert_denied("route.tools.claimed");
    with_conflicting_route(test_route("{}"), "search", "payments").assert_no_findings();
    with_conflicting_route(test_route("{}"), "payments", "other").assert_no_findings();
    with_conflicting_route(test_route("{}"), "sandbox", "search").assert_no_findings();
    with_conflicting_route(test_route("{}"), "search", "search")
        .with_settings("sharedTools: [billing.invoices]")
        .assert_no_findings();
    let common_owner = "{kind: MCPGTenant, metadata: {name: payments}, spec: {namespaces: [payments, platform]}}";
    with_conflicting_route(test_route("{}"), "platform", "other").with_object(common_owner).assert_no_findings();
}

#[test]
fn every_route_conflicts_when_gateway_is_missing() {
    with_conflicting_route(test_route("{}"), "sandbox", "search").without_kind("MCPGGateway").assert_findings(&[
        "deny route.tools.claimed spec.match.tools[0].id",
        "warn route.gateway.exists spec.gatewayRef",
    ]);
}

#[test]
fn condition_override_is_denied_for_inline_and_server_conditions() {
    let conditional_config = "{config: {governance: {policy: {tool_access: {rules: [{tool_name: billing.invoices, cel_allow_if: 'false'}]}}}}}";
    with_gateway(test_route("{}"), conditional_config).assert_denied("route.tools.overridesRule");
    with_server(test_route_with_tool("notes.read"), "governance: {allow_if: 'false'}")
        .assert_denied("route.tools.overridesRule");
    with_server(test_route_with_tool("notes.read"), "governance: {required_scopes: []}").assert_no_findings();
}

#[test]
fn condition_override_warns_in_gateway_namespace() {
    test_route(&format!(
        "{{metadata: {{namespace: platform}}, spec: {{{}}}}}",
        format_tool_match(&["payroll.salaries"])
    ))
    .assert_warned("route.tools.overridesRule");
}

#[test]
fn chain_accepts_only_builtin_and_enabled_plugins() {
    test_route("spec: {identityChain: [dev.mcpg.builtin.jwt], auditChain: [com.example.redactor]}")
        .assert_no_findings();
    test_route("spec: {auditChain: [a.b]}")
        .with_object("{kind: MCPGPluginSet, metadata: {name: base, namespace: platform}, spec: {entries: [{id: a.b, enabled: false}]}}")
        .assert_denied("route.chain.inPluginSet");
    test_route("spec: {auditChain: [a.b]}").without_kind("MCPGPluginSet").assert_warned("route.chain.unverified");
    with_gateway(
        test_route("spec: {auditChain: [alias, a.b]}"),
        "{pluginSetRef: null, config: {plugins: [{id: alias, ref: a.b}]}}",
    )
    .assert_no_findings();
}

#[test]
fn rejected_route_is_inherited_only_when_narrowed() {
    let format_foreign_route = |ids: &[&str], tenant| {
        format!(
            "{{metadata: {{namespace: sandbox}}, spec: {{{}, attributes: {{tenant: {tenant}}}}}}}",
            format_tool_match(ids)
        )
    };
    let update = |new_patch: String, old_patch: String| {
        test_route(&new_patch).with_old_object(&old_patch).with_settings("rules: {route.tenant.unset: ignore}")
    };
    update(format_foreign_route(&["b"], "guest"), format_foreign_route(&["a", "b"], "guest"))
        .assert_warned("route.gateway.accepts");
    update(format_foreign_route(&["a"], "guest"), format_foreign_route(&["a"], "null"))
        .assert_warned("route.gateway.accepts");
    update(format_foreign_route(&["a", "c"], "guest"), format_foreign_route(&["a"], "guest"))
        .assert_denied("route.gateway.accepts");
    update(format_foreign_route(&["a"], "other"), format_foreign_route(&["a"], "guest"))
        .assert_denied("route.gateway.accepts");
    update(format_foreign_route(&["a"], "null"), format_foreign_route(&["a"], "guest"))
        .assert_denied("route.gateway.accepts");
}

#[test]
fn violation_is_not_inherited_from_other_gateway() {
    let format_route_on = |gateway| format!("spec: {{gatewayRef: {{name: {gateway}}}, policyChain: ['']}}");
    test_route(&format_route_on("shared"))
        .with_old_object(&format_route_on("other"))
        .assert_denied("route.chain.nonEmptyId");
}

#[test]
fn server_tool_prefix_must_be_unique() {
    test_federated_server("toolPrefix: status.").assert_denied("server.federate.toolPrefix");
    test_federated_server("toolPrefix: billing.eu.").assert_no_findings();
    test_federated_server("toolPrefix: ''").assert_no_findings();
    with_server(test_federated_server("toolPrefix: ''"), "toolPrefix: ''").assert_denied("server.federate.toolPrefix");
    test_federated_server("").as_audit().assert_no_findings();
}

#[test]
fn name_conflict_suppresses_prefix_conflict() {
    test_federated_server("name: billing").assert_warned("server.federate.nameTaken");
    with_server(test_federated_server("name: notes, toolPrefix: other."), "")
        .assert_warned("server.federate.nameTaken");
}

#[test]
fn server_name_collision_is_denied_only_on_create() {
    let name_patch = "metadata: {name: checkout}";
    rule_test(&METADATA, "MCPGServer", name_patch).assert_denied("server.name.collision");
    rule_test(&METADATA, "MCPGServer", "{metadata: {name: checkout}, spec: {port: 81}}")
        .with_old_object(name_patch)
        .assert_no_findings();
}
