//! Names the other objects that a new violation depends on.
//!
//! A message never names them, because at admission they can belong to another tenant. They are found in the lookups of
//! the violated rule's check.

use std::collections::HashSet;

use mcpg_policies::Finding;
use mcpg_policies::engine::Check;
use mcpg_policies::settings::CUSTOM_PREFIX;
use mcpg_policies::value::Value;

use super::lookup_log::{LoggedLookup, log_lookups};
use super::result::{AttributedFinding, EntryResult};
use crate::comparison::{ChangeKind, FindingCause};
use crate::linter::change_set::Change;
use crate::linter::evaluator::ChangeEvaluator;
use crate::linter::findings::get_rule_and_path;
use crate::object_ref::ObjectRef;
use crate::parallel;

const MAX_CONFLICT_COUNT: usize = 3;
/// The number of lookup results that are searched for one finding, so that many findings take linear time.
const MAX_CANDIDATE_COUNT: usize = 1000;

pub(super) fn name_conflicts<'a>(evaluator: &ChangeEvaluator<'a>, results: &mut [EntryResult<'a>]) {
    let mut finder = ConflictFinder { evaluator, violators: HashSet::new(), changed_objects: HashSet::new() };
    for EntryResult { entry, findings, .. } in results.iter() {
        let object = entry.subject.object;
        finder
            .violators
            .extend(findings.iter().map(|attributed| (object.object_ref(), attributed.finding.rule.clone())));
        finder.changed_objects.extend((entry.kind != ChangeKind::Unchanged).then(|| object.object_ref()));
    }
    let violating = results.iter_mut().filter(|result| result.findings.iter().any(AttributedFinding::is_new_violation));
    parallel::map(violating.collect(), |EntryResult { entry, findings, .. }| {
        for check in evaluator.policy.checks().filter(|check| !check.indexes.is_empty()) {
            let violations = findings
                .iter_mut()
                .filter(|attributed| attributed.is_new_violation() && has_rule(check, &attributed.finding.rule));
            let (own, others) = violations.partition(|attributed| attributed.cause == FindingCause::OwnChange);
            finder.name_peers(check, entry.subject, own);
            finder.name_changed_objects(check, entry.subject, others);
        }
    });
}

struct ConflictFinder<'e, 'a> {
    evaluator: &'e ChangeEvaluator<'a>,
    /// Each object that has a finding, with the id of its rule.
    violators: HashSet<(ObjectRef<'a>, String)>,
    changed_objects: HashSet<ObjectRef<'a>>,
}

impl<'a> ConflictFinder<'_, 'a> {
    /// Names the objects of the subject's own kind without which `check` would not report `violations`.
    fn name_peers(&self, check: &Check, subject: &Change<'a>, violations: Vec<&mut AttributedFinding>) {
        if violations.is_empty() {
            return;
        }
        let gvk = subject.object.gvk();
        let (findings, mut lookups) = log_lookups(self.evaluator, check, subject, Some(gvk));
        lookups.retain(|lookup| lookup.resource.matches(&gvk));
        let independent_keys: HashSet<_> = findings.iter().map(get_rule_and_path).collect();
        for AttributedFinding { finding, conflicts, .. } in violations {
            if independent_keys.contains(&get_rule_and_path(finding)) {
                continue;
            }
            let value_lookups = select_lookups_of_value(&lookups, subject, finding);
            let is_violator = |peer: &ObjectRef| self.violators.contains(&(*peer, finding.rule.clone()));
            *conflicts = match value_lookups[..] {
                [] => format_objects(&Vec::from_iter(&lookups), subject, is_violator),
                _ => format_objects(&value_lookups, subject, is_violator),
            };
            // If the conflict is not mutual, only a lookup of the violating value identifies the other object.
            if conflicts.is_empty() {
                *conflicts = format_objects(&value_lookups, subject, |_| true);
            }
        }
    }

    /// Names the changed objects that `check` looks up for `violations`.
    fn name_changed_objects(&self, check: &Check, subject: &Change<'a>, violations: Vec<&mut AttributedFinding>) {
        if violations.is_empty() {
            return;
        }
        let (_, lookups) = log_lookups(self.evaluator, check, subject, None);
        let is_changed = |object: &ObjectRef| self.changed_objects.contains(object);
        let all_changed = format_objects(&Vec::from_iter(&lookups), subject, is_changed);
        for AttributedFinding { finding, conflicts, .. } in violations {
            let changed = format_objects(&select_lookups_of_value(&lookups, subject, finding), subject, is_changed);
            if conflicts.is_empty() {
                *conflicts = if changed.is_empty() { all_changed.clone() } else { changed };
            }
        }
    }
}

fn has_rule(check: &Check, rule_id: &str) -> bool {
    check.rules.iter().any(|rule| rule.id == rule_id)
        || (check.runs_custom_rules() && rule_id.starts_with(CUSTOM_PREFIX))
}

/// Returns the `lookups` whose key has the value that `finding` is about.
fn select_lookups_of_value<'l>(
    lookups: &'l [LoggedLookup],
    subject: &Change,
    finding: &Finding,
) -> Vec<&'l LoggedLookup> {
    let value = subject.value().find_path(finding.path.segments()).and_then(Value::as_str);
    lookups
        .iter()
        .take(MAX_CANDIDATE_COUNT)
        .filter(|lookup| lookup.key.iter().any(|part| Some(part.as_str()) == value))
        .collect()
}

/// Formats the first distinct results of `lookups` that are selected, other than `subject`.
fn format_objects(
    lookups: &[&LoggedLookup],
    subject: &Change,
    is_selected: impl Fn(&ObjectRef) -> bool,
) -> Vec<String> {
    let mut seen = HashSet::from([subject.object.object_ref()]);
    let candidates = lookups.iter().flat_map(|lookup| lookup.iter_objects()).take(MAX_CANDIDATE_COUNT);
    let selected = candidates.filter(|object| is_selected(object) && seen.insert(*object));
    selected.take(MAX_CONFLICT_COUNT).map(|object| object.to_string()).collect()
}
