//! Adds the default labels and annotations that an object lacks.

use super::settings::{ANNOTATIONS, LABELS};
use crate::engine::{Checker, Rule, RuleAction, RuleMetadata, Violation, define_rules};
use crate::report;
use crate::settings::Setting;
use crate::value::{Node, Value};

define_rules! {
    check apply_defaults for [] {
        Patch DEFAULT_LABEL = "metadata.labels.default" {
            enforced_upstream: false,
            description: "A key of the `labels` setting is absent from `metadata.labels`, and is added. A key with an \
                          empty value is not changed.",
            rationale: "Cost reports, selectors and alert routes miss objects that lack their label.",
            invalid: "metadata: {labels: {app: checkout}}",
            valid: "metadata: {labels: {team: payments}}",
            settings: "labels: {team: platform}",
        }
        Patch DEFAULT_ANNOTATION = "metadata.annotations.default" {
            enforced_upstream: false,
            description: "A key of the `annotations` setting is absent from `metadata.annotations`, and is added. A \
                          key with an empty value is not changed.",
            rationale: "Every object can have a contact, for example, without each manifest setting it.",
            invalid: "metadata: {annotations: {example.com/purpose: pricing}}",
            valid: "metadata: {annotations: {example.com/contact: payments@example.com}}",
            settings: "annotations: {example.com/contact: platform@example.com}",
        }
        Warn ANNOTATION_SIZE = "metadata.annotations.size" {
            enforced_upstream: false,
            description: "With the defaults, the keys and values of the annotations would exceed 262,144 bytes. No \
                          annotation is added.",
            rationale: "The API server would reject an object that was valid before the mutation.",
            invalid: format!("metadata: {{annotations: {{notes: {}}}}}", "x".repeat(MAX_ANNOTATION_BYTES - 10)),
            valid: "metadata: {annotations: {notes: brief}}",
            settings: "annotations: {example.com/contact: platform@example.com}",
        }
        Warn OWNERSHIP_CLAIMED = "metadata.ownership.claimed" {
            enforced_upstream: false,
            description: "A default adds `app.kubernetes.io/managed-by`, `chant.intentius.io/stack` or \
                          `chant.intentius.io/env`. It is still added.",
            rationale: "chant selects the objects that it owns by these keys, and may prune an object that it did not \
                        create.",
            invalid: "metadata: {labels: {app: checkout}}",
            valid: "metadata: {labels: {app.kubernetes.io/managed-by: Helm}}",
            settings: "labels: {app.kubernetes.io/managed-by: chant}",
        }
    }
}

/// The documentation of what the module does not mutate. No check implements it.
pub(super) const SCOPE_METADATA: RuleMetadata = RuleMetadata {
    rule: Rule::with_action("metadata.scope.topLevel", RuleAction::Skip),
    resources: &[],
    enforced_upstream: false,
    description: "Selectors, pod templates, subresources and objects that are being deleted are not mutated. The \
                  mutation is idempotent.",
    rationale: "A selector is immutable, a changed template restarts its pods, and a deletion must not be blocked.",
    fixes: &[],
    example: None,
};

/// Kubernetes' limit on the keys and values of an object's annotations.
const MAX_ANNOTATION_BYTES: usize = 256 * 1024;

/// The keys by which chant selects the objects that it owns.
const OWNERSHIP_KEYS: [&str; 3] =
    ["app.kubernetes.io/managed-by", "chant.intentius.io/stack", "chant.intentius.io/env"];

fn apply_defaults(checker: &mut Checker, object: Node) {
    if object.get("metadata.deletionTimestamp").is_present() {
        return;
    }
    let labels = object.get("metadata.labels");
    let missing_labels = find_missing_defaults(checker, DEFAULT_LABEL, &LABELS, labels);
    add_map_entries(checker, DEFAULT_LABEL, labels, &missing_labels);

    let annotations = object.get("metadata.annotations");
    let missing_annotations = find_missing_defaults(checker, DEFAULT_ANNOTATION, &ANNOTATIONS, annotations);
    if missing_annotations.is_empty() {
        return;
    }
    let existing = annotations.entries().map(|(key, node)| (key, node.value().and_then(Value::as_str).unwrap_or("")));
    let byte_count: usize =
        existing.chain(missing_annotations.iter().copied()).map(|(key, value)| key.len() + value.len()).sum();
    if byte_count <= MAX_ANNOTATION_BYTES {
        return add_map_entries(checker, DEFAULT_ANNOTATION, annotations, &missing_annotations);
    }
    report!(
        checker,
        ANNOTATION_SIZE,
        annotations,
        "would be {byte_count} bytes with the defaults, so none was added",
        "Shorten the annotations, so that they fit in {MAX_ANNOTATION_BYTES} bytes with the defaults.",
        Violation::default().with_magnitude(byte_count as i64)
    );
}

/// Returns the entries of `setting` whose keys are absent from `map`. Returns no entries if `rule` is ignored.
fn find_missing_defaults<'a>(
    checker: &Checker<'a>,
    rule: Rule,
    setting: &Setting,
    map: Node,
) -> Vec<(&'a str, &'a str)> {
    let Some(defaults) =
        checker.settings().get(setting).and_then(Value::as_map).filter(|_| checker.is_rule_enabled(rule))
    else {
        return Vec::new();
    };
    let existing = map.as_object().and_then(Node::value).unwrap_or(&Value::Null);
    let missing = defaults.iter().filter(|(key, _)| existing.get(key).is_none());
    missing.filter_map(|(key, value)| Some((key, value.as_str()?))).collect()
}

/// Adds `defaults` to `map`, and reports each key that is one of [`OWNERSHIP_KEYS`].
fn add_map_entries(checker: &mut Checker, rule: Rule, map: Node, defaults: &[(&str, &str)]) {
    for &(key, value) in defaults {
        checker.set_map_entry(rule, map, key, value.to_owned().into());
        if let Some(key) = OWNERSHIP_KEYS.into_iter().find(|&ownership_key| ownership_key == key) {
            report!(
                checker,
                OWNERSHIP_CLAIMED,
                map.get_key(key),
                "is added by default, and chant may prune objects that have this key",
                "Set it in the manifest to this object's manager, or remove it from the defaults."
            );
        }
    }
}
