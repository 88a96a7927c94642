//! Who can call each tool of each gateway in a resource graph.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::access_builder::AccessBuilder;
use super::{GatewayAccess, GraphNode, ResourceGraph};
use crate::model::plugin_set::EnabledPluginIds;
use crate::model::reference::{ObjectKey, Target};
use crate::model::{gateway, plugin_set, route, server};
use crate::store::Projection;
use crate::value::{CursorState, FieldPath, Node, Opaque, track_opaque_reads};

/// The result of [`ResourceGraph::compute_access`].
#[derive(Default)]
pub struct ClusterAccess<'a> {
    /// The access is `None` if it depends on one of `unreadable_objects`.
    pub gateways: BTreeMap<ObjectKey<'a>, Option<GatewayAccess>>,
    pub unreadable_objects: Vec<UnreadableObject>,
    /// The `namespace/name` of the gateways that a route or a server refers to, and that are not in the graph.
    pub missing_gateways: BTreeSet<String>,
}

/// An object that an audience depends on, with the values of it that could not be read.
pub struct UnreadableObject {
    /// See [`GraphNode::input_index`].
    pub input_index: usize,
    pub opaque_values: Vec<Arc<Opaque>>,
    /// The fields that have the wrong type.
    pub malformed_paths: Vec<FieldPath>,
}

impl<'a> ResourceGraph<'a> {
    /// Returns who can call each tool of each gateway that `is_selected`.
    pub fn compute_access(&self, is_selected: impl Fn(ObjectKey) -> bool) -> ClusterAccess<'a> {
        let mut access = ClusterAccess::default();
        let mut referrers_by_gateway: BTreeMap<_, Vec<_>> = self
            .nodes()
            .filter(|node| *node.key.resource == gateway::RESOURCE && is_selected(node.key))
            .map(|node| (node.key, Vec::new()))
            .collect();
        for node in self.nodes() {
            if ![&route::RESOURCE, &server::RESOURCE].contains(&node.key.resource) {
                continue;
            }
            let gateway = access.read_object(node, |object| match node.read_references(object).first()?.target {
                Target::Object(key) => Some(self.get(key).map(|gateway| gateway.key).ok_or_else(|| key.format_name())),
                Target::PluginId(_) | Target::InlinePlugin(_) => None,
            });
            match gateway.flatten() {
                Some(Ok(key)) => _ = referrers_by_gateway.entry(key).and_modify(|referrers| referrers.push(node)),
                Some(Err(name)) => _ = access.missing_gateways.insert(name),
                None => {}
            }
        }
        for (key, referrers) in referrers_by_gateway {
            let gateway_access = self.get(key).and_then(|gateway| access.read_gateway(self, gateway, &referrers));
            access.gateways.insert(key, gateway_access);
        }
        access
    }
}

impl ClusterAccess<'_> {
    /// Returns the access of `gateway`, or `None` if it, its plugin set or one of its `referrers` is unreadable.
    fn read_gateway(
        &mut self,
        graph: &ResourceGraph,
        gateway: &GraphNode,
        referrers: &[&GraphNode],
    ) -> Option<GatewayAccess> {
        let unreadable_count = self.unreadable_objects.len();
        let mut builder = self.read_object(gateway, AccessBuilder::new)?;
        if let Some(name) = &builder.routing.plugin_set {
            let set = graph.get(ObjectKey::new(&plugin_set::RESOURCE, gateway.key.namespace.unwrap_or_default(), name));
            let enabled_ids = set.and_then(|set| self.read_object(set, EnabledPluginIds::from_object));
            builder.add_plugin_set(enabled_ids.as_ref());
        }
        for node in referrers {
            if *node.key.resource == server::RESOURCE {
                self.read_object(node, |server| builder.add_server(server));
            } else if builder.routing.accepts_namespace(node.key.namespace.unwrap_or_default()) {
                self.read_object(node, |route| builder.add_route(&node.key.format_name(), route));
            }
        }
        (self.unreadable_objects.len() == unreadable_count).then(|| builder.build())
    }

    /// Returns the result of `read` for the object of `node`. If it needs a value that is opaque or has the wrong type,
    /// records the object as unreadable and returns `None`.
    fn read_object<T>(&mut self, node: &GraphNode, read: impl FnOnce(Node) -> T) -> Option<T> {
        let cursor_state = CursorState::default();
        let (result, opaque_values) = track_opaque_reads(|| read(cursor_state.root(node.object)));
        let malformed_paths: Vec<_> =
            cursor_state.take_type_mismatches().into_iter().map(|mismatch| mismatch.path).collect();
        if opaque_values.is_empty() && malformed_paths.is_empty() {
            return Some(result);
        }
        self.unreadable_objects.push(UnreadableObject {
            input_index: node.input_index,
            opaque_values,
            malformed_paths,
        });
        None
    }
}
