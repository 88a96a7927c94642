//! Evaluates an object that the checked files have.

use std::cell::LazyCell;
use std::collections::HashSet;

use mcpg_policies::engine::builtin;
use mcpg_policies::value::{FieldPath, Value};
use mcpg_policies::{DowngradeReason, Finding, Level, Policy};

use super::pairing::{BaseDiff, DiffEntry};
use super::result::{AttributedFinding, EntryResult};
use crate::comparison::{ChangeKind, FindingCause};
use crate::linter::change_set::Change;
use crate::linter::evaluator::{ChangeEvaluator, ObjectResult, apply_mutations, build_audit, build_request};
use crate::linter::findings::get_rule_and_path;
use crate::linter::manifest_errors::report_manifest_errors;
use crate::linter::snapshot_gaps::track_update;

type FindingKeys = HashSet<(String, FieldPath)>;

pub(super) fn evaluate_write<'a>(
    evaluator: &ChangeEvaluator<'a>,
    diff: &BaseDiff,
    entry: DiffEntry<'a>,
) -> EntryResult<'a> {
    let write =
        WriteEvaluator { evaluator, entry, is_base_complete: diff.is_base_complete(), is_deployed: diff.is_deployed };
    let change = entry.subject;
    let (mut result, opaque_reads) = track_update(
        &change.object.value,
        change.old_value(),
        |stored_value| write.evaluate(stored_value),
        |result| &result.findings,
    );
    result.details.opaque_reads = [opaque_reads, change.opaque_reads.clone()].concat();
    result
}

struct WriteEvaluator<'e, 'a> {
    evaluator: &'e ChangeEvaluator<'a>,
    entry: DiffEntry<'a>,
    /// If not, the state before the change can have violations that the cluster does not have.
    is_base_complete: bool,
    is_deployed: bool,
}

impl<'a> WriteEvaluator<'_, 'a> {
    /// `stored_value` is the version of the context.
    fn evaluate(&self, stored_value: Option<&Value>) -> EntryResult<'a> {
        let (evaluator, DiffEntry { kind, subject, base_version }) = (self.evaluator, self.entry);
        let (defaulted, default_findings) = evaluator.apply_defaults(subject, stored_value);
        let value = defaulted.as_ref().unwrap_or(subject.value());
        let defaulted_base = base_version
            .filter(|_| kind == ChangeKind::Updated)
            .and_then(|base| evaluator.apply_defaults(base, None).0);
        let old_value = match base_version {
            Some(_) if kind == ChangeKind::Unchanged => Some(value),
            Some(base_version) => defaulted_base.as_ref().or(Some(base_version.value())),
            None => stored_value,
        };

        // An audit has every violation of an existing object, also those that admission tests only on a CREATE.
        let request = if old_value.is_some() { build_audit(value) } else { build_request(value, None) };
        let (result, skipped_rules) =
            evaluator.after.evaluate(evaluator.policy, Policy::evaluate_all_checks, subject.object, request);
        let mutated = apply_mutations(&result, value);
        let update_findings =
            old_value.filter(|_| kind != ChangeKind::Unchanged).map(|old_value| self.run_update(value, old_value));
        let drift_findings =
            stored_value.filter(|_| base_version.is_some()).map(|stored_value| self.run_update(value, stored_value));

        let audited_keys = collect_keys(&result.findings);
        let is_about_transition = |finding: &Finding| !audited_keys.contains(&get_rule_and_path(finding));
        let own_denials = match &update_findings {
            None if old_value.is_none() => audited_keys.clone(),
            findings => collect_keys(findings.iter().flatten().filter(|finding| finding.is_denial())),
        };
        let findings = self.attribute_findings(value, result.findings, &own_denials);
        let mut result = EntryResult {
            entry: self.entry,
            findings,
            details: ObjectResult { skipped_rules, ..ObjectResult::default() },
        };
        result
            .add_own_findings(update_findings.into_iter().chain(drift_findings).flatten().filter(is_about_transition));
        let cause = if kind == ChangeKind::Unchanged { FindingCause::Base } else { FindingCause::OwnChange };
        result.findings.extend(default_findings.into_iter().map(|finding| AttributedFinding::new(finding, cause)));
        self.add_manifest_errors(&mut result);

        let is_admitted = !result.findings.iter().any(|attributed| attributed.finding.is_denial());
        if kind != ChangeKind::Unchanged && is_admitted && self.is_deployed && self.is_base_complete {
            result.add_own_findings(evaluator.report_apply_order(subject.object, build_request(value, old_value)));
        }
        result.details.mutated_object = mutated.as_ref().or(defaulted.as_ref()).map(Value::to_static);
        result
    }

    /// Returns the findings of admission for an UPDATE from `old_value` to `value`, in the final state.
    fn run_update(&self, value: &Value, old_value: &Value) -> Vec<Finding> {
        let ChangeEvaluator { policy, after, .. } = self.evaluator;
        after
            .evaluate(policy, Policy::evaluate, self.entry.subject.object, build_request(value, Some(old_value)))
            .0
            .findings
    }

    /// Finds the cause of each of the `findings` that `value` has in the final state, and downgrades the denials of the
    /// base. `own_denials` are those that admission does not inherit from the old object.
    fn attribute_findings(
        &self,
        value: &Value,
        findings: Vec<Finding>,
        own_denials: &FindingKeys,
    ) -> Vec<AttributedFinding> {
        let audit_before =
            |change: &Change<'a>, value| collect_keys(&self.evaluator.audit_before(change.object, value));
        let DiffEntry { kind, subject, base_version } = self.entry;
        let keys_before = LazyCell::new(|| audit_before(subject, value));
        let base_keys = LazyCell::new(|| base_version.map(|base| audit_before(base, base.value())));
        let attribute_finding = |finding: Finding| {
            let key = get_rule_and_path(&finding);
            let cause = match kind {
                _ if own_denials.contains(&key) => FindingCause::OwnChange,
                ChangeKind::Unchanged if keys_before.contains(&key) => FindingCause::Base,
                ChangeKind::Unchanged => FindingCause::OtherChange,
                _ if !finding.is_denial() => match base_keys.as_ref().is_some_and(|keys| keys.contains(&key)) {
                    true => FindingCause::Base,
                    false => FindingCause::OwnChange,
                },
                // Both audits evaluate the same value, so a path denotes the same field in each.
                _ if !keys_before.contains(&key) => FindingCause::OtherChange,
                // Admission has found the old object to be no better, unless the rule skips an UPDATE.
                _ if base_keys.iter().all(|keys| keys.iter().any(|(rule, _)| *rule == finding.rule)) => {
                    FindingCause::Base
                }
                _ => FindingCause::OwnChange,
            };
            if cause == FindingCause::Base {
                self.inherit_finding(finding)
            } else {
                AttributedFinding::new(finding, cause)
            }
        };
        findings.into_iter().map(attribute_finding).collect()
    }

    /// Adds the errors of the schema and of Flux's substitution.
    fn add_manifest_errors(&self, result: &mut EntryResult) {
        let DiffEntry { kind, subject, base_version } = self.entry;
        let old_object = base_version.map(|base| base.object).or(subject.old_object).filter(|_| self.is_base_complete);
        let rule_findings = result.findings.iter().map(|attributed| &attributed.finding);
        let errors =
            report_manifest_errors(self.evaluator.policy, self.evaluator.now, subject, old_object, rule_findings);
        result.findings.extend(errors.into_iter().map(|finding| {
            if kind == ChangeKind::Unchanged || finding.downgrade_reason == Some(DowngradeReason::Inherited) {
                self.inherit_finding(finding)
            } else {
                AttributedFinding::new(finding, FindingCause::OwnChange)
            }
        }));
    }

    /// Returns a `finding` that the base has too, as a warning if it can be inherited.
    fn inherit_finding(&self, mut finding: Finding) -> AttributedFinding {
        // As at admission, a write must repair what keeps the rules from running.
        let is_required = self.entry.kind != ChangeKind::Unchanged && builtin::is_unconfigurable(&finding.rule);
        if finding.is_denial() && self.is_base_complete && !is_required {
            (finding.level, finding.downgrade_reason) = (Level::Warn, Some(DowngradeReason::Inherited));
        }
        AttributedFinding::new(finding, FindingCause::Base)
    }
}

fn collect_keys<'f>(findings: impl IntoIterator<Item = &'f Finding>) -> FindingKeys {
    findings.into_iter().map(get_rule_and_path).collect()
}
