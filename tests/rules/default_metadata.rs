use mcpg_policies::registry;
use mcpg_policies::rules::default_metadata::{METADATA, MODULE};

use crate::support::{RuleTest, parse_yaml, rule_test};

fn test_config_map(patch: &str) -> RuleTest {
    rule_test(&METADATA, "ConfigMap", patch).with_settings("{labels: {team: a}, annotations: {b: c}}")
}

#[test]
fn mutation_changes_only_top_level_metadata() {
    let spec = "spec: {selector: {matchLabels: {}}, template: {metadata: {}}, numbers: [1.5, 9007199254740993, null]}";
    let expected = format!("{{{spec}, metadata: {{labels: {{team: a}}, annotations: {{b: c}}}}}}");
    assert_eq!(test_config_map(spec).mutated_object(), rule_test(&METADATA, "ConfigMap", &expected).mutated_object());
}

#[test]
fn empty_values_and_terminating_objects_are_not_mutated() {
    for metadata in ["{labels: {team: ''}, annotations: {b: ''}}", "{deletionTimestamp: '2027-01-01T00:00:00Z'}"] {
        assert_eq!(test_config_map(&format!("metadata: {metadata}")).evaluate().mutations, []);
    }
}

#[test]
fn update_is_mutated_only_when_content_or_labels_change() {
    let count_mutations = |patch| test_config_map(patch).with_old_object("{}").evaluate().mutations.len();
    assert_eq!(
        ["metadata: {finalizers: [a]}", "metadata: {labels: {x: z}}", "data: {a: b}"].map(count_mutations),
        [0, 2, 2]
    );
}

#[test]
fn size_limit_skips_annotations_but_not_labels() {
    let with_annotation_size = |byte_count: usize| {
        test_config_map(&format!("metadata: {{annotations: {{a: {}}}}}", "x".repeat(byte_count - 3)))
    };
    with_annotation_size(262_144).assert_no_findings();
    with_annotation_size(262_145).assert_warned("metadata.annotations.size");
    assert_eq!(
        [262_144, 262_145].map(|byte_count| with_annotation_size(byte_count).evaluate().mutations.len()),
        [2, 1]
    );
}

#[test]
fn invalid_default_keys_and_values_are_rejected() {
    let settings_error = |settings: &str| {
        registry::parse_settings(&parse_yaml(settings), &[&MODULE]).err().map(|error| error.to_string())
    };
    let repeat_name = |length| "a".repeat(length);
    assert_eq!(
        settings_error(&format!("labels: {{example.com/{}: {}, b: ''}}", repeat_name(63), repeat_name(63))),
        None
    );
    for (settings, expected_text) in [
        (format!("labels: {{{}: a}}", repeat_name(64)), "keySyntax"),
        ("annotations: {a/b/c: d}".into(), "keySyntax"),
        (format!("labels: {{a: {}}}", repeat_name(64)), "valueSyntax"),
        ("annotations: {a: 1}".into(), "string"),
    ] {
        assert!(settings_error(&settings).is_some_and(|error| error.contains(expected_text)), "{settings}");
    }
}
