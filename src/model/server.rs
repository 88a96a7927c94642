//! `MCPGServer`: an MCP server that the operator runs, and may federate into a gateway.

use std::borrow::Cow;
use std::collections::HashMap;

use super::governance::{Governance, GovernanceFields, GovernanceMap};
use super::reference::Reference;
use super::{gateway, mcpg};
use crate::engine::Checker;
use crate::store::{ApiResource, Index, IndexedObject, KeySink, LookupResult, Projection};
use crate::value::Node;

pub static RESOURCE: ApiResource = mcpg::define_namespaced("MCPGServer", "mcpgservers");

/// Keyed by `[namespace, name]` of the gateway that the server is federated into.
pub static FEDERATION_BY_GATEWAY: Index<FederatedServer> = Index::new(
    &RESOURCE,
    extract_gateway_key,
    &[
        "spec.federate.gatewayRef",
        "spec.federate.name",
        "spec.federate.toolPrefix",
        "spec.federate.governance.allow_if",
        "spec.federate.governance.minimum_trust",
        "spec.federate.governance.required_scopes",
    ],
)
.with_namespace_key();

/// Returns the reference to the gateway that the server is federated into.
pub fn collect_references<'a>(server: Node<'a>, namespace: &'a str) -> Vec<Reference<'a>> {
    Vec::from_iter(Federation::from_server(server).and_then(|federation| {
        Reference::to_object(federation.node, &gateway::RESOURCE, namespace, federation.gateway_name().str_or_empty())
    }))
}

/// A server's `spec.federate`, with the operator's defaults.
#[derive(Clone, Copy)]
pub struct Federation<'a> {
    pub node: Node<'a>,
    pub name: &'a str,
}

impl<'a> Federation<'a> {
    /// Reads the federation of the server under evaluation, and scopes its violations to its gateway: after an UPDATE
    /// to another gateway, none is inherited.
    pub fn from_request(checker: &mut Checker, server: Node<'a>) -> Option<Self> {
        let federation = Federation::from_server(server)?;
        checker.set_violation_scope(federation.gateway_name().str_or_empty());
        Some(federation)
    }

    /// Returns `None` if `server` is not federated.
    pub fn from_server(server: Node<'a>) -> Option<Self> {
        let node = server.get("spec.federate").as_object()?;
        Some(Federation {
            node,
            name: node.get("name").as_str().unwrap_or_else(|| server.get("metadata.name").str_or_empty()),
        })
    }

    pub fn gateway_name(self) -> Node<'a> {
        self.node.get("gatewayRef.name")
    }

    /// Returns `toolPrefix`, which defaults to the federation name followed by a dot.
    pub fn tool_prefix(self) -> Cow<'a, str> {
        self.node.get("toolPrefix").as_str().map_or_else(|| [self.name, "."].concat().into(), Cow::from)
    }

    pub fn governance(self) -> GovernanceFields<'a> {
        GovernanceFields::from_source(self.node)
    }

    /// Returns the schemaless field `key` if it is an object. A separate rule reports any other type.
    pub fn schemaless_field(self, key: &'a str) -> Option<Node<'a>> {
        let node = self.node.get(key);
        node.value()?.as_map().map(|_| node.schemaless())
    }
}

fn extract_gateway_key(server: Node, add_key: KeySink) {
    if let Some(name) = server.get("spec.federate.gatewayRef.name").as_str() {
        add_key(&[server.get("metadata.namespace").str_or_empty(), name]);
    }
}

/// The fields of a server's federation that other objects can conflict with.
#[derive(Default)]
pub struct FederatedServer {
    name: String,
    tool_prefix: String,
    /// `None` if the server is not federated.
    governance: Option<Governance>,
}

impl Projection for FederatedServer {
    fn from_object(server: Node) -> Self {
        Federation::from_server(server).map_or_else(FederatedServer::default, |federation| FederatedServer {
            name: federation.name.into(),
            tool_prefix: federation.tool_prefix().into(),
            governance: Some(federation.governance().to_governance()),
        })
    }
}

/// The federations of all servers of one gateway.
pub struct FederationAggregate {
    /// By tool prefix.
    pub federations: GovernanceMap,
    pub names: ServersByValue,
    pub tool_prefixes: ServersByValue,
}

/// The names of the servers that have each value of one field.
#[derive(Default)]
pub struct ServersByValue(HashMap<String, Vec<String>>);

impl ServersByValue {
    fn new(servers: &[IndexedObject<FederatedServer>], get_value: fn(&FederatedServer) -> &String) -> Self {
        let mut servers_by_value = ServersByValue::default();
        servers.iter().for_each(|server| {
            servers_by_value.0.entry(get_value(server).clone()).or_default().push(server.name.into())
        });
        servers_by_value
    }

    /// Returns whether a server other than `server` has `value`.
    pub fn is_used_by_other(&self, server: &str, value: &str) -> bool {
        self.0.get(value).is_some_and(|names| names.iter().any(|name| name != server))
    }
}

impl LookupResult<FederatedServer> {
    pub fn aggregate(&self) -> &FederationAggregate {
        self.get_or_init_aggregate(|servers| {
            let servers: Vec<_> = servers.collect();
            let federations =
                servers.iter().filter_map(|server| Some((server.tool_prefix.clone(), server.governance?)));
            FederationAggregate {
                federations: GovernanceMap::new(federations.collect()),
                names: ServersByValue::new(&servers, |server| &server.name),
                tool_prefixes: ServersByValue::new(&servers, |server| &server.tool_prefix),
            }
        })
    }
}
