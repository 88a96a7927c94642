//! `MCPGPluginSet`: the plugins that a gateway loads, and their capability grants.

use std::collections::HashSet;

use super::reference::{Reference, Target};
use super::{mcpg, plugin};
use crate::engine::Violation;
use crate::store::{ApiResource, Index, Projection};
use crate::value::{Node, Value};

pub static RESOURCE: ApiResource = mcpg::define_namespaced("MCPGPluginSet", "mcpgpluginsets");

pub static BY_NAME: Index<()> = Index::by_name(&RESOURCE, &[]);
pub static ENABLED_IDS_BY_NAME: Index<EnabledPluginIds> =
    Index::by_name(&RESOURCE, &["spec.entries.id", "spec.entries.enabled"]);

/// Returns the items of `spec.entries`.
pub fn list_entries(set: Node) -> impl Iterator<Item = PluginSetEntry> + Clone {
    set.get("spec.entries").items().map(PluginSetEntry)
}

/// Returns the reference of each entry to its plugin.
pub fn collect_references<'a>(set: Node<'a>, namespace: &'a str) -> Vec<Reference<'a>> {
    let to_reference = |entry: PluginSetEntry<'a>| {
        let reference = match entry.plugin_name().as_str() {
            Some(name) => Reference::to_object(entry.0, &plugin::RESOURCE, namespace, name)?,
            None => Reference::new(entry.0, Target::PluginId(entry.id().non_blank_str()?)),
        };
        Some(Reference { is_enabled: entry.is_enabled(), ..reference })
    };
    list_entries(set).filter_map(to_reference).collect()
}

/// A cursor at one item of `spec.entries`.
#[derive(Clone, Copy)]
pub struct PluginSetEntry<'a>(pub Node<'a>);

impl<'a> PluginSetEntry<'a> {
    pub fn id(self) -> Node<'a> {
        self.0.get("id")
    }

    /// Returns the name of the entry's `MCPGPlugin`.
    pub fn plugin_name(self) -> Node<'a> {
        self.0.get("pluginRef.name")
    }

    pub fn is_enabled(self) -> bool {
        self.0.get("enabled").as_bool().unwrap_or(true)
    }

    /// Returns the violation of a disallowed entry of `set`. Disabling the entry or removing a grant narrows the
    /// violation. Any other change, such as to its config, makes it a new violation.
    pub fn to_violation(self, set: Node) -> Violation {
        let fields = self.0.entries().filter(|(key, _)| !["enabled", "enforce"].contains(key));
        let enforce = self.0.value().and_then(|entry| entry.get("enforce")).unwrap_or(&Value::Bool(true));
        let grants =
            set.value().and_then(|set| set.get_path("spec.capabilityGrants")?.get(self.id().str_or_empty())?.as_list());
        fields
            .fold(Violation::from_values(enforce), |violation, (key, field)| {
                violation.with_values((key, field.value()))
            })
            .with_magnitude(self.is_enabled().into())
            .with_members(grants.unwrap_or_default())
    }
}

/// The ids of the enabled entries.
pub struct EnabledPluginIds(pub HashSet<String>);

impl Projection for EnabledPluginIds {
    fn from_object(set: Node) -> Self {
        EnabledPluginIds(
            list_entries(set)
                .filter(|entry| entry.is_enabled())
                .map(|entry| entry.id().str_or_empty().into())
                .collect(),
        )
    }
}
