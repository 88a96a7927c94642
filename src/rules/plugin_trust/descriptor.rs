//! The id, version and class of a plugin.

use crate::display::Quoted;
use crate::engine::{Checker, Correction, Fix, Violation, define_rules};
use crate::model::plugin;
use crate::report;
use crate::rules::allowed_values::PLUGIN_CLASSES;
use crate::rules::field_checks::{check_reverse_dns, require_non_blank, require_one_of};
use crate::syntax::name::{LABEL_VALUE_FORMAT, is_label_value};
use crate::syntax::oci::ImageReference;
use crate::value::Node;

/// The former class names that MCPG's documentation still uses, each with its current name.
const RENAMED_CLASSES: [(&str, &str); 2] = [("cluster_backend", "cluster"), ("binding", "backend")];

define_rules! {
    check check_id_and_version for [plugin::RESOURCE] {
        Deny NON_EMPTY_ID = "plugin.pluginId.nonEmpty" {
            enforced_upstream: true,
            description: "`pluginId` is blank.",
            rationale: "Sets, allowlists and chains all refer to a plugin by its id.",
            invalid: "spec: {pluginId: ''}",
            valid: "spec: {pluginId: com.example.redactor}",
        }
        Deny REVERSE_DNS = "plugin.pluginId.reverseDns" {
            enforced_upstream: true,
            description: "`pluginId` has no dot.",
            rationale: "`pluginId` must equal the id in the artifact's descriptor, which is in reverse-DNS form.",
            invalid: "spec: {pluginId: redactor}",
            valid: "spec: {pluginId: com.example.redactor}",
        }
        Deny NON_EMPTY_VERSION = "plugin.version.nonEmpty" {
            enforced_upstream: true,
            description: "`version` is blank.",
            rationale: "The running release could not be identified.",
            invalid: "spec: {version: ''}",
            valid: "spec: {version: 1.4.0}",
        }
        Deny LABEL_SAFE = "plugin.labelSafe" {
            enforced_upstream: false,
            description: "`pluginId` or `version` cannot be the value of a Kubernetes label.",
            rationale: "The operator labels the artifact's Secret with both, and fails to create it.",
            invalid: "spec: {version: 1.4.0+build7}",
            valid: "spec: {version: 1.4.0}",
        }
    }
    check check_version_matches_tag for [plugin::RESOURCE] {
        Deny MATCHES_TAG = "plugin.version.matchesTag" {
            enforced_upstream: false,
            description: "The image's tag is a version, but not `version`. A leading `v`, and a suffix after `-`, are \
                          allowed.",
            rationale: "An audit would report one release while another runs.",
            fixes: [Unsafe],
            invalid: "spec: {version: 1.5.0}",
            valid: "spec: {version: v1.4.0}",
        }
    }
    check check_plugin_class for [plugin::RESOURCE] {
        Deny KNOWN_CLASS = "plugin.pluginClass.known" {
            enforced_upstream: true,
            description: "`pluginClass` is not one of the gateway's classes. The old names `cluster_backend` and \
                          `binding` only warn.",
            rationale: "The gateway would not load the plugin.",
            fixes: [Safe, Unsafe],
            invalid: "spec: {pluginClass: transformer}",
            valid: "spec: {pluginClass: transform}",
        }
    }
}

fn check_id_and_version(checker: &mut Checker, plugin: Node) {
    let (id, version) = (plugin.get("spec.pluginId"), plugin.get("spec.version"));
    require_non_blank(checker, NON_EMPTY_ID, id, "the id in the plugin's descriptor");
    check_reverse_dns(checker, REVERSE_DNS, id);
    require_non_blank(checker, NON_EMPTY_VERSION, version, "the plugin's version");
    for node in
        [id, version].into_iter().filter(|node| node.non_blank_str().is_some_and(|value| !is_label_value(value)))
    {
        let value = node.quoted();
        report!(
            checker,
            LABEL_SAFE,
            node,
            "{value} is not a valid label value for the plugin's Secret",
            "Use {LABEL_VALUE_FORMAT}."
        );
    }
}

fn check_version_matches_tag(checker: &mut Checker, plugin: Node) {
    let field = plugin.get("spec.version");
    let Some((version, tag)) =
        field.non_blank_str().zip(ImageReference(plugin.get("spec.oci.image").str_or_empty()).tag())
    else {
        return;
    };
    let [bare_version, bare_tag] = [version, tag].map(|value| value.strip_prefix('v').unwrap_or(value));
    let is_match =
        bare_tag.strip_prefix(bare_version).is_some_and(|suffix| suffix.is_empty() || suffix.starts_with('-'));
    if starts_with_three_numbers(bare_tag) && !is_match {
        let build_violation = || Violation::from_values((version, tag));
        let (version, tag) = (Quoted(version), Quoted(tag));
        report!(
            checker,
            MATCHES_TAG,
            field,
            "is {version}, but the image's tag is {tag}",
            "Use the same version in both.",
            build_violation(),
            fix = Fix::new_unsafe(Correction::set(field, tag.0))
        );
    }
}

fn starts_with_three_numbers(tag: &str) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    let is_number = |part: &str| !part.is_empty() && part.chars().all(is_digit);
    let mut parts = tag.splitn(3, '.');
    parts.by_ref().take(2).all(is_number) && parts.next().is_some_and(|patch| patch.starts_with(is_digit))
}

fn check_plugin_class(checker: &mut Checker, plugin: Node) {
    let field = plugin.get("spec.pluginClass");
    match RENAMED_CLASSES.iter().find(|(old_name, _)| *old_name == field.str_or_empty()) {
        Some((old_name, new_name)) => report!(
            checker,
            KNOWN_CLASS.warn_only(),
            field,
            "\"{old_name}\" is an old name, which the operator and the gateway reject",
            "Use \"{new_name}\".",
            fix = Fix::new_safe(Correction::set(field, *new_name))
        ),
        None => require_one_of(checker, KNOWN_CLASS, field, PLUGIN_CLASSES),
    }
}
