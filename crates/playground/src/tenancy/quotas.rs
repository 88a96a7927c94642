//! Computes how much of its tenant's quotas a namespace or a gateway uses.

use std::collections::HashMap;

use mcpg_policies::model::gateway::Gateway;
use mcpg_policies::model::tenant::Quotas;
use mcpg_policies::store::Projection;
use mcpg_policies::value::CursorState;
use serde::Serialize;
use tsify::Tsify;

use super::hierarchy::Hierarchy;
use super::node_id::{NodeId, NodeKind};

/// The usage of one quota.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Tsify)]
pub(super) struct QuotaUsage {
    /// A plural noun for what is counted, such as "routes".
    resource: &'static str,
    pub(super) used: i64,
    limit: i64,
}

impl QuotaUsage {
    /// Returns a key that sorts exceeded quotas last, and otherwise by the fraction that is used.
    pub(super) fn utilization_key(&self) -> (bool, i64) {
        (self.used > self.limit, self.used.saturating_mul(1000) / self.limit.max(1))
    }
}

/// The quotas of each tenant, and the number of objects of each kind in each namespace.
pub(super) struct QuotaIndex<'a> {
    hierarchy: &'a Hierarchy<'a>,
    quotas_by_tenant: HashMap<NodeId<'a>, Quotas>,
    object_counts: HashMap<(&'a str, NodeKind), i64>,
}

impl<'a> QuotaIndex<'a> {
    pub(super) fn new(hierarchy: &'a Hierarchy<'a>) -> Self {
        let mut index = QuotaIndex { hierarchy, quotas_by_tenant: HashMap::new(), object_counts: HashMap::new() };
        let cursor_state = CursorState::default();
        for id in hierarchy.object_ids() {
            if let Some(namespace) = id.namespace {
                *index.object_counts.entry((namespace, id.kind)).or_default() += 1;
            } else if id.kind == NodeKind::Tenant
                && let Some(tenant) = hierarchy.get_input(id)
            {
                index.quotas_by_tenant.insert(id, Quotas::from_object(cursor_state.root(&tenant.manifest.value)));
            }
        }
        index
    }

    /// Returns the usage of each quota that applies to `id`. Only namespaces and gateways have any.
    pub(super) fn compute_usage(&self, id: NodeId<'a>) -> Vec<QuotaUsage> {
        // If several tenants list the namespace, the lowest limit applies.
        let find_usage = |resource, used, get_limit: fn(&Quotas) -> Option<i64>| {
            let owners = self.hierarchy.find_owners(id.namespace.unwrap_or(id.name));
            let limit = owners.filter_map(|owner| get_limit(self.quotas_by_tenant.get(&owner)?)).min()?;
            Some(QuotaUsage { resource, used, limit })
        };
        let count_objects = |kind| self.object_counts.get(&(id.name, kind)).copied().unwrap_or_default();
        match id.kind {
            NodeKind::Namespace => [
                find_usage("gateways", count_objects(NodeKind::Gateway), |quotas| quotas.gateways),
                find_usage("plugin sets", count_objects(NodeKind::PluginSet), |quotas| quotas.plugin_sets),
                find_usage("routes", count_objects(NodeKind::Route), |quotas| quotas.routes),
            ]
            .into_iter()
            .flatten()
            .collect(),
            NodeKind::Gateway => Vec::from_iter(self.hierarchy.get_input(id).and_then(|gateway| {
                let (replica_count, _) = Gateway(CursorState::default().root(&gateway.manifest.value)).max_replicas();
                find_usage("replicas", replica_count, |quotas| quotas.replicas)
            })),
            _ => Vec::new(),
        }
    }
}
