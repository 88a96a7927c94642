//! A cluster's overrides of its templates.

use crate::engine::{Checker, Correction, Fix, Violation, define_rules};
use crate::model::kustodian_cluster::{KustodianCluster, RESOURCE, is_boolean_override};
use crate::report;
use crate::value::Node;

define_rules! {
    check check_keep_resources for [RESOURCE] {
        Warn KEEP_RESOURCES = "cluster.preservation.keepResources" {
            enforced_upstream: false,
            description: "A `preservation` has the mode `custom` without `keep_resources`, or that list with another \
                          mode.",
            rationale: "Without the list, only the template's own list applies, if it has one. With another mode, the \
                        list is ignored. In both cases data may be pruned.",
            fixes: [Unsafe],
            invalid: "spec: {templates: [{name: gateway, kustomizations: {state: {preservation: {mode: custom}}}}]}",
            valid: "spec: {templates: [{name: gateway, kustomizations: {state: {preservation: {mode: custom, keep_resources: [Secret]}}}}]}",
        }
    }
    check check_legacy_toggles for [RESOURCE] {
        Warn LEGACY_TOGGLE = "cluster.template.legacyToggle" {
            enforced_upstream: false,
            description: "A template or an override has `enabled`, or an override is a bare boolean.",
            rationale: "`enabled` is ignored, so `false` still deploys. Schema 2.0.0 rejects a boolean override.",
            fixes: [Safe, Unsafe],
            invalid: "spec: {templates: [{name: gateway}, {name: routes, enabled: false}]}",
            valid: "spec: {templates: [{name: gateway}]}",
        }
    }
}

fn check_keep_resources(checker: &mut Checker, cluster: Node) {
    for preservation in KustodianCluster(cluster).preservations() {
        let (mode, kept_resources) = (preservation.get("mode").str_or_empty(), preservation.get("keep_resources"));
        match (mode == "custom", kept_resources.is_empty_list()) {
            (true, true) => report!(
                checker,
                KEEP_RESOURCES,
                kept_resources,
                "lists no resources for the mode custom to keep",
                "List the kinds to keep, unless the template's own list should apply.",
                Violation::from_path(kept_resources)
            ),
            (false, false) => report!(
                checker,
                KEEP_RESOURCES,
                kept_resources,
                "is ignored, because the mode is not custom",
                "Set mode to custom, or remove the list.",
                Violation::from_path(kept_resources).with_values(mode).with_members(kept_resources.string_items()),
                fix = Fix::new_unsafe(Correction::set(preservation.get("mode"), "custom"))
            ),
            _ => {}
        }
    }
}

fn check_legacy_toggles(checker: &mut Checker, cluster: Node) {
    let (boolean_overrides, object_overrides): (Vec<_>, Vec<_>) =
        KustodianCluster(cluster).overrides().partition(|&node| is_boolean_override(node));
    for node in boolean_overrides {
        report!(
            checker,
            LEGACY_TOGGLE,
            node,
            "is a boolean, which kustodian no longer accepts as an override",
            "Remove it. A cluster deploys every kustomization of the templates that it lists.",
            fix = remove_toggle(node)
        );
    }
    let enabled_fields =
        KustodianCluster(cluster).templates().chain(object_overrides).map(|parent| parent.get("enabled"));
    for node in enabled_fields.filter(|node| node.is_present()) {
        report!(
            checker,
            LEGACY_TOGGLE,
            node,
            "is ignored, so even false deploys",
            "Remove it. To exclude a template, remove it from the list.",
            fix = remove_toggle(node)
        );
    }
}

/// Returns the fix that removes `toggle`. It is safe if that is `true`, because a cluster deploys everything by default.
fn remove_toggle(toggle: Node) -> Fix {
    let correction = Correction::remove(toggle);
    if toggle.lenient().is_true() { Fix::new_safe(correction) } else { Fix::new_unsafe(correction) }
}
