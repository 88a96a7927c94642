//! Lists what loads the bytes of a plugin, in one or more clusters.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashSet};

use mcpg_policies::graph::{
    Artifact, ObjectKey, PLUGIN_USER_RESOURCES, PluginUse, ResourceGraph, Target, UseStatus, Via,
};
use mcpg_policies::model::{gateway, mcpg_cluster, revocation_list};
use mcpg_policies::value::Value;

use crate::manifest::Manifest;
use crate::manifest_set::ManifestSet;
use crate::object_ref::ObjectRef;

/// The objects of one cluster.
pub struct ClusterManifests<'a> {
    /// `None` for the objects that no Flux cluster deploys, such as those of a snapshot or of the live cluster.
    pub name: Option<&'a str>,
    pub manifests: ManifestSet<'a>,
}

/// Selects the bytes to search for.
#[derive(Clone, Copy)]
pub enum PluginQuery<'a> {
    /// The name of an MCPGPlugin.
    Name(&'a str),
    /// The SHA-256 of an artifact or of an image's manifest, in lowercase hexadecimal.
    Hash(&'a str),
}

/// The result of a search for the bytes of a plugin.
pub struct PluginUsage<'a> {
    /// See [`Artifact::hashes`].
    pub hashes: BTreeSet<String>,
    /// See [`Artifact::is_manifest_digest`].
    pub is_manifest_digest: bool,
    /// Whether any cluster has an object of a kind that can load a plugin.
    pub has_candidates: bool,
    /// Grouped by cluster.
    pub uses: Vec<ObjectUse<'a>>,
}

/// One way in which an object loads the bytes, or may load them.
pub struct ObjectUse<'a> {
    pub cluster: Option<&'a str>,
    pub object: ObjectRef<'a>,
    /// The tenant that owns the object's namespace. Of several, which is a violation, it is the first by name.
    pub tenant: Option<String>,
    /// The object that it refers to, or the path of one of its fields. It is sanitized.
    pub via: String,
    pub status: UseStatus,
    /// The name of the revocation list that a gateway reads. `None` for other kinds.
    pub revocation_list: Option<String>,
}

impl<'a> PluginUsage<'a> {
    /// Searches `clusters` for `query`. Returns `None` if `query` is a name that no MCPGPlugin has.
    ///
    /// A reference that a named cluster cannot resolve is resolved among the unnamed objects, and the reverse. So a
    /// tenant's repository can be searched together with a snapshot of the platform.
    pub fn search(query: PluginQuery, clusters: &'a [ClusterManifests<'a>]) -> Option<Self> {
        let values: Vec<_> = clusters.iter().map(|cluster| list_graph_values(cluster, clusters)).collect();
        let graphs: Vec<_> = values.iter().map(|values| ResourceGraph::new(values.iter().map(Cow::as_ref))).collect();
        let artifact = match query {
            PluginQuery::Name(name) => Artifact::from_plugin(name, &graphs)?,
            PluginQuery::Hash(hash) => Artifact::from_hash(hash, &graphs),
        };
        let uses = clusters.iter().zip(&graphs).flat_map(|(cluster, graph)| {
            let uses = graph.find_plugin_uses(&artifact).into_iter();
            uses.filter_map(move |plugin_use| ObjectUse::new(&plugin_use, cluster, graph))
        });
        let mut nodes = graphs.iter().flat_map(ResourceGraph::nodes);
        Some(PluginUsage {
            hashes: artifact.hashes().clone(),
            is_manifest_digest: artifact.is_manifest_digest(),
            has_candidates: nodes.any(|node| PLUGIN_USER_RESOURCES.contains(&node.key.resource)),
            uses: uses.collect(),
        })
    }

    /// Returns the uses that have `status`.
    pub fn filter_by_status(&self, status: UseStatus) -> impl Iterator<Item = &ObjectUse<'a>> {
        self.uses.iter().filter(move |object_use| object_use.status == status)
    }
}

impl<'a> ObjectUse<'a> {
    /// Returns `None` if the object of `plugin_use` does not belong to `cluster`.
    fn new(plugin_use: &PluginUse, cluster: &'a ClusterManifests, graph: &ResourceGraph) -> Option<Self> {
        let PluginUse { node, via, status } = plugin_use;
        let object = cluster.manifests.objects().get(node.input_index)?.object_ref();
        let list_name = node.edges().iter().find_map(|edge| match edge.target() {
            Target::Object(key) if *key.resource == revocation_list::RESOURCE => Some(key.name),
            _ => None,
        });
        let is_gateway = *node.key.resource == gateway::RESOURCE;
        Some(ObjectUse {
            cluster: cluster.name,
            object,
            tenant: object.namespace.and_then(|name| graph.find_owners(name).next()).map(|node| node.key.name.into()),
            via: match *via {
                Via::Object(ObjectKey { namespace, resource, name }) => {
                    ObjectRef { group: resource.group, kind: resource.kind, namespace, name }.to_string()
                }
                Via::Field(ref path) => path.to_string(),
            },
            status: *status,
            revocation_list: is_gateway.then(|| list_name.unwrap_or(revocation_list::DEFAULT_NAME).into()),
        })
    }
}

/// Returns the objects of `cluster`, followed by the others among `clusters` that can resolve its references.
fn list_graph_values<'a>(cluster: &'a ClusterManifests, clusters: &'a [ClusterManifests]) -> Vec<Cow<'a, Value<'a>>> {
    let own_objects = cluster.manifests.objects();
    let own_references: HashSet<_> = own_objects.iter().map(Manifest::object_ref).collect();
    let other_objects = (clusters.iter())
        .filter(|other| other.name.is_some() != cluster.name.is_some())
        .flat_map(|other| other.manifests.objects())
        .filter(|object| !own_references.contains(&object.object_ref()));
    own_objects.iter().chain(other_objects).map(withhold_unknown_values).collect()
}

/// Returns the value of `object`, in which each unknown variable, encrypted value and masked reference is opaque.
fn withhold_unknown_values<'a>(object: &'a Manifest) -> Cow<'a, Value<'a>> {
    // Of the fields that a `v1` snapshot omits, only this one is optional, so its absence cannot be detected.
    object.withhold_unavailable_values(|| mcpg_cluster::RESOURCE.matches(&object.gvk()).then_some("spec.pluginRef"))
}
