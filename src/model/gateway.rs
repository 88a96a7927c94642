//! `MCPGGateway`: a deployment of the MCP gateway, with its config.

use std::collections::HashSet;

use super::gateway_config::GatewayConfig;
use super::object_copy::ObjectCopy;
use super::reference::{Reference, Target};
use super::tool_catalog::ToolCatalog;
use super::{mcpg, mcpg_cluster, plugin_set, revocation_list};
use crate::store::{ApiResource, Index, KeySink, LookupResult, Projection};
use crate::value::Node;

pub static RESOURCE: ApiResource = mcpg::define_namespaced("MCPGGateway", "mcpggateways");

/// The namespaces, besides its own, whose routes apply to the gateway.
pub const ACCEPTED_NAMESPACES_FIELD: &str = "spec.acceptedRouteNamespaces";

pub static BY_NAME: Index<()> = Index::by_name(&RESOURCE, &[]);

/// Lists the entire config, so only a custom rule that reads `gateway` uses it.
pub static OBJECT_BY_NAME: Index<ObjectCopy> = Index::by_name(&RESOURCE, &["spec"]);

/// Keyed by the name of its `MCPGCluster`.
pub static BY_CLUSTER_REF: Index<ClusterMember> =
    Index::new(&RESOURCE, extract_cluster_name, &["spec.clusterRef.name"]);

// Only these fields of the config are listed. The rest can be large, and can contain credentials.
pub static ROUTING_BY_NAME: Index<GatewayRouting> = Index::by_name(
    &RESOURCE,
    &[
        ACCEPTED_NAMESPACES_FIELD,
        "spec.pluginSetRef.name",
        "spec.config.gateway.control_plane.enabled",
        "spec.config.gateway.server.trust_subject_header",
        "spec.config.governance.policy.tool_access.cel_allow_if",
        "spec.config.governance.policy.tool_access.default_minimum_trust",
        "spec.config.governance.policy.tool_access.rules.tool_name",
        "spec.config.governance.policy.tool_access.rules.cel_allow_if",
        "spec.config.governance.policy.tool_access.rules.minimum_trust",
        "spec.config.governance.policy.tool_access.rules.required_scopes",
        "spec.config.mcp.capabilities.tools.name",
        "spec.config.mcp.capabilities.tools.governance.allow_if",
        "spec.config.mcp.capabilities.tools.governance.minimum_trust",
        "spec.config.mcp.capabilities.tools.governance.required_scopes",
        "spec.config.mcp.federations.name",
        "spec.config.mcp.federations.naming.tool_prefix",
        "spec.config.mcp.federations.governance.allow_if",
        "spec.config.mcp.federations.governance.minimum_trust",
        "spec.config.mcp.federations.governance.required_scopes",
        "spec.config.mcp.registries.name",
        "spec.config.plugins.id",
        "spec.config.plugins.ref",
        "spec.config.plugins.entries.id",
        "spec.config.plugins.entries.ref",
    ],
);

const PLUGIN_SET_REF: &str = "spec.pluginSetRef";
const REVOCATION_LIST_REF: &str = "spec.revocationListRef";
const CLUSTER_REF: &str = "spec.clusterRef";

/// Returns the references to the gateway's plugin set, revocation list and cluster, and to its inline plugins.
pub fn collect_references<'a>(gateway: Node<'a>, namespace: &'a str) -> Vec<Reference<'a>> {
    let named_references = [
        (PLUGIN_SET_REF, &plugin_set::RESOURCE),
        (REVOCATION_LIST_REF, &revocation_list::RESOURCE),
        (CLUSTER_REF, &mcpg_cluster::RESOURCE),
    ]
    .map(|(path, resource)| Reference::from_name_field(gateway.get(path), resource, namespace));
    let inline_plugins = Gateway(gateway)
        .config()
        .plugins()
        .map(|plugin| Some(Reference::new(plugin.entry, Target::InlinePlugin(plugin.id().non_blank_str()?))));
    named_references.into_iter().chain(inline_plugins).flatten().collect()
}

/// A cursor at the root of a gateway.
#[derive(Clone, Copy)]
pub struct Gateway<'a>(pub Node<'a>);

impl<'a> Gateway<'a> {
    pub fn config(self) -> GatewayConfig<'a> {
        GatewayConfig(self.0.get("spec.config").schemaless())
    }

    /// Returns the maximum number of replicas, including autoscaling, and the field that determines it.
    pub fn max_replicas(self) -> (i64, Node<'a>) {
        let read_count = |node: Node<'a>| node.as_i64().map(|count| (count, node));
        let replicas = self.0.get("spec.replicas");
        let fixed = read_count(replicas).unwrap_or((1, replicas));
        let Some(autoscaling) = self.autoscaling() else { return fixed };
        let maximum = read_count(autoscaling.get("maxReplicas")).unwrap_or(fixed);
        // The operator raises the maximum to the minimum.
        let (count, node) =
            read_count(autoscaling.get("minReplicas")).filter(|minimum| minimum.0 > maximum.0).unwrap_or(maximum);
        (count.max(1), node)
    }

    /// Returns `spec.autoscaling` if it is enabled.
    pub fn autoscaling(self) -> Option<Node<'a>> {
        Some(self.0.get("spec.autoscaling")).filter(|autoscaling| autoscaling.get("enabled").is_true())
    }

    pub fn plugin_set_name(self) -> Option<Node<'a>> {
        self.get_referenced_name(PLUGIN_SET_REF)
    }

    pub fn revocation_list_name(self) -> Option<Node<'a>> {
        self.get_referenced_name(REVOCATION_LIST_REF)
    }

    pub fn cluster_ref_name(self) -> Option<Node<'a>> {
        self.get_referenced_name(CLUSTER_REF)
    }

    pub fn accepted_namespaces(self) -> Node<'a> {
        self.0.get(ACCEPTED_NAMESPACES_FIELD)
    }

    /// Returns the `name` field of the reference at `path`, or `None` if the reference is not set.
    fn get_referenced_name(self, path: &'a str) -> Option<Node<'a>> {
        self.0.get(path).as_object().map(|reference| reference.get("name"))
    }
}

fn extract_cluster_name(gateway: Node, add_key: KeySink) {
    Gateway(gateway).cluster_ref_name().and_then(Node::non_blank_str).into_iter().for_each(|name| add_key(&[name]));
}

/// Marks the result of a lookup in [`BY_CLUSTER_REF`].
pub struct ClusterMember;

impl Projection for ClusterMember {
    fn from_object(_: Node) -> Self {
        ClusterMember
    }
}

impl LookupResult<ClusterMember> {
    /// Returns the namespaces of the gateways that use the cluster.
    pub fn namespaces(&self) -> &HashSet<String> {
        self.get_or_init_aggregate(|gateways| {
            gateways.map(|gateway| gateway.namespace.to_owned()).collect::<HashSet<_>>()
        })
    }
}

/// The fields of a gateway that the rules for routes and servers read.
pub struct GatewayRouting {
    namespace: String,
    accepted_namespaces: HashSet<String>,
    pub is_terminating: bool,
    pub plugin_set: Option<String>,
    pub tool_catalog: ToolCatalog,
}

impl Projection for GatewayRouting {
    fn from_object(object: Node) -> Self {
        let gateway = Gateway(object);
        GatewayRouting {
            namespace: object.get("metadata.namespace").str_or_empty().into(),
            accepted_namespaces: gateway.accepted_namespaces().string_items().map(String::from).collect(),
            is_terminating: mcpg::is_terminating(object),
            plugin_set: gateway.plugin_set_name().map(|name| name.str_or_empty().into()),
            tool_catalog: ToolCatalog::from_config(gateway.config()),
        }
    }
}

impl GatewayRouting {
    /// Returns whether the operator applies the routes in `namespace` to this gateway.
    pub fn accepts_namespace(&self, namespace: &str) -> bool {
        namespace == self.namespace || self.accepted_namespaces.contains(namespace)
    }

    /// Returns whether the gateway accepts routes from a namespace other than its own.
    pub fn is_shared(&self) -> bool {
        self.accepted_namespaces.iter().any(|namespace| *namespace != self.namespace)
    }
}
