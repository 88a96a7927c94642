//! An MCPGTenant, as far as a report needs it.

use mcpg_policies::graph::GraphNode;

/// One version of an MCPGTenant in one cluster.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ClusterTenant<'a> {
    /// `None` unless the report has named clusters.
    pub cluster: Option<&'a str>,
    pub name: &'a str,
    pub namespaces: Vec<&'a str>,
    /// The value of its `identityAttribute`.
    pub identity: Option<&'a str>,
}

impl<'a> ClusterTenant<'a> {
    pub(crate) fn from_node(tenant: &GraphNode<'a>) -> Self {
        ClusterTenant {
            cluster: None,
            name: tenant.key.name,
            namespaces: tenant.owned_namespaces().collect(),
            identity: tenant.object.get_str("spec.identityAttribute.value"),
        }
    }

    /// Returns every text that identifies the tenant: its name, its identity and its namespaces.
    pub(crate) fn iter_aliases(&self) -> impl Iterator<Item = &'a str> {
        [self.name].into_iter().chain(self.identity).chain(self.namespaces.iter().copied())
    }
}
