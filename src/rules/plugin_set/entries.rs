//! The entries of a plugin set.

use std::collections::HashMap;

use crate::display::Quoted;
use crate::engine::{Checker, Correction, Fix, Violation, define_rules};
use crate::model::plugin;
use crate::model::plugin_set::{self, PluginSetEntry};
use crate::report;
use crate::rules::field_checks::{check_reverse_dns, require_non_blank, require_non_empty_list, require_unique};
use crate::value::Node;

define_rules! {
    check check_entry_fields for [plugin_set::RESOURCE] {
        Deny NON_EMPTY_ENTRIES = "pluginSet.entries.nonEmpty" {
            enforced_upstream: true,
            description: "The set has no entries.",
            rationale: "The set would replace a gateway's plugins with an empty list.",
            invalid: "spec: {entries: []}",
            valid: "spec: {entries: [{id: com.example.redactor, pluginRef: {name: redactor}}]}",
        }
        Deny NON_EMPTY_ID = "pluginSet.entries.id.nonEmpty" {
            enforced_upstream: true,
            description: "An entry's `id` is blank.",
            rationale: "Grants and route chains refer to an entry by its id.",
            invalid: "spec: {entries: [{id: '', pluginRef: {name: redactor}}]}",
            valid: "spec: {entries: [{id: com.example.redactor, pluginRef: {name: redactor}}]}",
        }
        Deny REVERSE_DNS = "pluginSet.entries.id.reverseDns" {
            enforced_upstream: true,
            description: "An entry's `id` has no dot.",
            rationale: "An entry's id must equal its plugin's id, which is in reverse-DNS form.",
            invalid: "spec: {entries: [{id: redactor, pluginRef: {name: redactor}}]}",
            valid: "spec: {entries: [{id: com.example.redactor, pluginRef: {name: redactor}}]}",
        }
        Deny UNIQUE_ID = "pluginSet.entries.uniqueId" {
            enforced_upstream: true,
            description: "Two entries have the same `id`.",
            rationale: "A gateway loads each plugin once.",
            fixes: [Safe],
            invalid: "
spec:
  entries:
    - {id: com.example.redactor, pluginRef: {name: redactor}}
    - {id: com.example.redactor, pluginRef: {name: redactor}}",
            valid: "spec: {entries: [{id: com.example.redactor, pluginRef: {name: redactor}}]}",
        }
        Deny PLUGIN_NAME = "pluginSet.entries.pluginRef.name" {
            enforced_upstream: true,
            description: "An entry's `pluginRef.name` is blank.",
            rationale: "There would be no artifact to load.",
            invalid: "spec: {entries: [{id: com.example.redactor, pluginRef: {name: ''}}]}",
            valid: "spec: {entries: [{id: com.example.redactor, pluginRef: {name: redactor}}]}",
        }
    }
    check check_volume_names for [plugin_set::RESOURCE] {
        Deny VOLUME_NAME = "pluginSet.entries.volumeName" {
            enforced_upstream: false,
            description: "Two enabled entries have ids that differ only in case, in punctuation or after their 56th \
                          character.",
            rationale: "The operator derives the same volume name from both, so the gateway's Deployment is invalid.",
            invalid: "
spec:
  entries:
    - {id: com.example.redactor, pluginRef: {name: redactor}}
    - {id: com.example-redactor, pluginRef: {name: redactor-next}}",
            valid: "spec: {entries: [{id: com.example.redactor, pluginRef: {name: redactor}}]}",
        }
    }
    check check_plugin_refs for [plugin_set::RESOURCE] reads [plugin::SOURCE_BY_NAME] {
        Deny ID_MATCHES = "pluginSet.entries.idMatches" {
            enforced_upstream: false,
            description: "An entry's `id` is not the `pluginId` of its plugin. A disabled entry only warns.",
            rationale: "The operator rejects the entry later, and the set never becomes Ready.",
            fixes: [Unsafe],
            invalid: "spec: {entries: [{id: com.example.audit, pluginRef: {name: redactor}}]}",
            valid: "spec: {entries: [{id: com.example.redactor, pluginRef: {name: redactor}}]}",
        }
        Warn PLUGIN_EXISTS = "pluginSet.entries.pluginExists" {
            enforced_upstream: false,
            description: "An enabled entry names an `MCPGPlugin` that does not exist.",
            rationale: "The set is not Ready until the plugin exists.",
            invalid: "spec: {entries: [{id: com.example.audit, pluginRef: {name: audit}}]}",
            valid: "spec: {entries: [{id: com.example.redactor, pluginRef: {name: redactor}}]}",
        }
    }
}

fn check_entry_fields(checker: &mut Checker, set: Node) {
    require_non_empty_list(checker, NON_EMPTY_ENTRIES, set.get("spec.entries"), "plugin");
    require_unique(checker, UNIQUE_ID, &mut plugin_set::list_entries(set).map(PluginSetEntry::id));
    for entry in plugin_set::list_entries(set) {
        require_non_blank(checker, NON_EMPTY_ID, entry.id(), "the plugin's id");
        check_reverse_dns(checker, REVERSE_DNS, entry.id());
        require_non_blank(checker, PLUGIN_NAME, entry.plugin_name(), "the name of an MCPGPlugin");
    }
}

/// Reports every id in a collision, so that the findings do not depend on the order of the entries.
fn check_volume_names(checker: &mut Checker, set: Node) {
    let ids = plugin_set::list_entries(set)
        .filter(|entry| entry.is_enabled())
        .map(PluginSetEntry::id)
        .filter(|id| !id.is_blank());
    // The first two distinct ids that map to each volume name.
    let mut ids_by_volume_name = HashMap::<String, (&str, Option<&str>)>::new();
    for id in ids.clone().map(Node::str_or_empty) {
        let (first, second) = ids_by_volume_name.entry(derive_volume_name(id)).or_insert((id, None));
        *second = second.or((id != *first).then_some(id));
    }
    for node in ids {
        if let (first, Some(second)) = ids_by_volume_name[&derive_volume_name(node.str_or_empty())] {
            let (id, other) = (node.quoted(), Quoted(if node.str_or_empty() == first { second } else { first }));
            report!(
                checker,
                VOLUME_NAME,
                node,
                "{id} and {other} map to the same volume name",
                "Disable or remove one of them."
            );
        }
    }
}

/// Returns the part of the operator's volume name that depends on the plugin `id`.
fn derive_volume_name(id: &str) -> String {
    id.chars().map(|c| if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { '-' }).take(56).collect()
}

fn check_plugin_refs(checker: &mut Checker, set: Node) {
    for entry in plugin_set::list_entries(set) {
        let Some(name) = entry.plugin_name().non_blank_str() else { continue };
        let id_rule = ID_MATCHES.warn_only_if(!entry.is_enabled());
        let rules: &[_] = if entry.is_enabled() { &[id_rule, PLUGIN_EXISTS] } else { &[id_rule] };
        let Some(plugins) = checker.lookup_for_rules(rules, &plugin::SOURCE_BY_NAME, &[name]) else { continue };
        let name = Quoted(name);
        match plugins.first() {
            Some(plugin) if entry.id().non_blank_str().is_some_and(|id| id != plugin.id) => {
                let (id, plugin_id) = (entry.id().quoted(), Quoted(&plugin.id));
                report!(
                    checker,
                    id_rule,
                    entry.id(),
                    "{id} is not the id of the plugin {name}",
                    "Set it to {plugin_id}.",
                    Violation::from_values((id.0, name.0)),
                    fix = Fix::new_unsafe(Correction::set(entry.id(), plugin_id.0))
                );
            }
            None if entry.is_enabled() => report!(
                checker,
                PLUGIN_EXISTS,
                entry.plugin_name(),
                "there is no MCPGPlugin {name}, so this set cannot be loaded yet",
                "Check the name, or ask the platform team to create the plugin."
            ),
            _ => {}
        }
    }
}
