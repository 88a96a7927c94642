//! Corrects `route.tools.exposed` for a change to both a route and the namespaces that its gateway accepts.
//!
//! The rule takes the acceptance from the stored gateway, which here is that of the final state.

use std::collections::{HashMap, HashSet};

use mcpg_policies::Request;
use mcpg_policies::model::gateway::{self, GatewayRouting};
use mcpg_policies::model::route::{self, Route};
use mcpg_policies::rules::route_acceptance::TOOLS_EXPOSED;
use mcpg_policies::store::Projection;
use mcpg_policies::value::{CursorState, FieldPath, Value};

use super::deletions::run_deletion;
use super::pairing::DiffEntry;
use super::result::EntryResult;
use crate::comparison::ChangeKind;
use crate::linter::change_set::ChangeSet;
use crate::linter::evaluator::ChangeEvaluator;
use crate::object_ref::ObjectRef;

/// Adds the tools that are opened by removing both a route and the acceptance of its namespace.
///
/// Admission denies whichever of the two comes first. In the final state each looks harmless: the route is not accepted,
/// and the namespace has no route. So the changes to routes are also evaluated as if they came first.
pub(super) fn add_combined_exposures<'a>(
    evaluator: &ChangeEvaluator<'a>,
    change_set: &'a ChangeSet<'a>,
    results: &mut [EntryResult<'a>],
) {
    let restored_gateways: Vec<_> = results.iter().map(|result| restore_accepted_namespaces(result.entry)).collect();
    if restored_gateways.iter().all(Option::is_none) {
        return;
    }
    let written = change_set.changes.iter().zip(&restored_gateways);
    let written = written.map(|(change, restored)| (change.object, restored.as_ref().unwrap_or(change.value())));
    let state = evaluator.build_state(written.chain(change_set.iter_unchanged()));
    for result in results.iter_mut().filter(|result| route::RESOURCE.matches(&result.entry.subject.object.gvk())) {
        let DiffEntry { kind, subject, base_version } = result.entry;
        let mut findings = match (kind, base_version) {
            (ChangeKind::Deleted, _) => run_deletion(evaluator.policy, &state, subject).0,
            (ChangeKind::Updated, Some(base_version)) => {
                let request = Request::update(subject.value(), base_version.value());
                evaluator.evaluate_rule(&state, TOOLS_EXPOSED, subject.object, request)
            }
            _ => continue,
        };
        findings.retain(|finding| finding.rule == TOOLS_EXPOSED.id);
        result.add_own_findings(findings);
    }
}

/// Removes the findings on the routes that their gateway accepts only after the change. They restricted nothing.
pub(super) fn remove_exposures_of_inactive_routes(results: &mut [EntryResult]) {
    let updated = results.iter().map(|result| result.entry).filter(|entry| entry.kind == ChangeKind::Updated);
    let base_gateways =
        updated.filter_map(|entry| entry.base_version).filter(|base| gateway::RESOURCE.matches(&base.object.gvk()));
    let base_routing_by_gateway: HashMap<_, _> = base_gateways
        .map(|base| {
            let ObjectRef { namespace, name, .. } = base.object.object_ref();
            (
                [namespace.unwrap_or_default(), name],
                GatewayRouting::from_object(CursorState::default().root(base.value())),
            )
        })
        .collect();
    let was_inactive = |entry: DiffEntry| {
        let base = entry.base_version.filter(|base| route::RESOURCE.matches(&base.object.gvk()))?;
        let cursor_state = CursorState::default();
        let route = Route::in_namespace(cursor_state.root(base.value()), base.object.object_ref().namespace?);
        Some(!base_routing_by_gateway.get(&route.gateway_key())?.accepts_namespace(route.namespace))
    };
    for result in results {
        result.findings.retain(|attributed| {
            attributed.finding.rule != TOOLS_EXPOSED.id || was_inactive(result.entry) != Some(true)
        });
    }
}

/// If `entry` is a gateway that stops accepting some namespaces, returns it with those namespaces added again.
fn restore_accepted_namespaces(entry: DiffEntry) -> Option<Value> {
    if entry.kind != ChangeKind::Updated || !gateway::RESOURCE.matches(&entry.subject.object.gvk()) {
        return None;
    }
    let [namespaces, base_namespaces] = [entry.subject, entry.base_version?].map(|version| {
        version.value().get_path(gateway::ACCEPTED_NAMESPACES_FIELD).and_then(Value::as_list).unwrap_or_default()
    });
    let accepted: HashSet<_> = namespaces.iter().map(Value::as_str).collect();
    if base_namespaces.iter().all(|namespace| accepted.contains(&namespace.as_str())) {
        return None;
    }
    let mut restored = entry.subject.value().clone();
    let path = FieldPath::from_dotted(gateway::ACCEPTED_NAMESPACES_FIELD);
    restored.set(&path, Value::List([namespaces, base_namespaces].concat()));
    Some(restored)
}
