//! The behavior that all rules share: findings, failing closed, UPDATEs, levels and exceptions.

use mcpg_policies::engine::builtin;
use mcpg_policies::rules::{gateway_spec, mcpg_all, quota_caps, revocation_format};
use mcpg_policies::value::{FieldPath, MAX_TYPE_MISMATCHES};
use mcpg_policies::{AdmissionResponse, DowngradeReason, Finding, Level, MAX_FINDINGS, MAX_OBJECT_DEPTH, Rule};

use crate::support::{RuleTest, rule_test};

fn test_gateway(patch: &str) -> RuleTest {
    rule_test(&quota_caps::METADATA, "MCPGGateway", patch)
}

fn test_gateway_over_quota() -> RuleTest {
    test_gateway("spec: {replicas: 5}")
}

fn test_revocation_list_with_entries(entry_count: usize, entry: &str) -> RuleTest {
    rule_test(
        &revocation_format::METADATA,
        "MCPGRevocationList",
        &format!("spec: {{revocations: [{}]}}", vec![entry; entry_count].join(",")),
    )
}

#[test]
fn finding_displays_as_one_line_with_help() {
    assert_eq!(
        test_gateway_over_quota().finding_lines(),
        ["[quota.replicas] spec.replicas: this gateway can scale to 5, but its tenant's replica limit is 3. \
          Lower it to 3, or ask the platform team to raise maxReplicasPerGateway."]
    );
}

#[test]
fn findings_are_sorted_by_level_then_path() {
    rule_test(&mcpg_all::METADATA, "MCPGGateway", "spec: {service: {port: 0}, replicas: 5, image: {tag: ''}}")
        .assert_findings(&[
            "deny gateway.image.tag spec.image.tag",
            "deny quota.replicas spec.replicas",
            "deny gateway.service spec.service.port",
            "warn gateway.replicas.cluster spec.replicas",
        ]);
}

#[test]
fn response_lists_twenty_denials_and_counts_remainder() {
    for (entry_count, expected_last_line) in
        [(20, "[revocationList.sha256] spec.revocations[19]"), (21, "and 1 more"), (5000, "and 4980 more")]
    {
        let message =
            AdmissionResponse::from(&test_revocation_list_with_entries(entry_count, "{reason: leak}").evaluate())
                .message
                .unwrap();
        assert_eq!(message.lines().count(), entry_count.min(21));
        assert!(message.lines().last().unwrap().starts_with(expected_last_line), "{message}");
    }
}

#[test]
fn findings_are_counted_beyond_limit() {
    for (entry_count, expected_omitted_count) in [(MAX_FINDINGS, 0), (MAX_FINDINGS + 1, 1)] {
        let result = test_revocation_list_with_entries(entry_count, "{reason: leak}").evaluate();
        assert_eq!((result.findings.len(), result.omitted_denial_count), (MAX_FINDINGS, expected_omitted_count));
    }
}

#[test]
fn type_mismatch_reports_only_malformed() {
    let test = rule_test(&gateway_spec::METADATA, "MCPGGateway", "spec: {image: {tag: 1.5}, replicas: '2'}");
    assert_eq!(
        test.finding_lines(),
        [
            "[object.malformed] spec.image.tag: must be a string, but is a decimal number. Put the value in quotes.",
            "[object.malformed] spec.replicas: must be an integer, but is a string. Correct the value, and write \
             it without quotes.",
        ]
    );
}

#[test]
fn type_mismatches_are_omitted_beyond_limit() {
    let count_findings = |entry_count| test_revocation_list_with_entries(entry_count, "7").evaluate().findings.len();
    assert_eq!(
        [
            count_findings(MAX_TYPE_MISMATCHES - 1),
            count_findings(MAX_TYPE_MISMATCHES),
            count_findings(MAX_TYPE_MISMATCHES + 1)
        ],
        [99, 100, 100]
    );
}

#[test]
fn object_is_malformed_with_invalid_spec_or_namespace() {
    test_gateway("spec: null").assert_findings(&["deny object.malformed spec"]);
    test_gateway("spec: []").assert_findings(&["deny object.malformed spec"]);
    test_gateway("metadata: {namespace: 7}").assert_findings(&["deny object.malformed metadata.namespace"]);
}

#[test]
fn object_is_malformed_beyond_depth_limit() {
    // The root, `spec` and `config` account for three levels of `depth`.
    let gateway_with_depth = |depth: usize| {
        test_gateway(&format!("spec: {{config: {{a: {}{}}}}}", "[".repeat(depth - 3), "]".repeat(depth - 3)))
    };
    gateway_with_depth(MAX_OBJECT_DEPTH).assert_no_findings();
    gateway_with_depth(MAX_OBJECT_DEPTH + 1).assert_findings(&["deny object.malformed spec.config.a[0]"]);
}

#[test]
fn malformed_object_is_denied_despite_baseline_and_levels() {
    let malformed_patch = "spec: {replicas: many, image: {tag: next}}";
    test_gateway(malformed_patch)
        .with_old_object("spec: {replicas: many}")
        .with_settings("rules: {'*': warn}")
        .assert_denied("object.malformed");
}

#[test]
fn update_is_evaluated_when_old_object_is_malformed() {
    test_gateway("spec: {replicas: 2}").with_old_object("spec: {replicas: many}").assert_no_findings();
    test_gateway_over_quota().with_old_object("spec: {replicas: many}").assert_denied("quota.replicas");
}

#[test]
fn lookup_failure_has_level_of_dependent_rules() {
    let with_tenant_lookup_error = || test_gateway("{}").with_lookup_error("MCPGTenant");
    assert_eq!(
        with_tenant_lookup_error().finding_lines(),
        [
            "[lookup.failed] spec: MCPGTenant objects could not be listed, so this object was not fully checked (no route \
          to host). Try again. If it persists, ask the platform team to check that the policy's contextAwareResources \
          include mcpg.dev/v1alpha1 MCPGTenant, and that the policy server may list it."
        ]
    );
    with_tenant_lookup_error().with_settings("rules: {'*': warn}").assert_warned("lookup.failed");
    with_tenant_lookup_error().with_settings("rules: {'*': ignore}").assert_no_findings();
    with_tenant_lookup_error()
        .with_settings("exceptions: [{rule: quota.replicas, namespace: payments, reason: launch}]")
        .assert_denied("lookup.failed");
}

#[test]
fn malformed_tenant_affects_only_its_namespaces() {
    let malformed_tenant = |name| format!("{{kind: MCPGTenant, metadata: {{name: {name}}}, spec: {{quotas: 7}}}}");
    test_gateway("{}").with_object(&malformed_tenant("search")).assert_no_findings();
    test_gateway("{}").with_object(&malformed_tenant("payments")).assert_denied("lookup.failed");
    test_gateway("{}")
        .with_object("{kind: MCPGTenant, metadata: {name: payments}, spec: {namespaces: payments}}")
        .assert_denied("lookup.failed");
}

#[test]
fn unknown_version_is_denied_on_create_and_update() {
    let v2_patch = "{apiVersion: mcpg.dev/v2, spec: {replicas: 9}}";
    test_gateway(v2_patch).assert_findings(&["deny object.unknownVersion apiVersion"]);
    test_gateway(v2_patch).with_old_object("apiVersion: mcpg.dev/v2").assert_denied("object.unknownVersion");
    test_gateway(v2_patch).with_settings("rules: {object.unknownVersion: warn}").assert_warned("object.unknownVersion");
    test_gateway("{apiVersion: other.example/v1alpha1, spec: {replicas: 9}}").assert_no_findings();
}

#[test]
fn update_is_admitted_without_lookup_when_spec_is_unchanged() {
    let update = test_gateway("{metadata: {finalizers: [a]}, spec: {replicas: 5}, status: {ready: true}}")
        .with_old_object("spec: {replicas: 5}");
    update.assert_no_findings();
    assert!(update.lookup_kinds().is_empty());
}

#[test]
fn terminating_object_is_evaluated() {
    test_gateway("{metadata: {deletionTimestamp: '2027-01-01T00:00:00Z'}, spec: {replicas: 5}}")
        .with_old_object("{}")
        .assert_denied("quota.replicas");
}

#[test]
fn inherited_denial_is_warning_with_audit_annotation() {
    let response =
        AdmissionResponse::from(&test_gateway_over_quota().with_old_object("spec: {replicas: 6}").evaluate());
    assert!(response.accepted);
    assert!(response.warnings[0].ends_with("Admitted only because the stored object already has this violation."));
    assert_eq!(response.audit_annotations, [("inherited".into(), response.warnings[0].clone())]);
}

#[test]
fn baseline_does_not_cover_different_violation() {
    rule_test(&gateway_spec::METADATA, "MCPGGateway", "spec: {replicas: 0, service: {port: 0}}")
        .with_old_object("spec: {replicas: 0}")
        .assert_findings(&["deny gateway.service spec.service.port", "warn gateway.replicas.min spec.replicas"]);
}

#[test]
fn warn_only_finding_is_not_raised_or_inherited() {
    let gateway_with_tag_denied = |patch| {
        rule_test(&gateway_spec::METADATA, "MCPGGateway", patch).with_settings("rules: {gateway.image.tag: deny}")
    };
    gateway_with_tag_denied("spec: {image: {tag: null}}").assert_warned("gateway.image.tag");
    gateway_with_tag_denied("spec: {image: {tag: ''}}")
        .with_old_object("spec: {image: {tag: null}}")
        .assert_denied("gateway.image.tag");
}

#[test]
fn rule_id_overrides_wildcard_level() {
    test_gateway_over_quota().with_settings("rules: {'*': warn}").assert_warned("quota.replicas");
    test_gateway_over_quota()
        .with_settings("rules: {'*': ignore, quota.replicas: deny}")
        .assert_denied("quota.replicas");
}

/// Returns a test of an UPDATE whose old and new object are both the gateway with `patch` applied.
fn test_unchanged_gateway(patch: &str) -> RuleTest {
    test_gateway(patch).with_old_object(patch)
}

/// Asserts that `evaluate_all_checks` returns exactly one finding, with the given fields.
#[track_caller]
fn assert_all_checks_report(test: &RuleTest, rule_id: &str, level: Level, downgrade_reason: Option<DowngradeReason>) {
    let findings = test.evaluate_all_checks().findings;
    let actual: Vec<_> =
        findings.into_iter().map(|finding| (finding.rule, finding.level, finding.downgrade_reason)).collect();
    assert_eq!(actual, [(rule_id.to_owned(), level, downgrade_reason)]);
}

#[test]
fn evaluate_all_checks_inherits_violation_of_unchanged_update() {
    let test = test_unchanged_gateway("spec: {replicas: 5}");
    test.assert_no_findings();
    assert_all_checks_report(&test, "quota.replicas", Level::Warn, Some(DowngradeReason::Inherited));
}

#[test]
fn evaluate_all_checks_inherits_non_inheritable_violation_of_unchanged_update() {
    let test = test_unchanged_gateway("apiVersion: mcpg.dev/v2");
    assert_all_checks_report(&test, "object.unknownVersion", Level::Warn, Some(DowngradeReason::Inherited));
}

#[test]
fn evaluate_all_checks_denies_unchanged_malformed_object() {
    for patch in ["spec: {replicas: many}", "spec: null"] {
        assert_all_checks_report(&test_unchanged_gateway(patch), "object.malformed", Level::Deny, None);
    }
}

#[test]
fn evaluate_all_checks_denies_unchanged_update_when_lookup_fails() {
    let test = test_unchanged_gateway("{}").with_lookup_error("MCPGTenant");
    assert_all_checks_report(&test, "lookup.failed", Level::Deny, None);
}

#[test]
fn evaluate_all_checks_denies_new_or_wider_violation() {
    for test in [test_gateway_over_quota(), test_gateway_over_quota().with_old_object("spec: {replicas: 4}")] {
        assert_all_checks_report(&test, "quota.replicas", Level::Deny, None);
    }
}

/// Applies `settings` to a finding of `rule` on the gateway `payments/checkout`. Returns the resulting level and
/// downgrade reason, and asserts that its text stays.
#[track_caller]
fn apply_settings(rule: Rule, settings: &str, is_in_baseline: bool) -> Option<(Level, Option<DowngradeReason>)> {
    let original = Finding::new(rule, FieldPath::from_dotted("spec.extra"), "is unknown", "Remove it.");
    let finding = test_gateway("{}").with_settings(settings).apply_settings(rule, original.clone(), is_in_baseline)?;
    assert_eq!((&finding.rule, &finding.path, &finding.message), (&original.rule, &original.path, &original.message));
    assert!(finding.help.starts_with(&original.help), "{finding}");
    Some((finding.level, finding.downgrade_reason))
}

#[test]
fn apply_settings_keeps_default_level_with_empty_settings() {
    assert_eq!(apply_settings(builtin::UNKNOWN_FIELD, "{}", false), Some((Level::Deny, None)));
}

#[test]
fn apply_settings_lowers_or_raises_level_with_override() {
    let settings = "rules: {schema.unknownField: warn, apply.order: deny}";
    assert_eq!(apply_settings(builtin::UNKNOWN_FIELD, settings, false), Some((Level::Warn, None)));
    assert_eq!(apply_settings(builtin::APPLY_ORDER, settings, false), Some((Level::Deny, None)));
}

#[test]
fn apply_settings_returns_none_for_ignored_rule() {
    assert_eq!(apply_settings(builtin::UNKNOWN_FIELD, "rules: {schema.unknownField: ignore}", false), None);
}

#[test]
fn apply_settings_waives_denial_only_with_matching_exception() {
    let apply_exception = |fields, is_in_baseline| {
        let settings = format!("exceptions: [{{rule: schema.unknownField, reason: launch, {fields}}}]");
        apply_settings(builtin::UNKNOWN_FIELD, &settings, is_in_baseline)
    };
    let waived = Some((Level::Warn, Some(DowngradeReason::Waived { reason: "launch".into(), until: None })));
    assert_eq!(apply_exception("namespace: payments", false), waived);
    assert_eq!(apply_exception("namespace: payments", true), waived);
    for mismatched_fields in ["namespace: search", "namespace: payments, until: '2027-01-01T00:00:00Z'"] {
        assert_eq!(apply_exception(mismatched_fields, false), Some((Level::Deny, None)));
    }
}

#[test]
fn apply_settings_inherits_denial_but_not_warning_in_baseline() {
    let inherited = Some((Level::Warn, Some(DowngradeReason::Inherited)));
    assert_eq!(apply_settings(builtin::UNKNOWN_FIELD, "{}", true), inherited);
    assert_eq!(apply_settings(builtin::APPLY_ORDER, "{}", true), Some((Level::Warn, None)));
}

#[test]
fn apply_settings_denies_non_inheritable_rule_in_baseline() {
    assert_eq!(apply_settings(builtin::UNKNOWN_VERSION, "{}", true), Some((Level::Deny, None)));
}
