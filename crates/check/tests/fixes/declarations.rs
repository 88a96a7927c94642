//! Which fixes are offered, depending on how a file declares the field.

use mcpg_policies::{Applicability, Settings};

use crate::support::{Cluster, TENANT, build_gateway};

/// Asserts that `text` has a finding of `rule_id` for which the rule proposes a fix, and that none is offered.
#[track_caller]
fn assert_no_fix(text: &str, rule_id: &str) {
    let mut findings = Cluster::with_tenant().list_findings(text);
    findings.retain(|located| located.finding.rule == rule_id && located.finding.fix.is_some());
    assert!(!findings.is_empty() && findings.iter().all(|located| located.fix.is_none()), "{findings:#?}");
}

#[track_caller]
fn assert_fixed(fields: &str, expected_fields: &str) {
    assert_eq!(Cluster::with_tenant().fix_text(&build_gateway(fields)), build_gateway(expected_fields));
}

#[test]
fn shared_value_has_no_fix() {
    assert_no_fix(&build_gateway("service: {port: &n 8}\nreplicas: *n"), "quota.replicas");
    assert_no_fix(&build_gateway("replicas: &n 8\nservice: {port: *n}"), "quota.replicas");
    let probes = "probes:\n  liveness: &probe {successThreshold: 2}\n  readiness: {<<: *probe}";
    assert_no_fix(&build_gateway(probes), "gateway.probes");
    let probes = "probes:\n  readiness: &probe {successThreshold: 2}\n  liveness: {<<: *probe}";
    assert_no_fix(&build_gateway(probes), "gateway.probes");
}

#[test]
fn anchored_value_is_fixed_when_no_alias_uses_it() {
    assert_fixed("replicas: &n 8", "replicas: &n 3");
}

#[test]
fn variable_has_no_fix() {
    assert_no_fix(&build_gateway("replicas: ${eight}"), "quota.replicas");
    assert_no_fix(&build_gateway("replicas: ${absent:=8}"), "quota.replicas");
}

#[test]
fn literal_is_fixed_when_other_field_has_variable() {
    assert_fixed("replicas: 8\nservice:\n  port: ${eight}", "replicas: 3\nservice:\n  port: ${eight}");
}

#[test]
fn encrypted_file_has_no_fix() {
    let secret =
        "---\n{apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {a: 'ENC[AES256_GCM,data:YQ==]'}}";
    assert_no_fix(&(build_gateway("replicas: 8") + secret), "quota.replicas");
}

#[test]
fn fix_is_dropped_when_it_adds_denial() {
    assert_no_fix(&build_gateway("replicas: '8'"), "object.malformed");
    assert_no_fix(&build_gateway("replicsa: 8"), "schema.unknownField");
    let tenant = TENANT.replace("quotas", "allowedPlugins: [{registryPrefix: 'a*b'}], quotas");
    assert_no_fix(&tenant, "tenant.allowedPlugins.pattern");
}

#[test]
fn rename_has_no_fix_when_key_exists() {
    assert_no_fix(&build_gateway("replicas: 1\nreplicsa: 2"), "schema.unknownField");
}

#[test]
fn quotes_keep_source_text_of_scalar() {
    assert_fixed("podLabels: {a: 1.10, b: on, c: 010}", r#"podLabels: {a: "1.10", b: "on", c: "010"}"#);
}

#[test]
fn quotes_are_removed_only_from_canonical_json() {
    assert_fixed("replicas: '2'", "replicas: 2");
    for text in ["'02'", "two", "'2 '", "'2.5'"] {
        assert_no_fix(&build_gateway(&format!("replicas: {text}")), "object.malformed");
    }
}

#[test]
fn references_are_escaped_in_block_scalar() {
    let fields = "podAnnotations:\n  a: |\n    ${env.A} $${env.B}\n    ${eight} ${env.C}";
    assert_fixed(fields, "podAnnotations:\n  a: |\n    $${env.A} $${env.B}\n    ${eight} $${env.C}");
}

#[test]
fn removal_is_unsafe_when_it_deletes_comment() {
    let cluster = Cluster::new(Settings::default(), "");
    let tenant =
        "apiVersion: mcpg.dev/v1alpha1\nkind: MCPGTenant\nmetadata: {name: a}\nspec:\n  namespaces:\n  - a\n  - a";
    for (comment, expected) in [("", Applicability::Safe), (" # why", Applicability::Unsafe)] {
        let findings = cluster.list_findings(&format!("{tenant}{comment}\n"));
        assert_eq!(findings[0].fix.as_ref().map(|fix| fix.applicability), Some(expected));
    }
}

#[test]
fn fix_omits_rest_of_confidential_value() {
    let text = "
apiVersion: mcpg.dev/v1alpha1
kind: MCPGCluster
metadata: {name: state, annotations: {pin: 734911}}
spec: {backend: redis, config: {url: 'redis://robot:734911@redis', key: '734911${env.KEY}'}}";
    let cluster = Cluster::with_tenant();
    assert_eq!(cluster.list_fixes(text).len(), 3);
    let json = cluster.with_report(text, |report| serde_json::to_string(report).expect("the report is JSON"));
    assert!(!json.contains("734911"), "{json}");
}

#[test]
fn typed_list_item_is_fixed() {
    let item = "{metadata: {name: a, namespace: payments}, spec: {image: {tag: a}, config: {}, replicas: 8}}";
    let text = format!("apiVersion: mcpg.dev/v1alpha1\nkind: MCPGGatewayList\nitems:\n- {item}\n");
    assert_eq!(Cluster::with_tenant().fix_text(&text), text.replace('8', "3"));
}
