use mcpg_policies::rules::quota_caps::METADATA;

use crate::support::{RuleTest, rule_test};

fn test_gateway(patch: &str) -> RuleTest {
    rule_test(&METADATA, "MCPGGateway", patch)
}

fn with_gateways(test: RuleTest, namespace: &str, names: &[&str]) -> RuleTest {
    let format_gateway = |name| format!("{{kind: MCPGGateway, metadata: {{name: {name}, namespace: {namespace}}}}}");
    names.iter().fold(test, |test, name| test.with_object(&format_gateway(name)))
}

#[test]
fn replica_finding_has_path_of_field_that_sets_maximum() {
    test_gateway("spec: {autoscaling: {enabled: true, maxReplicas: 4}}")
        .assert_findings(&["deny quota.replicas spec.autoscaling.maxReplicas"]);
    test_gateway("spec: {autoscaling: {enabled: true, minReplicas: 4, maxReplicas: 2}}")
        .assert_findings(&["deny quota.replicas spec.autoscaling.minReplicas"]);
    test_gateway("spec: {replicas: 4, autoscaling: {enabled: true}}")
        .assert_findings(&["deny quota.replicas spec.replicas"]);
}

#[test]
fn autoscaling_overrides_replicas_only_when_enabled() {
    test_gateway("spec: {autoscaling: {maxReplicas: 9}}").assert_no_findings();
    test_gateway("spec: {replicas: 9, autoscaling: {enabled: true, maxReplicas: 3}}").assert_no_findings();
}

#[test]
fn zero_limit_denies_default_replica() {
    test_gateway("{}")
        .with_object("{kind: MCPGTenant, metadata: {name: payments}, spec: {quotas: {maxReplicasPerGateway: 0}}}")
        .assert_denied("quota.replicas");
}

#[test]
fn replicas_are_unlimited_without_owner_or_quota() {
    test_gateway("{metadata: {namespace: sandbox}, spec: {replicas: 99}}").assert_no_findings();
    let gateway_without_quota = test_gateway("{metadata: {namespace: search}, spec: {replicas: 99}}");
    gateway_without_quota.assert_no_findings();
    assert_eq!(gateway_without_quota.lookup_kinds(), ["MCPGTenant", "MCPGGateway"]);
}

#[test]
fn lowest_limit_applies_with_several_owners() {
    test_gateway("spec: {replicas: 3}")
        .with_object("{kind: MCPGTenant, metadata: {name: second}, spec: {quotas: {maxReplicasPerGateway: 2}}}")
        .assert_denied("quota.replicas");
}

#[test]
fn replica_excess_is_inherited_unless_increased() {
    let update_from_six_replicas = |patch| test_gateway(patch).with_old_object("spec: {replicas: 6}");
    update_from_six_replicas("spec: {replicas: 5}").assert_warned("quota.replicas");
    update_from_six_replicas("spec: {autoscaling: {enabled: true, maxReplicas: 6}}").assert_warned("quota.replicas");
    update_from_six_replicas("spec: {replicas: 7}").assert_denied("quota.replicas");
}

#[test]
fn count_excludes_subject_and_other_namespaces() {
    with_gateways(test_gateway("{}"), "payments", &["a", "b"]).assert_denied("quota.gateways");
    with_gateways(test_gateway("{}"), "payments", &["a"]).as_audit().assert_no_findings();
    with_gateways(test_gateway("{}"), "search", &["a", "b"]).assert_no_findings();
}

#[test]
fn count_quota_is_skipped_on_update() {
    with_gateways(test_gateway("spec: {replicas: 2}"), "payments", &["a", "b"])
        .with_old_object("{}")
        .assert_no_findings();
}

#[test]
fn count_finding_states_total_and_excess_at_admission_and_in_audit() {
    for (limit, others, expected_excess) in [
        (2, &["a", "b"][..], "any 1 of the 3"),
        (4, &["a", "b", "c", "d", "e"], "any 2 of the 6"),
        (0, &[], "it"),
        (0, &["a", "b"], "all 3"),
    ] {
        let tenant =
            format!("{{kind: MCPGTenant, metadata: {{name: payments}}, spec: {{quotas: {{maxGateways: {limit}}}}}}}");
        let count = others.len() + 1;
        let expected = format!(
            "[quota.gateways] metadata.name: this namespace's limit on gateways is {limit}, and with this one it has \
             {count}. Remove {expected_excess}, or ask the platform team to raise maxGateways to {count}."
        );
        let test = with_gateways(test_gateway("{}"), "payments", others).with_object(&tenant);
        assert_eq!(test.finding_lines(), [expected.as_str()]);
        assert_eq!(test.as_audit().finding_lines(), [expected]);
    }
}
