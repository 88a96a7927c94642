//! Evaluates an object that only the base has.

use std::collections::HashSet;

use mcpg_policies::model::revocation_list::{self, DEFAULT_NAME, REVOCATIONS_FIELD};
use mcpg_policies::rules::revocation_format::HASH_REMOVED;
use mcpg_policies::rules::route_acceptance::{TOOLS_EXPOSED, is_exposure_acknowledged};
use mcpg_policies::value::{CursorState, FieldPath, Value, track_opaque_reads};
use mcpg_policies::{Finding, Level, Policy, Request};

use super::pairing::{BaseDiff, DiffEntry};
use super::result::EntryResult;
use crate::comparison::ChangeKind;
use crate::linter::change_set::{Change, ChangeSet};
use crate::linter::evaluator::{ChangeEvaluator, ObjectResult};
use crate::linter::probe::SkippedRule;
use crate::linter::state::ClusterState;

/// Evaluates the DELETE of `entry` as admission does, in the final state.
pub(super) fn evaluate_deletion<'a>(
    evaluator: &ChangeEvaluator<'a>,
    diff: &'a BaseDiff<'a>,
    change_set: &'a ChangeSet<'a>,
    entry: DiffEntry<'a>,
) -> EntryResult<'a> {
    let ((findings, skipped_rules), opaque_reads) = track_opaque_reads(|| {
        let (mut findings, skipped_rules) = run_deletion(evaluator.policy, &evaluator.after, entry.subject);
        if revocation_list::RESOURCE.matches(&entry.subject.object.gvk()) {
            findings.extend(report_removed_hashes(
                evaluator,
                entry.subject,
                list_kept_revocations(diff, change_set, entry.subject),
            ));
        }
        (findings, skipped_rules)
    });
    let details = ObjectResult { skipped_rules, opaque_reads, ..ObjectResult::default() };
    let mut result = EntryResult { entry, findings: Vec::new(), details };
    result.add_own_findings(findings);
    result
}

/// Returns the findings of deleting each [version](iter_versions) of `deleted` from `state`, and the skipped rules.
pub(super) fn run_deletion<'s>(
    policy: &Policy,
    state: &ClusterState<'s>,
    deleted: &Change<'s>,
) -> (Vec<Finding>, Vec<SkippedRule<'s>>) {
    let (mut findings, mut skipped_rules) = (Vec::new(), Vec::new());
    for value in iter_versions(deleted) {
        let (result, skipped) = state.evaluate(policy, Policy::evaluate, deleted.object, Request::delete(value));
        findings.extend(result.findings);
        skipped_rules.extend(skipped);
    }
    // The annotation can be in a commit that is not applied yet, or be set with kubectl.
    if iter_versions(deleted).any(|value| is_exposure_acknowledged(CursorState::default().root(value))) {
        findings
            .iter_mut()
            .filter(|finding| finding.rule == TOOLS_EXPOSED.id)
            .for_each(|finding| finding.level = Level::Warn);
    }
    (remove_repeated_findings(findings), skipped_rules)
}

/// Returns the version of the base, followed by that of the context if there is one. The cluster can store either.
fn iter_versions<'c, 'a>(deleted: &'c Change<'a>) -> impl Iterator<Item = &'c Value<'a>> {
    [deleted.value()].into_iter().chain(deleted.old_value())
}

/// Keeps the first of the findings that two versions of an object both have.
fn remove_repeated_findings(mut findings: Vec<Finding>) -> Vec<Finding> {
    let mut seen = HashSet::new();
    findings.retain(|finding| seen.insert((finding.rule.clone(), finding.message.clone())));
    findings
}

/// Admission lets a `list` be deleted, which has the effect of an UPDATE that leaves only `kept_revocations`.
fn report_removed_hashes<'a>(
    evaluator: &ChangeEvaluator<'a>,
    list: &Change<'a>,
    kept_revocations: Vec<Value<'a>>,
) -> Vec<Finding> {
    let mut remainder = list.value().clone();
    remainder.set(&FieldPath::from_dotted(REVOCATIONS_FIELD), Value::List(kept_revocations));
    let run_update = |old_value| {
        evaluator.evaluate_rule(&evaluator.after, HASH_REMOVED, list.object, Request::update(&remainder, old_value))
    };
    remove_repeated_findings(iter_versions(list).flat_map(run_update).collect())
}

/// Returns the entries of the lists that can replace `deleted`: the default one, and those that the change
/// creates. Nothing replaces the default list, because only it marks plugins as revoked.
fn list_kept_revocations<'a>(
    diff: &'a BaseDiff<'a>,
    change_set: &'a ChangeSet<'a>,
    deleted: &Change,
) -> Vec<Value<'a>> {
    if deleted.object.object_ref().name == DEFAULT_NAME {
        return Vec::new();
    }
    let created = diff
        .iter_entries(change_set)
        .filter(|entry| entry.kind == ChangeKind::Created)
        .map(|entry| entry.subject.object);
    let defaults = change_set
        .iter_final_objects()
        .map(|(object, _)| object)
        .filter(|object| object.object_ref().name == DEFAULT_NAME);
    let lists = created.chain(defaults).filter(|object| revocation_list::RESOURCE.matches(&object.gvk()));
    lists.filter_map(|list| list.value.get_path(REVOCATIONS_FIELD)?.as_list()).flatten().cloned().collect()
}
