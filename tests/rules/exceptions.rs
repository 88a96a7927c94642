//! Which denials an exception waives, and what a denial says of an exception that it misses.

use mcpg_policies::AdmissionResponse;
use mcpg_policies::rules::{quota_caps, revocation_format};

use crate::support::{RuleTest, rule_test};

/// The fingerprint of every violation of `quota.replicas`.
const REPLICAS_FINGERPRINT: &str = "d89f35f1cb5616db";

fn test_gateway_over_quota() -> RuleTest {
    test_gateway_with_replicas(5)
}

fn test_gateway_with_replicas(replica_count: u32) -> RuleTest {
    rule_test(&quota_caps::METADATA, "MCPGGateway", &format!("spec: {{replicas: {replica_count}}}"))
}

/// Returns settings with an exception for `quota.replicas` that has each of `field_lists`.
fn build_settings(field_lists: &[&str]) -> String {
    let to_exception = |fields| format!("- {{rule: quota.replicas, reason: launch, {fields}}}\n");
    format!("exceptions:\n{}", field_lists.iter().map(to_exception).collect::<String>())
}

/// Returns the fields of an exception for the gateway that is bound to `max` replicas.
fn build_bound_fields(max: u32) -> String {
    format!("namespace: payments, name: checkout, violation: {{fingerprint: '{REPLICAS_FINGERPRINT}', max: {max}}}")
}

/// Returns the help that the denial of five replicas has in addition to the rule's own.
#[track_caller]
fn get_exception_hint(field_lists: &[&str]) -> String {
    let result = test_gateway_over_quota().with_settings(&build_settings(field_lists)).evaluate();
    let [denial] = &result.findings[..] else { panic!("{result:?}") };
    assert!(denial.is_denial(), "{denial}");
    denial.help.strip_prefix(&test_gateway_over_quota().evaluate().findings[0].help).unwrap().trim_start().into()
}

#[test]
fn waived_denial_is_warning_with_reason() {
    let waived = test_gateway_over_quota()
        .with_settings("exceptions: [{rule: quota.replicas, namespace: payments, reason: \"launch\\nweek\"}]");
    let response = AdmissionResponse::from(&waived.evaluate());
    assert!(response.warnings[0].ends_with(r"Waived: launch\nweek."), "{response:?}");
    assert_eq!(response.audit_annotations, [("waived".into(), response.warnings[0].clone())]);
}

#[test]
fn exception_applies_only_to_matching_object_before_expiry() {
    let with_exception = |fields| test_gateway_over_quota().with_settings(&build_settings(&[fields]));
    with_exception("namespace: payments, name: checkout, until: '2027-02-01T00:00:01Z'")
        .assert_warned("quota.replicas");
    for mismatched_fields in [
        "namespace: search",
        "name: checkout",
        "namespace: payments, kind: MCPGRoute",
        "namespace: payments, name: other",
        "namespace: payments, until: '2027-02-01T01:00:00+01:00'",
    ] {
        with_exception(mismatched_fields).assert_denied("quota.replicas");
    }
}

#[test]
fn exception_applies_to_cluster_scoped_object_without_namespace() {
    rule_test(&revocation_format::METADATA, "MCPGRevocationList", "{metadata: {namespace: stray}, spec: {version: 2}}")
        .with_settings("exceptions: [{rule: revocationList.version, reason: trial}]")
        .assert_warned("revocationList.version");
}

#[test]
fn first_matching_exception_gives_reason() {
    let settings = "exceptions:
- {rule: quota.replicas, namespace: payments, reason: expired, until: '2020-01-01T00:00:00Z'}
- {rule: quota.replicas, namespace: payments, reason: first}
- {rule: quota.replicas, namespace: payments, name: checkout, reason: second}";
    assert!(test_gateway_over_quota().with_settings(settings).finding_lines()[0].ends_with("Waived: first."));
}

#[test]
fn bound_exception_covers_same_or_narrower_violation() {
    let settings = build_settings(&[&build_bound_fields(6)]);
    test_gateway_with_replicas(4).with_settings(&settings).assert_warned("quota.replicas");
    test_gateway_with_replicas(6).with_settings(&settings).assert_warned("quota.replicas");
    test_gateway_with_replicas(7).with_settings(&settings).assert_denied("quota.replicas");
}

#[test]
fn update_cannot_widen_violation_of_bound_exception() {
    let settings = build_settings(&[&build_bound_fields(6)]);
    let update = test_gateway_with_replicas(600).with_old_object("spec: {replicas: 6}");
    update.with_settings(&settings).assert_denied("quota.replicas");
}

#[test]
fn denial_mentions_expired_exception() {
    let hint = get_exception_hint(&["namespace: payments, until: '2020-01-01T00:00:00Z'"]);
    assert_eq!(hint, "Its exception expired at 2020-01-01T00:00:00Z.");
}

#[test]
fn denial_mentions_bound_of_exception() {
    assert_eq!(get_exception_hint(&[&build_bound_fields(4)]), "Its exception covers at most 4.");
    let other_violation = build_bound_fields(9).replace(REPLICAS_FINGERPRINT, "000000000000000a");
    assert!(get_exception_hint(&[&other_violation]).contains("only a different or narrower violation"));
}

#[test]
fn denial_mentions_exception_with_wrong_namespace_without_naming_it() {
    assert_eq!(
        get_exception_hint(&["namespace: payments, name: other", "namespace: search, name: checkout"]),
        "The exception at exceptions[1] does not match: it is for another namespace."
    );
    for similar_namespace in ["namespace: payment", "namespace: payments-staging"] {
        assert!(
            get_exception_hint(&[similar_namespace]).contains("it is for another namespace"),
            "{similar_namespace}"
        );
    }
    assert!(get_exception_hint(&["name: checkout"]).contains("it has no namespace"));
}

#[test]
fn denial_omits_exception_that_is_meant_for_other_objects() {
    let bound_elsewhere = build_bound_fields(9).replace("payments", "search");
    let expired_elsewhere = "namespace: search, name: checkout, until: '2020-01-01T00:00:00Z'";
    assert_eq!(
        get_exception_hint(&[
            "namespace: search",
            "namespace: search, name: other",
            &bound_elsewhere,
            expired_elsewhere
        ]),
        ""
    );
}
