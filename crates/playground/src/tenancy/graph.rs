//! The nodes and edges that the page draws.

use std::collections::{BTreeMap, BTreeSet};

use mcpg_check::LocatedFinding;
use mcpg_policies::graph::ResourceGraph;
use serde::Serialize;
use tsify::Tsify;

use super::hierarchy::{GraphInput, Hierarchy};
use super::node_id::{NodeId, NodeKind};
use super::quotas::{QuotaIndex, QuotaUsage};
use super::selection::{Selection, select_nodes};
use super::tenant_summary::{TenantSummary, summarize_tenants};
use crate::level::{LevelView, find_highest_level};
use crate::object_ref::PaneObjectRef;

/// The content of the Tenancy tab.
#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub(crate) struct TenancyGraph {
    tenants: Vec<TenantSummary>,
    nodes: Vec<GraphNode>,
    edges: Vec<GraphEdge>,
    /// The edges that have a finding, but whose target exceeds the node limit.
    omitted_edges: Vec<GraphEdge>,
    /// The number of objects of the visible tenants that exceed the node limit.
    omitted_count: usize,
}

/// A node of the diagram.
#[derive(Serialize, Tsify)]
struct GraphNode {
    id: String,
    /// The id of the node that contains this one.
    parent: Option<String>,
    kind: NodeKind,
    name: String,
    /// The highest level of the findings on the object.
    level: Option<LevelView>,
    /// The object that declares the node. It is null if the node is only referred to.
    declaration: Option<PaneObjectRef>,
    /// The quotas of which the node uses any amount.
    quotas: Vec<QuotaUsage>,
}

/// A reference between two nodes, given by their ids.
#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
struct GraphEdge {
    from: String,
    to: String,
    /// The highest level of the findings about the reference.
    level: Option<LevelView>,
    /// The paths of those findings, which are on the object of `from`.
    finding_paths: BTreeSet<String>,
}

impl GraphEdge {
    fn new(((from, to), findings): ((NodeId, NodeId), Vec<&LocatedFinding>)) -> Self {
        GraphEdge {
            from: from.to_string(),
            to: to.to_string(),
            finding_paths: findings.iter().map(|located| located.finding.path.to_string()).collect(),
            level: find_highest_level(findings),
        }
    }
}

impl TenancyGraph {
    /// Builds the graph of `inputs`. If two of them are the same object, the later one is used.
    ///
    /// The graph shows `selected_tenant`, or by default the tenants that have a changed object, a finding, or one of
    /// `deletion_namespaces`, from which objects are deleted.
    pub(crate) fn new(
        inputs: &[GraphInput],
        selected_tenant: Option<&str>,
        deletion_namespaces: &BTreeSet<&str>,
    ) -> Self {
        let resource_graph = ResourceGraph::new(inputs.iter().map(|input| &input.manifest.value));
        let hierarchy = Hierarchy::new(inputs, &resource_graph);
        let quota_index = QuotaIndex::new(&hierarchy);
        let Selection { visible, omitted_count } = select_nodes(&hierarchy, selected_tenant, deletion_namespaces);

        let mut findings_by_edge = BTreeMap::<_, Vec<_>>::new();
        // A namespace is declared by its tenant, and an inline plugin by its gateway.
        let mut declaring_objects = BTreeMap::new();
        for &from in &visible {
            for (to, findings) in hierarchy.list_references(from) {
                if visible.contains(&to) || !findings.is_empty() {
                    findings_by_edge.entry((from, to)).or_default().extend(findings);
                }
                if to.kind == NodeKind::InlinePlugin {
                    declaring_objects.insert(to, from);
                }
            }
            if from.kind == NodeKind::Namespace
                && let Some(tenant) = hierarchy.find_parent(from)
            {
                declaring_objects.insert(from, tenant);
            }
        }

        let nodes = visible.iter().map(|&id| GraphNode {
            id: id.to_string(),
            parent: hierarchy.find_parent(id).map(|parent| parent.to_string()),
            kind: id.kind,
            name: id.name.into(),
            level: hierarchy.get_level(id),
            declaration: hierarchy
                .get_input(*declaring_objects.get(&id).unwrap_or(&id))
                .map(|input| PaneObjectRef { pane: input.pane, object: input.manifest.object_ref().into() }),
            quotas: quota_index.compute_usage(id).into_iter().filter(|quota| quota.used > 0).collect(),
        });
        let (edges, omitted_edges): (Vec<_>, _) =
            findings_by_edge.into_iter().partition(|((_, to), _)| visible.contains(to));
        TenancyGraph {
            tenants: summarize_tenants(&hierarchy, &quota_index, &visible),
            nodes: nodes.collect(),
            edges: edges.into_iter().map(GraphEdge::new).collect(),
            omitted_edges: omitted_edges.into_iter().map(GraphEdge::new).collect(),
            omitted_count,
        }
    }
}
