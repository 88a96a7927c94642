//! The nodes of the resource graph, by key and by owning tenant.

use std::collections::{BTreeMap, HashMap};
use std::sync::OnceLock;

use super::Edge;
use crate::model::reference::{ObjectKey, Reference};
use crate::model::{
    certificate, flux_source, gateway, helm_release, issuer, kustomization, mcpg_cluster, mirror, plugin, plugin_set,
    revocation_list, route, server, tenant,
};
use crate::store::{ApiResource, GroupVersionKind};
use crate::value::{CursorState, Node, Value};

/// Returns the references of an object in a namespace.
type ReferenceCollector = for<'a> fn(Node<'a>, &'a str) -> Vec<Reference<'a>>;

/// The resources whose objects are nodes.
static NODE_RESOURCES: [(&ApiResource, Option<ReferenceCollector>); 18] = [
    (&tenant::RESOURCE, None),
    (&gateway::RESOURCE, Some(gateway::collect_references)),
    (&route::RESOURCE, Some(route::collect_references)),
    (&server::RESOURCE, Some(server::collect_references)),
    (&plugin_set::RESOURCE, Some(plugin_set::collect_references)),
    (&plugin::RESOURCE, Some(plugin::collect_references)),
    (&mirror::RESOURCE, None),
    (&mcpg_cluster::RESOURCE, Some(mcpg_cluster::collect_references)),
    (&revocation_list::RESOURCE, None),
    (&certificate::RESOURCE, Some(certificate::collect_references)),
    (&issuer::RESOURCE, None),
    (&issuer::CLUSTER_RESOURCE, None),
    (&kustomization::RESOURCE, Some(kustomization::collect_references)),
    (&helm_release::RESOURCE, Some(helm_release::collect_references)),
    (&flux_source::GIT, None),
    (&flux_source::OCI, None),
    (&flux_source::BUCKET, None),
    (&flux_source::HELM, None),
];

/// A set of objects, with their references and the tenants that own their namespaces.
pub struct ResourceGraph<'a> {
    nodes: Vec<GraphNode<'a>>,
    node_index_by_key: BTreeMap<ObjectKey<'a>, usize>,
    owner_indexes_by_namespace: HashMap<&'a str, Vec<usize>>,
}

/// One object of a [`ResourceGraph`].
pub struct GraphNode<'a> {
    pub key: ObjectKey<'a>,
    pub object: &'a Value<'a>,
    /// The index of the object in the argument of [`ResourceGraph::new`].
    pub input_index: usize,
    collect_references: Option<ReferenceCollector>,
    edges: OnceLock<Vec<Edge>>,
}

impl<'a> ResourceGraph<'a> {
    /// Builds the graph of `objects`. An object whose kind neither has references nor can be referred to is skipped.
    pub fn new(objects: impl IntoIterator<Item = &'a Value<'a>>) -> Self {
        let nodes: Vec<_> =
            objects.into_iter().enumerate().filter_map(|(index, object)| GraphNode::new(index, object)).collect();
        let node_index_by_key: BTreeMap<_, _> =
            nodes.iter().enumerate().map(|(index, node)| (node.key, index)).collect();
        let mut owner_indexes_by_namespace = HashMap::<_, Vec<_>>::new();
        for &index in node_index_by_key.values() {
            for namespace in nodes[index].owned_namespaces() {
                owner_indexes_by_namespace.entry(namespace).or_default().push(index);
            }
        }
        ResourceGraph { nodes, node_index_by_key, owner_indexes_by_namespace }
    }

    /// Returns the node with `key`. If several objects have that key, it is the last.
    pub fn get(&self, key: ObjectKey) -> Option<&GraphNode<'a>> {
        let node_index_by_key: &BTreeMap<ObjectKey, usize> = &self.node_index_by_key;
        node_index_by_key.get(&key).map(|&index| &self.nodes[index])
    }

    /// Returns the node that [`get`](Self::get) returns for each key, sorted by key.
    pub fn nodes(&self) -> impl ExactSizeIterator<Item = &GraphNode<'a>> + Clone {
        self.node_index_by_key.values().map(|&index| &self.nodes[index])
    }

    /// Returns the tenants that list `namespace`, sorted by name. More than one is a violation.
    pub fn find_owners(&self, namespace: &str) -> impl Iterator<Item = &GraphNode<'a>> + Clone {
        self.owner_indexes_by_namespace.get(namespace).into_iter().flatten().map(|&index| &self.nodes[index])
    }

    /// Returns every object of `resource` in input order, including those with the same key.
    pub(super) fn filter_by_resource(&self, resource: &ApiResource) -> impl Iterator<Item = &GraphNode<'a>> {
        self.nodes.iter().filter(move |node| node.key.resource == resource)
    }
}

impl<'a> GraphNode<'a> {
    /// Returns `None` if objects of this kind are not nodes.
    pub fn new(input_index: usize, object: &'a Value<'a>) -> Option<Self> {
        let gvk = GroupVersionKind::from_object(object);
        let &(resource, collect_references) = NODE_RESOURCES.iter().find(|(resource, _)| resource.matches(&gvk))?;
        let [namespace, name] =
            ["metadata.namespace", "metadata.name"].map(|path| object.get_str(path).unwrap_or_default());
        let key = ObjectKey::new(resource, namespace, name);
        Some(GraphNode { key, object, input_index, collect_references, edges: OnceLock::new() })
    }

    /// Returns the references of this object. They are read on the first call, and their targets need not exist.
    pub fn edges(&self) -> &[Edge] {
        self.edges.get_or_init(|| {
            let cursor_state = CursorState::default();
            self.read_references(cursor_state.root(self.object)).into_iter().map(Edge::from).collect()
        })
    }

    /// Calls `read` with a cursor at the root of the object. A field of the wrong type reads as absent.
    pub(super) fn read_object<T>(&self, read: impl FnOnce(Node) -> T) -> T {
        read(CursorState::default().root(self.object))
    }

    /// Reads the references of this object with the cursor `root`.
    pub(super) fn read_references<'n>(&self, root: Node<'n>) -> Vec<Reference<'n>> {
        let collect = |collect_references: ReferenceCollector| {
            collect_references(root, root.get("metadata.namespace").lenient().str_or_empty())
        };
        self.collect_references.map(collect).unwrap_or_default()
    }

    /// Returns the namespaces of a tenant. Any other object has none.
    pub fn owned_namespaces(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let tenant = (*self.key.resource == tenant::RESOURCE).then_some(self.object);
        let namespaces = tenant.and_then(|tenant| tenant.get_path(tenant::NAMESPACES_FIELD)?.as_list());
        namespaces.into_iter().flatten().filter_map(Value::as_str)
    }
}
