//! A view of the core's resource graph in which tenants contain namespaces, and namespaces contain objects.

use std::collections::BTreeMap;

use mcpg_check::{LocatedFinding, Manifest};
use mcpg_policies::graph::{GraphNode, ResourceGraph};

use super::node_id::{NodeId, NodeKind};
use crate::level::{LevelView, find_highest_level};
use crate::pane::Pane;

/// An object from either pane, with its findings.
pub(crate) struct GraphInput<'a> {
    pub(crate) manifest: &'a Manifest<'a>,
    pub(crate) pane: Pane,
    pub(crate) findings: &'a [LocatedFinding],
}

/// The objects that the diagram can show, with their containment and their references.
pub(super) struct Hierarchy<'a> {
    inputs: &'a [GraphInput<'a>],
    graph: &'a ResourceGraph<'a>,
    objects: BTreeMap<NodeId<'a>, &'a GraphNode<'a>>,
}

impl<'a> Hierarchy<'a> {
    /// `graph` must be built from the objects of `inputs`, in the same order.
    pub(super) fn new(inputs: &'a [GraphInput<'a>], graph: &'a ResourceGraph<'a>) -> Self {
        let objects = graph.nodes().filter_map(|node| Some((NodeId::from_key(node.key)?, node))).collect();
        Hierarchy { inputs, graph, objects }
    }

    /// Returns the id of each declared object, in sorted order.
    pub(super) fn object_ids(&self) -> impl ExactSizeIterator<Item = NodeId<'a>> {
        self.objects.keys().copied()
    }

    /// Returns `None` if no object has `id`.
    pub(super) fn get_input(&self, id: NodeId<'a>) -> Option<&'a GraphInput<'a>> {
        self.objects.get(&id).map(|node| &self.inputs[node.input_index])
    }

    /// Returns the highest level of the findings on the object `id`.
    pub(super) fn get_level(&self, id: NodeId<'a>) -> Option<LevelView> {
        find_highest_level(self.get_input(id)?.findings)
    }

    /// Returns the namespaces of the tenant `id`. Any other node has none.
    pub(super) fn list_owned_namespaces(&self, id: NodeId<'a>) -> impl Iterator<Item = NodeId<'a>> {
        let names = self.objects.get(&id).into_iter().flat_map(|node| node.owned_namespaces());
        names.map(|name| NodeId::cluster_scoped(NodeKind::Namespace, name))
    }

    /// Returns the tenants that list `namespace`, sorted by name.
    pub(super) fn find_owners(&self, namespace: &str) -> impl Iterator<Item = NodeId<'a>> {
        self.graph.find_owners(namespace).filter_map(|tenant| NodeId::from_key(tenant.key))
    }

    /// Returns the node that contains `id`. A namespace with several owners is drawn in the first.
    pub(super) fn find_parent(&self, id: NodeId<'a>) -> Option<NodeId<'a>> {
        match id.kind {
            NodeKind::Namespace => self.find_owners(id.name).next(),
            _ => id.namespace.map(|namespace| NodeId::cluster_scoped(NodeKind::Namespace, namespace)),
        }
    }

    /// Returns `id`, followed by each node that contains it, from the innermost to the outermost.
    pub(super) fn ancestors(&self, id: NodeId<'a>) -> impl Iterator<Item = NodeId<'a>> {
        std::iter::successors(Some(id), |&id| self.find_parent(id))
    }

    /// Returns the last of [`ancestors`](Self::ancestors): a tenant, a namespace without one, or a plugin.
    pub(super) fn find_root(&self, id: NodeId<'a>) -> NodeId<'a> {
        self.ancestors(id).last().unwrap_or(id)
    }

    /// Returns the nodes that `id` refers to, each with the findings about that reference.
    pub(super) fn list_references(&self, id: NodeId<'a>) -> Vec<(NodeId<'a>, Vec<&'a LocatedFinding>)> {
        let Some(node) = self.objects.get(&id) else { return Vec::new() };
        let findings = self.inputs[node.input_index].findings;
        let references = node.edges().iter().filter_map(|edge| {
            let edge_findings = findings.iter().filter(|located| located.finding.path.starts_with(&edge.field));
            Some((NodeId::from_target(edge.target(), id.namespace)?, edge_findings.collect()))
        });
        references.collect()
    }
}
