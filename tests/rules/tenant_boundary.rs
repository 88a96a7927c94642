use mcpg_policies::rules::tenant_boundary::METADATA;

use crate::support::{RuleTest, rule_test};

fn test_tenant(spec: &str) -> RuleTest {
    rule_test(&METADATA, "MCPGTenant", &format!("spec: {spec}"))
}

#[test]
fn stored_tenant_does_not_conflict_with_itself() {
    test_tenant("{}").as_audit().assert_no_findings();
}

#[test]
fn blank_namespace_is_reported_by_one_rule() {
    test_tenant("{namespaces: [' ', null]}").assert_denied("tenant.namespaces.nonEmptyEntry");
}

#[test]
fn namespace_overlap_is_inherited_only_for_same_namespace() {
    let update_with_overlap = |spec| {
        test_tenant(spec)
            .with_object("{kind: MCPGTenant, metadata: {name: search}, spec: {namespaces: [search, docs]}}")
            .with_old_object("spec: {namespaces: [payments, search]}")
    };
    update_with_overlap("{namespaces: [search, new]}").assert_warned("tenant.namespaces.exclusive");
    update_with_overlap("{namespaces: [docs]}").assert_denied("tenant.namespaces.exclusive");
}

#[test]
fn update_is_admitted_when_old_tenant_is_malformed() {
    test_tenant("{namespaces: [payments]}").with_old_object("spec: {namespaces: [payments, 7]}").assert_no_findings();
}

#[test]
fn wildcard_warns_unless_it_is_whole_name() {
    test_tenant("{allowedPlugins: [{name: '*'}, {name: 'com.*'}, {registryPrefix: 'ghcr.io/*/'}]}").assert_findings(&[
        "warn tenant.allowedPlugins.pattern spec.allowedPlugins[1].name",
        "warn tenant.allowedPlugins.pattern spec.allowedPlugins[2].registryPrefix",
    ]);
}

#[test]
fn quota_is_valid_at_zero() {
    test_tenant("{quotas: {maxGateways: 0, maxPluginSets: -1}}")
        .assert_findings(&["deny tenant.quotas.nonNegative spec.quotas.maxPluginSets"]);
}

#[test]
fn identities_conflict_only_with_equal_key_and_value() {
    test_tenant("{identityAttribute: {key: org, value: search}}").assert_no_findings();
    test_tenant("{identityAttribute: null}").assert_no_findings();
}
