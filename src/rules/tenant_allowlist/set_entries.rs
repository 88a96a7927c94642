//! The allowlist, applied to the entries of a plugin set.

use crate::engine::{Checker, define_rules};
use crate::model::plugin_set::{self, PluginSetEntry};
use crate::model::tenant::{Allowlist, AllowlistMatch};
use crate::model::{plugin, tenant};
use crate::report;
use crate::value::Node;

define_rules! {
    check check_set_allowlist for [plugin_set::RESOURCE]
        reads [tenant::ALLOWLIST_BY_NAMESPACE, plugin::SOURCE_BY_NAME]
    {
        Deny ALLOWLIST = "pluginSet.allowlist" {
            enforced_upstream: true,
            description: "No matcher of the tenant allows an entry, even a disabled one. Until its `MCPGPlugin` \
                          exists, only the entry's `pluginRef.name` and `id` can match.",
            rationale: "A plugin runs inside the gateway, and can read every request that passes through it.",
            invalid: "spec: {entries: [{id: com.example.scraper, pluginRef: {name: scraper}}]}",
            valid: "spec: {entries: [{id: com.example.redactor, pluginRef: {name: redactor}}]}",
        }
        Deny LOOSE_PREFIX = "pluginSet.allowlist.loosePrefix" {
            enforced_upstream: false,
            description: "An entry is allowed only by a `registryPrefix` that ends in the middle of a host or \
                          organization name.",
            rationale: "`ghcr.io/acme` also allows `ghcr.io/acme-evil`, which anyone can register.",
            invalid: "spec: {entries: [{id: com.example.scraper, pluginRef: {name: scraper}}]}",
            valid: "spec: {entries: [{id: com.example.redactor, pluginRef: {name: redactor}}]}",
            cluster: "
apiVersion: mcpg.dev/v1alpha1
kind: MCPGTenant
metadata: {name: payments}
spec:
  namespaces: [payments]
  allowedPlugins: [{registryPrefix: images.example.net/lab}, {name: redactor}]",
        }
    }
}

fn check_set_allowlist(checker: &mut Checker, set: Node) {
    let entries = plugin_set::list_entries(set);
    if entries.clone().next().is_none() {
        return;
    }
    let Some(owners) = checker.lookup(&tenant::ALLOWLIST_BY_NAMESPACE, &[checker.namespace()]) else { return };
    let owners: Vec<&Allowlist> = owners.iter().map(|owner| owner.projection).collect();
    for entry in entries {
        check_entry(checker, set, entry, &owners);
    }
}

fn check_entry(checker: &mut Checker, set: Node, entry: PluginSetEntry, owners: &[&Allowlist]) {
    let (field, id) = (entry.plugin_name(), entry.id().str_or_empty());
    let name = field.str_or_empty();
    if owners.iter().all(|owner| owner.allows_name(name)) {
        return;
    }
    let Some(plugins) = checker.lookup(&plugin::SOURCE_BY_NAME, &[name]) else { return };
    let match_allowlist = |owner: &&Allowlist| match plugins.first() {
        Some(plugin) => owner.match_plugin(name, plugin),
        None if owner.allows_name(name) || owner.allows_name(id) => AllowlistMatch::Exact,
        None => AllowlistMatch::None,
    };
    let name = field.quoted();
    match owners.iter().map(match_allowlist).min() {
        Some(AllowlistMatch::None) if plugins.is_empty() => report!(
            checker,
            ALLOWLIST,
            field,
            "there is no MCPGPlugin {name}, and this namespace's tenant does not allow it by name",
            "Check the name, or ask the platform team to create the plugin first.",
            entry.to_violation(set)
        ),
        Some(AllowlistMatch::None) => report!(
            checker,
            ALLOWLIST,
            field,
            "this namespace's tenant does not allow the plugin {name}",
            "Remove the entry, or ask the platform team to add the plugin to the tenant's allowedPlugins.",
            entry.to_violation(set)
        ),
        Some(AllowlistMatch::PartialSegment) => report!(
            checker,
            LOOSE_PREFIX,
            field,
            "the plugin {name} is allowed only by a registryPrefix that ends in the middle of a name",
            "Ask the platform team to allow the plugin by name, or by a prefix that ends with a slash.",
            entry.to_violation(set)
        ),
        Some(AllowlistMatch::Exact) | None => {}
    }
}
