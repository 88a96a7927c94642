//! Identifies the nodes of the diagram.

use std::fmt;

use mcpg_policies::ApiResource;
use mcpg_policies::graph::{ObjectKey, Target};
use mcpg_policies::model::{gateway, plugin, plugin_set, route, server, tenant};
use serde::Serialize;
use tsify::Tsify;

/// What a node of the diagram represents.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub(super) enum NodeKind {
    Tenant,
    Namespace,
    Gateway,
    Route,
    Server,
    PluginSet,
    Plugin,
    /// A plugin that a gateway's config loads without an `MCPGPlugin`.
    InlinePlugin,
}

/// The resources that the diagram shows.
const NODE_KINDS: [(&ApiResource, NodeKind); 6] = [
    (&tenant::RESOURCE, NodeKind::Tenant),
    (&gateway::RESOURCE, NodeKind::Gateway),
    (&route::RESOURCE, NodeKind::Route),
    (&server::RESOURCE, NodeKind::Server),
    (&plugin_set::RESOURCE, NodeKind::PluginSet),
    (&plugin::RESOURCE, NodeKind::Plugin),
];

/// Identifies a node, whether or not an object declares it. The field order determines the order of the nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct NodeId<'a> {
    /// `None` for every node that is not a namespaced object.
    pub(super) namespace: Option<&'a str>,
    pub(super) kind: NodeKind,
    pub(super) name: &'a str,
}

impl<'a> NodeId<'a> {
    pub(super) fn cluster_scoped(kind: NodeKind, name: &'a str) -> Self {
        NodeId { namespace: None, kind, name }
    }

    /// Returns `None` if the diagram does not show objects of that resource.
    pub(super) fn from_key(ObjectKey { namespace, resource, name }: ObjectKey<'a>) -> Option<Self> {
        let &(_, kind) = NODE_KINDS.iter().find(|&&(candidate, _)| candidate == resource)?;
        Some(NodeId { namespace, kind, name })
    }

    /// Returns the node that an object in `source_namespace` refers to, or `None` if the diagram has none for `target`.
    pub(super) fn from_target(target: Target<'a>, source_namespace: Option<&'a str>) -> Option<Self> {
        match target {
            // A reference with a blank namespace is invalid. Its target is drawn as if it had no namespace field.
            Target::Object(key) if key.resource.namespaced => {
                let namespace = key.namespace.filter(|namespace| !namespace.trim().is_empty()).or(source_namespace);
                NodeId::from_key(ObjectKey { namespace, ..key })
            }
            Target::Object(key) => NodeId::from_key(key),
            Target::InlinePlugin(plugin_id) => Some(NodeId::cluster_scoped(NodeKind::InlinePlugin, plugin_id)),
            Target::PluginId(_) => None,
        }
    }
}

/// Formats a string that is unique for each id.
impl fmt::Display for NodeId<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:?} {:?} {:?}", self.kind, self.namespace.unwrap_or_default(), self.name)
    }
}
