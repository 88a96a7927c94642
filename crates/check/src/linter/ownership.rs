//! Finds the tenants that the objects of a report belong to.

use std::collections::BTreeSet;

use mcpg_policies::graph::ResourceGraph;
use mcpg_policies::model::{namespace, tenant};

use super::change_set::ChangeSet;
use crate::cluster_tenant::ClusterTenant;
use crate::manifest::Manifest;

/// The MCPGTenants of a cluster, before and after a change.
pub(super) struct Ownership<'a> {
    before: ResourceGraph<'a>,
    after: ResourceGraph<'a>,
}

impl<'a> Ownership<'a> {
    /// The state before the change is the final state of `base` if there is one, and otherwise the stored objects.
    pub(super) fn new(change_set: &ChangeSet<'a>, base: Option<&ChangeSet<'a>>) -> Self {
        let build_final_graph =
            |state: &ChangeSet<'a>| build_graph(state.iter_final_objects().map(|(object, _)| object));
        let build_stored_graph = || build_graph(change_set.unchanged.iter().chain(&change_set.replaced).copied());
        Ownership {
            before: base.map_or_else(build_stored_graph, build_final_graph),
            after: build_final_graph(change_set),
        }
    }

    /// Returns each distinct version of each tenant.
    pub(super) fn list_tenants(&self) -> Vec<ClusterTenant<'a>> {
        let nodes = self.before.nodes().chain(self.after.nodes());
        BTreeSet::from_iter(nodes.map(ClusterTenant::from_node)).into_iter().collect()
    }

    /// Returns the [tenants](crate::ObjectReport::tenants) of `object`.
    pub(super) fn find_tenants(&self, object: &'a Manifest<'a>, is_deleted: bool) -> Vec<&'a str> {
        let (gvk, object_ref) = (object.gvk(), object.object_ref());
        if tenant::RESOURCE.matches(&gvk) {
            return vec![object_ref.name];
        }
        let namespace = if namespace::RESOURCE.matches(&gvk) { Some(object_ref.name) } else { object_ref.namespace };
        let Some(namespace) = namespace else { return Vec::new() };
        let [previous_owners, owners] =
            [&self.before, &self.after].map(|graph| graph.find_owners(namespace).map(|owner| owner.key.name));
        let mut names: Vec<_> = if is_deleted { previous_owners.clone() } else { owners }.collect();
        names.dedup();
        names.sort_by_key(|&name| !previous_owners.clone().any(|previous| previous == name));
        names
    }
}

fn build_graph<'a>(objects: impl Iterator<Item = &'a Manifest<'a>>) -> ResourceGraph<'a> {
    ResourceGraph::new(objects.filter(|object| tenant::RESOURCE.matches(&object.gvk())).map(|object| &object.value))
}
