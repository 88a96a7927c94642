//! The list of tenants below the diagram.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use tsify::Tsify;

use super::hierarchy::Hierarchy;
use super::node_id::{NodeId, NodeKind};
use super::quotas::{QuotaIndex, QuotaUsage};
use crate::level::LevelView;

/// One item of the tenant list.
#[derive(Default, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub(super) struct TenantSummary {
    name: String,
    /// The namespaces that the tenant lists.
    namespaces: Vec<String>,
    /// The highest level of the findings on the tenant and its objects.
    level: Option<LevelView>,
    /// The number of objects in the tenant's namespaces.
    object_count: usize,
    /// The quota with the highest utilization.
    quota: Option<QuotaUsage>,
    /// Whether the diagram shows the tenant.
    is_visible: bool,
}

/// Returns a summary of every tenant, sorted by descending level and then by name.
pub(super) fn summarize_tenants<'a>(
    hierarchy: &Hierarchy<'a>,
    quota_index: &QuotaIndex<'a>,
    visible: &BTreeSet<NodeId<'a>>,
) -> Vec<TenantSummary> {
    let mut summaries = BTreeMap::<NodeId, TenantSummary>::new();
    for id in hierarchy.object_ids() {
        let root = hierarchy.find_root(id);
        if root.kind != NodeKind::Tenant {
            continue;
        }
        let summary = summaries.entry(root).or_insert_with(|| TenantSummary {
            name: root.name.into(),
            namespaces: hierarchy.list_owned_namespaces(root).map(|namespace| namespace.name.into()).collect(),
            is_visible: visible.contains(&root),
            ..TenantSummary::default()
        });
        summary.level = summary.level.max(hierarchy.get_level(id));
        summary.object_count += usize::from(id != root);
        let quotas = hierarchy.list_owned_namespaces(id).chain([id]).flat_map(|id| quota_index.compute_usage(id));
        summary.quota = quotas.chain(summary.quota).max_by_key(QuotaUsage::utilization_key);
    }
    let mut summaries: Vec<_> = summaries.into_values().collect();
    summaries.sort_by_key(|summary| Reverse(summary.level));
    summaries
}
