//! `change.deletesReferenced` and `change.removesTenant`: what a change takes away from the objects that remain.

use std::collections::{HashMap, HashSet};

use mcpg_policies::Finding;
use mcpg_policies::display::Quoted;
use mcpg_policies::engine::builtin;
use mcpg_policies::graph::{GraphNode, ResourceGraph, Target};
use mcpg_policies::model::{plugin, tenant};
use mcpg_policies::value::{FieldPath, Value};

use super::result::EntryResult;
use crate::comparison::ChangeKind;
use crate::linter::change_set::ChangeSet;
use crate::linter::evaluator::ChangeEvaluator;
use crate::object_ref::ObjectRef;
use crate::truncated_list::format_truncated_list;

const MAX_NAMED_OBJECTS: usize = 3;

pub(super) fn add_dependent_findings<'a>(
    evaluator: &ChangeEvaluator<'a>,
    change_set: &'a ChangeSet<'a>,
    results: &mut [EntryResult<'a>],
) {
    let removes_something = |result: &&mut EntryResult| match result.entry.kind {
        ChangeKind::Deleted => true,
        // After an error, a namespace can have an owner that was not loaded.
        ChangeKind::Updated => {
            tenant::RESOURCE.matches(&result.entry.subject.object.gvk()) && change_set.errors.is_empty()
        }
        ChangeKind::Created | ChangeKind::Unchanged => false,
    };
    let results: Vec<_> = results.iter_mut().filter(removes_something).collect();
    if results.is_empty() {
        return;
    }
    let graph = ResourceGraph::new(change_set.final_state());
    let dependents = Dependents::new(&graph);
    for result in results {
        let Some(base_node) = result.entry.base_version.and_then(|base| GraphNode::new(0, base.value())) else {
            continue;
        };
        let reference_finding =
            (result.entry.kind == ChangeKind::Deleted).then(|| dependents.report_references(&base_node)).flatten();
        let findings = reference_finding.map(|finding| (builtin::DELETES_REFERENCED, finding)).into_iter();
        let findings = findings
            .chain(dependents.report_unowned_namespaces(&base_node).map(|finding| (builtin::REMOVES_TENANT, finding)));
        let object = result.entry.subject.object;
        result.add_own_findings(findings.filter_map(|(rule, finding)| evaluator.apply_settings(rule, finding, object)));
    }
}

/// The objects of the final state, by what they depend on.
struct Dependents<'g, 'a> {
    graph: &'g ResourceGraph<'a>,
    by_target: HashMap<Target<'g>, Vec<&'g GraphNode<'a>>>,
    /// Only the MCPG objects.
    by_namespace: HashMap<&'a str, Vec<&'g GraphNode<'a>>>,
    plugin_ids: HashSet<&'a str>,
}

impl<'g, 'a> Dependents<'g, 'a> {
    fn new(graph: &'g ResourceGraph<'a>) -> Self {
        let (by_target, by_namespace, plugin_ids) = Default::default();
        let mut dependents = Dependents { graph, by_target, by_namespace, plugin_ids };
        for node in graph.nodes() {
            // The operator does not resolve a disabled entry.
            let targets: HashSet<_> =
                node.edges().iter().filter(|edge| edge.is_enabled).map(|edge| edge.target()).collect();
            targets.into_iter().for_each(|target| dependents.by_target.entry(target).or_default().push(node));
            if let Some(namespace) = node.key.namespace.filter(|_| node.key.resource.group == tenant::RESOURCE.group) {
                dependents.by_namespace.entry(namespace).or_default().push(node);
            }
            dependents.plugin_ids.extend(get_plugin_id(node));
        }
        dependents
    }

    /// Returns a finding if an object refers to `deleted`.
    fn report_references(&self, deleted: &GraphNode<'g>) -> Option<Finding> {
        let id_target = get_plugin_id(deleted).filter(|id| !self.plugin_ids.contains(id)).map(Target::PluginId);
        let targets = id_target.into_iter().chain([Target::Object(deleted.key)]);
        let referrers: Vec<_> = targets.filter_map(|target| self.by_target.get(&target)).flatten().copied().collect();
        (!referrers.is_empty()).then(|| {
            Finding::new(
                builtin::DELETES_REFERENCED,
                FieldPath::from_dotted("metadata.name"),
                format!("this object is deleted, but is still referred to by {}", format_objects(&referrers)),
                "Keep it, or change or delete what refers to it.",
            )
        })
    }

    /// Returns a finding for each namespace of `base_tenant` that has objects and no owner.
    fn report_unowned_namespaces(&self, base_tenant: &GraphNode) -> impl Iterator<Item = Finding> {
        let unowned =
            base_tenant.owned_namespaces().filter(|namespace| self.graph.find_owners(namespace).next().is_none());
        unowned.filter_map(|namespace| {
            let (namespace, objects) = (Quoted(namespace), format_objects(self.by_namespace.get(namespace)?));
            Some(Finding::new(
                builtin::REMOVES_TENANT,
                FieldPath::from_dotted(tenant::NAMESPACES_FIELD),
                format!("the namespace {namespace} loses its tenant, so no limit applies to {objects}"),
                "Delete the namespace's MCPG objects too, or list it in another MCPGTenant.",
            ))
        })
    }
}

fn get_plugin_id<'a>(node: &GraphNode<'a>) -> Option<&'a str> {
    let object: &'a Value = node.object;
    (*node.key.resource == plugin::RESOURCE).then(|| object.get_str("spec.pluginId")).flatten()
}

/// Formats the first of `nodes`, and the number of the others.
fn format_objects(nodes: &[&GraphNode]) -> String {
    format_truncated_list(nodes.iter().map(|node| ObjectRef::from(node.key)), MAX_NAMED_OBJECTS)
}
