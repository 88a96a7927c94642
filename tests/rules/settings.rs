//! Validation of the settings against the registry.

use mcpg_policies::registry;
use mcpg_policies::rules::quota_caps;

use crate::support::parse_yaml;

fn settings_error(settings: &str) -> String {
    registry::parse_settings(&parse_yaml(settings), &[&quota_caps::MODULE]).unwrap_err().to_string()
}

#[test]
fn every_module_accepts_settings_of_other_modules() {
    let settings = parse_yaml(
        "
rules: {'*': warn, route.tools.staticBinding: deny, custom.anything: ignore, apply.order: deny}
exceptions: [{rule: quota.replicas, namespace: payments, name: checkout, reason: launch, until: '2027-03-01T00:00:00Z'}]
airGapped: true
platformNamespaces: []
sharedTools: [search.query]
requiredCapabilities: {com.example.redactor: [metric_emit]}
trustedRegistries: [ghcr.io/mcpg-dev/]
variables: null
validations: [{expression: 'true'}]",
    );
    for metadata in registry::MODULES {
        assert_eq!(registry::parse_settings(&settings, &[metadata.module]).err(), None, "{}", metadata.module.name);
    }
}

#[test]
fn unknown_name_error_suggests_closest_match() {
    assert_eq!(
        settings_error("exeptions: []"),
        r#"exeptions: there is no setting "exeptions". The nearest is "exceptions"."#
    );
    assert_eq!(
        settings_error("rules: {quota.replica: warn}"),
        r#"rules["quota.replica"]: there is no rule "quota.replica". The nearest is "quota.replicas"."#
    );
    assert_eq!(
        settings_error("exceptions: [{rule: quota.routes, reason: x, untill: soon}]"),
        r#"exceptions[0].untill: there is no field "untill". The nearest is "until"."#
    );
}

#[test]
fn unknown_name_error_has_no_suggestion_when_no_name_is_similar() {
    for (settings, expected) in [
        ("failurePolicy: Fail", r#"failurePolicy: there is no setting "failurePolicy"."#),
        ("rules: {privileged: warn}", r#"rules.privileged: there is no rule "privileged"."#),
        (
            "exceptions: [{rule: quota.routes, reason: x, ticket: y}]",
            r#"exceptions[0].ticket: there is no field "ticket"."#,
        ),
    ] {
        assert_eq!(settings_error(settings), expected);
    }
}

#[test]
fn unknown_key_is_rejected_with_null_value() {
    assert_eq!(settings_error("rule: null"), r#"rule: there is no setting "rule". The nearest is "rules"."#);
}

#[test]
fn error_lists_at_most_twenty_invalid_settings() {
    let count_error_lines = |key_count| {
        settings_error(&(0..key_count).map(|index| format!("key{index}: 1\n")).collect::<String>()).lines().count()
    };
    assert_eq!([19, 20, 21].map(count_error_lines), [19, 20, 20]);
}

#[test]
fn level_off_is_rejected() {
    assert_eq!(settings_error("rules: {quota.routes: off}"), r#"rules["quota.routes"]: must be deny, warn or ignore."#);
}

#[test]
fn unconfigurable_rules_are_rejected_in_levels_and_exceptions() {
    assert_eq!(
        settings_error("{rules: {object.malformed: deny}, exceptions: [{rule: lookup.failed, reason: outage}]}"),
        "exceptions[0].rule: lookup.failed keeps the policies failing closed, so it cannot be changed or waived.\n\
         rules[\"object.malformed\"]: object.malformed keeps the policies failing closed, so it cannot be changed or waived."
    );
}

#[test]
fn exception_requires_reason_and_valid_expiry() {
    assert_eq!(settings_error("exceptions: [{rule: quota.routes}]"), "exceptions[0].reason: is required.");
    assert_eq!(
        settings_error("exceptions: [{rule: quota.routes, reason: ' '}]"),
        "exceptions[0].reason: must not be blank."
    );
    assert_eq!(
        settings_error("exceptions: [{rule: quota.routes, reason: x, until: 2027-03-01}]"),
        r#"exceptions[0].until: "2027-03-01" is not an RFC 3339 time. Write it like 2027-03-01T00:00:00Z."#
    );
}

#[test]
fn exception_requires_valid_namespace_and_fingerprint() {
    let get_error = |fields| settings_error(&format!("exceptions: [{{rule: quota.replicas, reason: a, {fields}}}]"));
    for namespace in ["namespace: '*'", "namespace: Payments", "namespace: 'a, b'", "namespace: a/b", "namespace: ''"] {
        assert!(get_error(namespace).contains("is not the name of a namespace"), "{namespace}");
    }
    assert!(get_error("violation: {fingerprint: abc}").contains("is not a fingerprint"));
    assert!(get_error("violation: {max: 6}").contains("violation.fingerprint: is required"));
}

#[test]
fn type_error_names_expected_type() {
    assert_eq!(settings_error("[]"), "settings: must be an object, but is a list.");
    assert_eq!(settings_error("sharedTools: a"), "sharedTools: must be a list, but is a string.");
    assert_eq!(settings_error("airGapped: 'true'"), "airGapped: must be true or false, but is a string.");
    assert_eq!(settings_error("trustedRegistries: ['']"), "trustedRegistries[0]: must not be blank.");
}

#[test]
fn rule_ids_are_unique() {
    let mut ids = registry::RULE_IDS.to_vec();
    ids.sort_unstable();
    ids.dedup();
    assert_eq!(ids.len(), registry::rules().count());
}
