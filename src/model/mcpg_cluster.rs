//! `MCPGCluster`: the backend through which a gateway's replicas coordinate.

use super::reference::Reference;
use super::{mcpg, plugin};
use crate::store::{ApiResource, Index, Projection};
use crate::value::Node;

pub static RESOURCE: ApiResource = mcpg::define_cluster_scoped("MCPGCluster", "mcpgclusters");

/// The default backend. It provides no coordination.
pub const SINGLE_NODE_BACKEND: &str = "single_node";

/// The backend that the operator runs for a cluster with `spec.managed`.
const MANAGED_BACKEND: &str = "nats";

pub static BACKEND_BY_NAME: Index<ClusterBackend> = Index::by_name(&RESOURCE, &["spec.backend", "spec.managed"]);

/// Returns `spec.backend`, or its default.
pub fn get_backend<'a>(cluster: Node<'a>) -> &'a str {
    cluster.get("spec.backend").as_str().unwrap_or(SINGLE_NODE_BACKEND)
}

/// Returns whether the operator runs the backend itself.
pub fn is_managed(cluster: Node) -> bool {
    cluster.get("spec.managed").as_object().is_some()
}

/// Returns the backend that gateways connect to. In a managed cluster, `spec.backend` keeps its default and is unused.
pub fn get_effective_backend<'a>(cluster: Node<'a>) -> &'a str {
    if is_managed(cluster) { MANAGED_BACKEND } else { get_backend(cluster) }
}

/// Returns the `spec.pluginId` of a plugin that implements the cluster's backend.
pub fn format_backend_plugin_id(cluster: Node) -> String {
    ["dev.mcpg.cluster.", get_effective_backend(cluster)].concat()
}

/// Returns the reference to the `MCPGPlugin` that implements the backend.
pub fn get_plugin_ref(cluster: Node) -> Node {
    cluster.get("spec.pluginRef")
}

/// Returns the reference to the cluster's plugin.
pub fn collect_references<'a>(cluster: Node<'a>, namespace: &'a str) -> Vec<Reference<'a>> {
    Vec::from_iter(Reference::from_name_field(get_plugin_ref(cluster), &plugin::RESOURCE, namespace))
}

pub struct ClusterBackend {
    pub is_single_node: bool,
}

impl Projection for ClusterBackend {
    fn from_object(cluster: Node) -> Self {
        ClusterBackend { is_single_node: get_effective_backend(cluster) == SINGLE_NODE_BACKEND }
    }
}
