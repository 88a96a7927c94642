use mcpg_policies::rules::plugin_set::METADATA;

use crate::support::{RuleTest, rule_test};

fn test_plugin_set(spec: &str) -> RuleTest {
    rule_test(&METADATA, "MCPGPluginSet", &format!("spec: {spec}"))
}

fn test_set_with_ids(first_id: &str, second_id: &str) -> RuleTest {
    test_plugin_set(&format!(
        "{{entries: [{{id: {first_id}, pluginRef: {{name: a}}}}, {{id: {second_id}, pluginRef: {{name: b}}}}]}}"
    ))
    .with_settings("rules: {pluginSet.entries.pluginExists: ignore}")
}

#[test]
fn volume_name_ignores_case_punctuation_and_57th_character() {
    let long_prefix = format!("a.{}", "b".repeat(53));
    test_set_with_ids("a.b", "A.B").assert_denied("pluginSet.entries.volumeName");
    test_set_with_ids(&format!("{long_prefix}c1"), &format!("{long_prefix}c2"))
        .assert_denied("pluginSet.entries.volumeName");
    test_set_with_ids(&format!("{long_prefix}1"), &format!("{long_prefix}2")).assert_no_findings();
    test_set_with_ids("a.b", "A.B, enabled: false").assert_no_findings();
    test_set_with_ids("a.b", "a.b").assert_denied("pluginSet.entries.uniqueId");
}

#[test]
fn id_mismatch_only_warns_while_entry_is_disabled() {
    let format_spec =
        |enabled| format!("{{entries: [{{id: a.b, pluginRef: {{name: redactor}}, enabled: {enabled}}}]}}");
    test_plugin_set(&format_spec(false)).assert_warned("pluginSet.entries.idMatches");
    test_plugin_set(&format_spec(false)).with_lookup_error("MCPGPlugin").assert_warned("lookup.failed");
    test_plugin_set(&format_spec(true))
        .with_old_object(&format!("spec: {}", format_spec(false)))
        .assert_denied("pluginSet.entries.idMatches");
}

#[test]
fn disabled_entry_passes_without_plugin() {
    test_plugin_set("{entries: [{id: a.b, pluginRef: {name: later}, enabled: false}]}").assert_no_findings();
}

#[test]
fn parameterized_capability_is_denied() {
    assert_eq!(
        test_plugin_set("{capabilityGrants: {com.example.redactor: [secrets_read]}}").finding_lines(),
        [
            r#"[pluginSet.capabilityGrants.known] spec.capabilityGrants["com.example.redactor"][0]: "secrets_read" takes arguments, so a set cannot grant it. Remove it."#
        ]
    );
}

#[test]
fn subset_rule_applies_only_to_listed_plugins() {
    let set_with_grant = || test_plugin_set("{capabilityGrants: {com.example.redactor: [metric_emit]}}");
    set_with_grant().with_settings("requiredCapabilities: {com.example.other: []}").assert_no_findings();
    set_with_grant()
        .with_settings("requiredCapabilities: {com.example.redactor: []}")
        .assert_denied("pluginSet.capabilityGrants.subset");
}
