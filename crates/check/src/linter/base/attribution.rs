//! Reports a conflict only on the object that changed.
//!
//! A new route that lists another tenant's tool makes both routes violate the rule. Admission denies the new one, so the
//! other never has the violation. Its denial is therefore removed if it disappears without the denied changes.

use std::collections::HashSet;

use mcpg_policies::Policy;
use mcpg_policies::rules::route_acceptance::{ACTIVATION_RULES, ROUTES_CONFLICT};

use super::result::{AttributedFinding, EntryResult};
use crate::comparison::{ChangeKind, FindingCause};
use crate::linter::change_set::ChangeSet;
use crate::linter::evaluator::{ChangeEvaluator, build_audit};
use crate::linter::findings::get_rule_and_path;
use crate::parallel;

pub(super) fn remove_mirrored_denials<'a>(
    evaluator: &ChangeEvaluator<'a>,
    change_set: &'a ChangeSet<'a>,
    results: &mut [EntryResult<'a>],
) {
    let collect_rule_ids = |cause| -> HashSet<String> {
        results.iter().flat_map(|result| iter_violated_rules(result, cause)).map(String::from).collect()
    };
    let mirrored_ids = &collect_rule_ids(FindingCause::OwnChange) & &collect_rule_ids(FindingCause::OtherChange);
    if mirrored_ids.is_empty() {
        return;
    }

    let admitted_versions =
        results.iter().filter(|result| result.entry.kind != ChangeKind::Deleted).filter_map(|result| {
            let is_denied = iter_violated_rules(result, FindingCause::OwnChange).any(|id| mirrored_ids.contains(id));
            if is_denied { result.entry.base_version } else { Some(result.entry.subject) }
        });
    let admitted_objects: Vec<_> = admitted_versions.map(|version| (version.object, version.value())).collect();
    let state = evaluator.build_state(admitted_objects.iter().copied().chain(change_set.iter_unchanged()));

    let may_be_mirrored = |attributed: &AttributedFinding| {
        attributed.cause == FindingCause::OtherChange && mirrored_ids.contains(&attributed.finding.rule)
    };
    parallel::for_each(results, |result| {
        if result.findings.iter().any(may_be_mirrored) {
            let subject = result.entry.subject;
            let (audit, _) = state.evaluate(
                evaluator.policy,
                Policy::evaluate_all_checks,
                subject.object,
                build_audit(subject.value()),
            );
            let remaining_keys: HashSet<_> = audit.findings.iter().map(get_rule_and_path).collect();
            result.findings.retain(|attributed| {
                !may_be_mirrored(attributed) || remaining_keys.contains(&get_rule_and_path(&attributed.finding))
            });
        }
    });
}

/// Returns the ids of the rules that the object of `result` newly violates due to `cause`. The denial of a gateway for
/// the routes that it activates counts as a violation of their rules.
fn iter_violated_rules<'r>(result: &'r EntryResult, cause: FindingCause) -> impl Iterator<Item = &'r str> {
    let violations =
        result.findings.iter().filter(move |attributed| attributed.cause == cause && attributed.is_new_violation());
    violations.flat_map(|AttributedFinding { finding, .. }| {
        let activation_rules = if finding.rule == ROUTES_CONFLICT.id { &ACTIVATION_RULES[..] } else { &[] };
        activation_rules.iter().map(|rule| rule.id).chain([finding.rule.as_str()])
    })
}
