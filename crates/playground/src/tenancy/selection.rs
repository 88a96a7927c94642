//! Selects the nodes that the diagram shows. A large platform is only readable a few tenants at a time.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::hierarchy::Hierarchy;
use super::node_id::{NodeId, NodeKind};
use crate::level::find_highest_level;
use crate::pane::Pane;

/// A platform with at most this many objects is shown completely.
const MAX_UNFILTERED_OBJECTS: usize = 16;
/// How many roots, such as tenants, are shown with all their descendants.
const MAX_EXPANDED_ROOTS: usize = 3;
/// No object is added once the diagram has this many nodes. The ancestors of the last object can exceed it.
const MAX_NODES: usize = 60;

pub(super) struct Selection<'a> {
    pub(super) visible: BTreeSet<NodeId<'a>>,
    /// The number of objects in the expanded roots that are not visible because of [`MAX_NODES`].
    pub(super) omitted_count: usize,
}

/// Selects the objects of `selected_tenant`. If that is `None` or does not exist, selects the objects in the roots that
/// have a changed object or a finding, and in the owners of `deletion_namespaces`.
pub(super) fn select_nodes<'a>(
    hierarchy: &Hierarchy<'a>,
    selected_tenant: Option<&'a str>,
    deletion_namespaces: &BTreeSet<&str>,
) -> Selection<'a> {
    let selected_tenant = selected_tenant
        .map(|name| NodeId::cluster_scoped(NodeKind::Tenant, name))
        .filter(|&id| hierarchy.get_input(id).is_some());
    let affected_objects = list_affected_objects(hierarchy, selected_tenant);
    let expanded_roots = match selected_tenant {
        Some(tenant) => vec![tenant],
        None => {
            let owners = deletion_namespaces.iter().filter_map(|namespace| hierarchy.find_owners(namespace).next());
            select_roots(hierarchy, &Vec::from_iter(affected_objects.iter().copied().chain(owners)))
        }
    };

    let is_unfiltered = selected_tenant.is_none() && hierarchy.object_ids().len() <= MAX_UNFILTERED_OBJECTS;
    let is_candidate = |&id: &NodeId<'a>| is_unfiltered || expanded_roots.contains(&hierarchy.find_root(id));
    let candidates: Vec<_> = hierarchy.object_ids().filter(is_candidate).collect();
    let namespaces = candidates.iter().flat_map(|&id| hierarchy.list_owned_namespaces(id));

    let mut visible = BTreeSet::new();
    for id in affected_objects.into_iter().filter(is_candidate).chain(candidates.iter().copied()).chain(namespaces) {
        insert_with_references(hierarchy, id, &mut visible);
    }
    let omitted_count = candidates.iter().filter(|id| !visible.contains(id)).count();
    Selection { visible, omitted_count }
}

/// Returns the objects that are changed or have a finding, highest level first. `tenant` restricts them to its own.
fn list_affected_objects<'a>(hierarchy: &Hierarchy<'a>, tenant: Option<NodeId<'a>>) -> Vec<NodeId<'a>> {
    let is_changed = |id| hierarchy.get_input(id).is_some_and(|input| input.pane == Pane::Manifests);
    let mut objects: Vec<_> = hierarchy
        .object_ids()
        .filter(|&id| is_changed(id) || hierarchy.get_level(id).is_some())
        .filter(|&id| tenant.is_none_or(|tenant| hierarchy.find_root(id) == tenant))
        .collect();
    objects.sort_by_key(|&id| Reverse(hierarchy.get_level(id)));
    objects
}

/// Returns the first distinct roots of `affected_objects`. If there is none, returns the first tenant, or else the
/// root of the first object.
fn select_roots<'a>(hierarchy: &Hierarchy<'a>, affected_objects: &[NodeId<'a>]) -> Vec<NodeId<'a>> {
    if affected_objects.is_empty() {
        let first_tenant = hierarchy.object_ids().find(|id| id.kind == NodeKind::Tenant);
        return Vec::from_iter(
            first_tenant.or_else(|| hierarchy.object_ids().next()).map(|id| hierarchy.find_root(id)),
        );
    }
    let mut roots = Vec::new();
    for root in affected_objects.iter().map(|&id| hierarchy.find_root(id)) {
        if roots.len() < MAX_EXPANDED_ROOTS && !roots.contains(&root) {
            roots.push(root);
        }
    }
    roots
}

/// Inserts `id` and its ancestors, and then the targets of its references, highest level first.
fn insert_with_references<'a>(hierarchy: &Hierarchy<'a>, id: NodeId<'a>, visible: &mut BTreeSet<NodeId<'a>>) {
    if visible.len() >= MAX_NODES || visible.contains(&id) {
        return;
    }
    visible.extend(hierarchy.ancestors(id));
    let mut references = hierarchy.list_references(id);
    references.sort_by_cached_key(|(_, findings)| Reverse(find_highest_level(findings.iter().copied())));
    for (target, _) in references {
        insert_with_references(hierarchy, target, visible);
    }
}
