//! Whether a plugin can be pulled through its mirror.

use crate::display::Quoted;
use crate::engine::{Checker, Violation, define_rules};
use crate::model::{mirror, plugin};
use crate::report;
use crate::settings::{Setting, SettingType};
use crate::value::Node;

pub(super) const AIR_GAPPED: Setting = Setting {
    key: "airGapped",
    value_type: SettingType::Bool,
    description: "Whether every plugin must be pulled through a mirror. The default is `false`.",
};

define_rules! {
    check check_mirror_ref for [plugin::RESOURCE] reads [mirror::PREFIX_BY_NAME] {
        Deny AIR_GAP = "plugin.airGap" {
            enforced_upstream: false,
            description: "`airGapped` is true, and a plugin has no `mirrorRef`, or its image does not start with its \
                          mirror's prefix.",
            rationale: "The pull would go to a registry outside the cluster.",
            invalid: "spec: {oci: {mirrorRef: null}}",
            valid: "spec: {oci: {mirrorRef: {name: depot}}}",
            settings: "airGapped: true",
        }
        Warn MIRROR_RESOLVES = "plugin.mirrorRef.resolves" {
            enforced_upstream: false,
            description: "A plugin's mirror does not exist, or does not match its image.",
            rationale: "The operator never pulls the plugin.",
            invalid: "spec: {oci: {mirrorRef: {name: store}}}",
            valid: "spec: {oci: {mirrorRef: {name: depot}}}",
        }
    }
}

fn check_mirror_ref(checker: &mut Checker, plugin: Node) {
    let is_air_gapped = checker.settings().is_enabled(&AIR_GAPPED);
    let (reference, image) = (plugin::get_mirror_ref(plugin), plugin.get("spec.oci.image"));
    let field = reference.get("name");
    if is_air_gapped && field.is_blank() {
        report!(
            checker,
            AIR_GAP,
            reference,
            "this cluster is air-gapped, and the plugin has no mirror",
            "Refer to an MCPGPluginMirror."
        );
    }
    if reference.as_object().is_none() {
        return;
    }
    let rules: &[_] = if is_air_gapped { &[AIR_GAP, MIRROR_RESOLVES] } else { &[MIRROR_RESOLVES] };
    let Some(mirrors) = checker.lookup_for_rules(rules, &mirror::PREFIX_BY_NAME, &[field.str_or_empty()]) else {
        return;
    };
    let name = field.quoted();
    let Some(mirror::MirrorPrefix(prefix)) = mirrors.first() else {
        return report!(
            checker,
            MIRROR_RESOLVES,
            field,
            "there is no MCPGPluginMirror {name}",
            "Check the name, or create the mirror."
        );
    };
    if image.non_blank_str().is_some_and(|image| !image.starts_with(prefix)) {
        let prefix = Quoted(prefix);
        for &rule in rules {
            report!(
                checker,
                rule,
                image,
                "the mirror {name} serves only images that start with {prefix}",
                "Use an image with that prefix, or a mirror that matches this image.",
                Violation::from_node(image).with_values(field.str_or_empty())
            );
        }
    }
}
