//! The capabilities that a set grants to its entries.

use std::collections::HashSet;

use crate::display::Quoted;
use crate::engine::{Checker, Correction, Fix, Violation, define_rules};
use crate::model::plugin_set;
use crate::report;
use crate::rules::allowed_values::GRANTABLE_CAPABILITIES;
use crate::rules::field_checks::{require_non_empty_list, require_one_of};
use crate::settings::{Setting, SettingType};
use crate::value::Node;

pub(super) const REQUIRED_CAPABILITIES: Setting = Setting {
    key: "requiredCapabilities",
    value_type: SettingType::Map(&SettingType::List(&SettingType::NonBlankString)),
    description: "For each plugin id, the capabilities that it requires. A set may grant it no others. A plugin that \
                  is not listed may be granted any capability.",
};

/// The capabilities that take arguments, and therefore cannot be granted as a string.
const PARAMETERIZED_CAPABILITIES: &[&str] =
    &["config_read", "credential_issue", "filesystem_read", "filesystem_write", "secrets_read"];

define_rules! {
    check check_capability_grants for [plugin_set::RESOURCE] {
        Deny UNKNOWN_ID = "pluginSet.capabilityGrants.unknownId" {
            enforced_upstream: true,
            description: "A key of `capabilityGrants` is not the id of an entry.",
            rationale: "The intended plugin is granted nothing.",
            invalid: "spec: {capabilityGrants: {redactor: [metric_emit]}}",
            valid: "spec: {capabilityGrants: {com.example.redactor: [metric_emit]}}",
        }
        Deny EMPTY_GRANT = "pluginSet.capabilityGrants.empty" {
            enforced_upstream: true,
            description: "A plugin is granted an empty list.",
            rationale: "This is usually an unset template value. To grant nothing, omit the key.",
            invalid: "spec: {capabilityGrants: {com.example.redactor: []}}",
            valid: "spec: {capabilityGrants: {com.example.redactor: [metric_emit]}}",
        }
        Deny KNOWN_CAPABILITY = "pluginSet.capabilityGrants.known" {
            enforced_upstream: true,
            description: "A grant is not one of the nine capabilities that take no arguments.",
            rationale: "The gateway would reject its config.",
            fixes: [Safe, Unsafe],
            invalid: "spec: {capabilityGrants: {com.example.redactor: [network]}}",
            valid: "spec: {capabilityGrants: {com.example.redactor: [network_outbound]}}",
        }
        Deny CAPABILITY_SUBSET = "pluginSet.capabilityGrants.subset" {
            enforced_upstream: false,
            description: "A plugin in `requiredCapabilities` is granted a capability that is not in its list.",
            rationale: "A plugin should have only the capabilities that it requires. Its artifact declares them, but \
                        admission cannot read the artifact, so the settings must list them.",
            fixes: [Unsafe],
            invalid: "spec: {capabilityGrants: {com.example.redactor: [metric_emit, network_outbound]}}",
            valid: "spec: {capabilityGrants: {com.example.redactor: [metric_emit]}}",
            settings: "requiredCapabilities: {com.example.redactor: [metric_emit]}",
        }
    }
}

fn check_capability_grants(checker: &mut Checker, set: Node) {
    let entry_ids: HashSet<&str> = plugin_set::list_entries(set).filter_map(|entry| entry.id().as_str()).collect();
    for (id, grants) in set.get("spec.capabilityGrants").entries() {
        let plugin = Quoted(id);
        if !entry_ids.contains(id) {
            report!(
                checker,
                UNKNOWN_ID,
                grants,
                "no entry has the id {plugin}",
                "Use an entry's id, or remove the grants.",
                Violation::from_values(id)
            );
        }
        require_non_empty_list(checker, EMPTY_GRANT, grants, "capability, or remove the key");
        let required = checker
            .settings()
            .get(&REQUIRED_CAPABILITIES)
            .and_then(|capabilities_by_id| capabilities_by_id.get(id)?.as_list());
        for grant in grants.items() {
            let capability = grant.quoted();
            if PARAMETERIZED_CAPABILITIES.contains(&grant.str_or_empty()) {
                report!(
                    checker,
                    KNOWN_CAPABILITY,
                    grant,
                    "{capability} takes arguments, so a set cannot grant it",
                    "Remove it.",
                    fix = Fix::new_unsafe(Correction::remove(grant))
                );
            } else {
                require_one_of(checker, KNOWN_CAPABILITY, grant, GRANTABLE_CAPABILITIES);
            }
            if required.is_some_and(|required| !required.iter().any(|item| item.as_str() == grant.as_str())) {
                report!(
                    checker,
                    CAPABILITY_SUBSET,
                    grant,
                    "{plugin} does not need {capability}",
                    "Remove the grant, or ask the platform team to add it to the requiredCapabilities setting.",
                    fix = Fix::new_unsafe(Correction::remove(grant))
                );
            }
        }
    }
}
