//! Evaluates one object of a change set: its schema errors, its rules, and its effect on the cluster state.

use std::collections::HashSet;
use std::sync::Arc;

use mcpg_policies::engine::builtin;
use mcpg_policies::store::ObjectStore;
use mcpg_policies::value::{Opaque, Value, track_opaque_reads};
use mcpg_policies::{
    DowngradeReason, EvaluationResult, Finding, Policy, Request, RequestType, Rule, Timestamp, registry,
};

use super::change_set::{Change, ChangeSet};
use super::findings::{get_rule_and_path, into_denials, sort_findings};
use super::manifest_errors::report_manifest_errors;
use super::misspelled_fields::{MisspelledField, MisspelledFields};
use super::probe::SkippedRule;
use super::snapshot_gaps::track_update;
use super::state::ClusterState;
use crate::comparison::FindingComparison;
use crate::manifest::Manifest;

/// Evaluates objects against the cluster state before and after a change set.
pub(super) struct ChangeEvaluator<'a> {
    pub(super) policy: &'a Policy,
    /// The modules that mutate objects of any kind. `None` without custom rules, which alone read those mutations.
    defaulting_policy: Option<Policy>,
    pub(super) now: Timestamp,
    change_set: &'a ChangeSet<'a>,
    /// `None` if the current state is unknown.
    before: Option<ClusterState<'a>>,
    pub(super) after: ClusterState<'a>,
}

/// The result for one object.
#[derive(Default)]
pub(super) struct ObjectResult<'c, 'a> {
    pub(super) findings: Vec<Finding>,
    /// One for each of `findings` if there is a base, and otherwise empty.
    pub(super) comparisons: Vec<FindingComparison>,
    /// `None` unless a module changes the object.
    pub(super) mutated_object: Option<Value<'c>>,
    pub(super) skipped_rules: Vec<SkippedRule<'a>>,
    /// The values that the findings depend on, and that a snapshot withholds.
    pub(super) opaque_reads: Vec<Arc<Opaque>>,
}

impl<'a> ChangeEvaluator<'a> {
    /// The current state is the final state of `base` if there is one, and otherwise that of the stored objects.
    pub(super) fn new(
        policy: &'a Policy,
        now: Timestamp,
        change_set: &'a ChangeSet<'a>,
        base: Option<&'a ChangeSet<'a>>,
    ) -> Self {
        let before = match base {
            Some(base) => Some(ClusterState::new(base.iter_final_objects(), MisspelledFields::default(), now)),
            None => change_set.has_current_state.then(|| {
                let stored = change_set.unchanged.iter().chain(&change_set.replaced);
                ClusterState::new(stored.map(|&object| (object, &object.value)), MisspelledFields::default(), now)
            }),
        };
        let defaulting_modules =
            registry::leaf_modules().filter(|module| module.mutating && module.target_resources().is_empty());
        ChangeEvaluator {
            policy,
            defaulting_policy: policy
                .custom_rules()
                .map(|_| Policy::new(defaulting_modules, policy.settings().clone())),
            now,
            change_set,
            before,
            after: ClusterState::new(
                change_set.iter_final_objects(),
                MisspelledFields::new(&change_set.unchanged),
                now,
            ),
        }
    }

    pub(super) fn evaluate_change<'c: 's, 's>(&self, change: &Change<'c>) -> ObjectResult<'c, 's>
    where
        'a: 's,
    {
        let (result, mut opaque_reads) = track_update(
            &change.object.value,
            change.old_value(),
            |old_value| self.run_admission(change, old_value),
            |result| &result.findings,
        );
        opaque_reads.extend_from_slice(&change.opaque_reads);
        ObjectResult { opaque_reads, ..result }
    }

    fn run_admission<'c: 's, 's>(&self, change: &Change<'c>, old_value: Option<&Value>) -> ObjectResult<'c, 's>
    where
        'a: 's,
    {
        let (object, now) = (change.object, self.get_time(change));
        let evaluate =
            |policy: &Policy, request: &Request, store: &dyn ObjectStore, _| policy.evaluate(request, store, now);
        let (defaulted, mut findings) = self.apply_defaults(change, old_value);
        let value = defaulted.as_ref().unwrap_or(change.value());
        // Without a current state, every object of the cluster is among the checked ones.
        let request = if self.before.is_some() { build_request(value, old_value) } else { build_audit(value) };
        let (result, skipped_rules) = match &change.isolated_request {
            Some(isolated) => isolated.with_request(build_request(value, old_value), |request| {
                self.after.evaluate(self.policy, evaluate, object, request)
            }),
            None => self.after.evaluate(self.policy, Policy::evaluate_all_checks, object, request),
        };
        let mutated = apply_mutations(&result, value);
        findings.extend(result.findings);

        findings.extend(report_manifest_errors(self.policy, now, change, change.old_object, &findings));
        if self.before.is_some() {
            let is_admitted = !findings.iter().any(Finding::is_denial);
            if old_value.is_some() {
                self.add_regressions(object, value, &mut findings);
            }
            if is_admitted {
                findings.extend(self.report_apply_order(object, request));
            }
        }
        let (findings, mutated_object) = (sort_findings(findings), mutated.or(defaulted));
        ObjectResult { findings, mutated_object, skipped_rules, ..ObjectResult::default() }
    }

    /// Returns the time at which the exceptions for `change` are tested for expiry.
    fn get_time(&self, change: &Change) -> Timestamp {
        change.isolated_request.map_or(self.now, |request| request.now)
    }

    /// Returns the value of `change` with the defaults that custom rules see, and the findings of their modules. As in a
    /// cluster, validation runs on the result of mutation. The value is `None` if there are no such defaults.
    pub(super) fn apply_defaults<'c>(
        &self,
        change: &Change<'c>,
        old_value: Option<&Value>,
    ) -> (Option<Value<'c>>, Vec<Finding>) {
        let is_deletion = change.isolated_request.is_some_and(|request| request.is_deletion);
        let Some(policy) = self.defaulting_policy.as_ref().filter(|_| !is_deletion) else { return (None, Vec::new()) };
        let evaluate = |policy: &Policy, request: &Request, store: &dyn ObjectStore, _| {
            policy.evaluate(request, store, self.get_time(change))
        };
        let (result, _) =
            self.after.evaluate(policy, evaluate, change.object, build_request(change.value(), old_value));
        match apply_mutations(&result, change.value()) {
            None => (None, Vec::new()),
            defaulted => (defaulted, result.findings),
        }
    }

    /// Returns the findings of an audit of `value` in the current state, or none if that is unknown.
    pub(super) fn audit_before(&self, object: &'a Manifest<'a>, value: &Value) -> Vec<Finding> {
        let audit = |before: &ClusterState<'a>| {
            before.evaluate(self.policy, Policy::evaluate_all_checks, object, build_audit(value))
        };
        self.before.as_ref().map(|before| audit(before).0.findings).unwrap_or_default()
    }

    /// Reports `apply.order` for each denial of the `request` for `object` in the current state.
    pub(super) fn report_apply_order(&self, object: &Manifest, request: Request) -> Vec<Finding> {
        let summary = "passes once the whole change is applied, but today's cluster denies it";
        let help = match self.change_set.has_deletions {
            true => "Merge what it depends on first, which can be a deletion, and this object in a second step.",
            false => "Merge what it depends on first, and this object in a second step.",
        };
        let results =
            self.before.iter().map(|before| before.evaluate(self.policy, Policy::evaluate, object, request).0);
        let wrap = |denial| self.wrap_denial(builtin::APPLY_ORDER, object, denial, summary, help);
        results.flat_map(into_denials).filter_map(wrap).collect()
    }

    /// Returns the findings of `rule` for the `request` for `object`, in `state`.
    pub(super) fn evaluate_rule<'s>(
        &self,
        state: &ClusterState<'s>,
        rule: Rule,
        object: &'s Manifest<'s>,
        request: Request,
    ) -> Vec<Finding> {
        let (mut result, _) = state.evaluate(self.policy, Policy::evaluate, object, request);
        result.findings.retain(|finding| finding.rule == rule.id);
        result.findings
    }

    /// Returns a state that is neither the current nor the final one.
    pub(super) fn build_state<'s>(
        &self,
        objects: impl Iterator<Item = (&'s Manifest<'s>, &'s Value<'s>)> + Clone,
    ) -> ClusterState<'s> {
        ClusterState::new(objects, MisspelledFields::default(), self.now)
    }

    /// Applies the levels and the exceptions to a `finding` of `rule` on `object`. Returns `None` if `rule` is ignored.
    pub(super) fn apply_settings(&self, rule: Rule, finding: Finding, object: &Manifest) -> Option<Finding> {
        self.policy.apply_settings(rule, finding, &Request::create(&object.value), self.now, false)
    }

    /// Reports `change.breaks` for each denial that the change set causes on an `object` that it does not contain.
    pub(super) fn evaluate_dependent(&self, object: &'a Manifest<'a>) -> ObjectResult<'a, 'a> {
        let (mut denials, opaque_reads) = track_opaque_reads(|| self.find_new_denials(object, &object.value));
        // A rule takes an opaque value for one that is missing or malformed.
        denials.retain(|_| opaque_reads.is_empty());
        let findings = denials.into_iter().filter_map(|denial| self.to_regression_finding(object, denial)).collect();
        ObjectResult { findings: sort_findings(findings), opaque_reads, ..ObjectResult::default() }
    }

    /// Returns the misspelled fields of stored objects that the evaluations so far have depended on.
    pub(super) fn iter_misspelled_fields(&self) -> impl Iterator<Item = &MisspelledField<'a>> {
        self.after.misspelled_fields().iter_looked_up()
    }

    /// Returns the denials that an audit reports for `value` after the change set, but not before it.
    fn find_new_denials(&self, object: &Manifest, value: &Value) -> Vec<Finding> {
        let run_affected_checks = |policy: &Policy, request: &Request, store: &dyn ObjectStore, now| {
            policy.evaluate_selected_checks(request, store, now, &|check| {
                self.change_set.affects_check(policy, check, request)
            })
        };
        let audit =
            |state: &ClusterState<'a>| state.evaluate(self.policy, run_affected_checks, object, build_audit(value));
        let mut denials = into_denials(audit(&self.after).0);
        if let Some(before) = self.before.as_ref().filter(|_| !denials.is_empty()) {
            // Both audits evaluate the same value, so a path denotes the same field in each.
            let (previous_result, skipped_rules) = audit(before);
            let previous_denials: HashSet<_> = into_denials(previous_result).iter().map(get_rule_and_path).collect();
            denials.retain(|denial| {
                !previous_denials.contains(&get_rule_and_path(denial))
                    && !skipped_rules.iter().any(|rule| rule.id == denial.rule)
            });
        }
        denials
    }

    /// Replaces each inherited finding that this change set causes with `change.breaks`.
    ///
    /// Admission inherits a violation that the stored object has in the final state. If the stored object passes in
    /// the current state, the violation is a regression.
    fn add_regressions(&self, object: &Manifest, value: &Value, findings: &mut Vec<Finding>) {
        let denied: HashSet<_> = findings.iter().filter(|finding| finding.is_denial()).map(get_rule_and_path).collect();
        let (replaced, regressions): (HashSet<_>, Vec<_>) = self
            .find_new_denials(object, value)
            .into_iter()
            .filter(|denial| !denied.contains(&get_rule_and_path(denial)))
            .filter_map(|denial| Some((get_rule_and_path(&denial), self.to_regression_finding(object, denial)?)))
            .unzip();
        findings.retain(|finding| {
            finding.downgrade_reason != Some(DowngradeReason::Inherited)
                || !replaced.contains(&get_rule_and_path(finding))
        });
        findings.extend(regressions);
    }

    fn to_regression_finding(&self, object: &Manifest, denial: Finding) -> Option<Finding> {
        let summary = "passes today, but would be denied after this change";
        let help = "Repair this object in the same change, or postpone the change.";
        self.wrap_denial(builtin::CHANGE_BREAKS, object, denial, summary, help)
    }

    /// Returns a finding of `rule` that quotes a `denial` from another cluster state, or `None` if `rule` is ignored.
    fn wrap_denial(
        &self,
        rule: Rule,
        object: &Manifest,
        denial: Finding,
        summary: &str,
        help: &str,
    ) -> Option<Finding> {
        let message = format!("this object {summary} ({}: {})", denial.rule, denial.message);
        self.apply_settings(rule, Finding::new(rule, denial.path, message, help), object)
    }
}

pub(super) fn build_request<'r>(value: &'r Value<'r>, old_object: Option<&'r Value<'r>>) -> Request<'r> {
    Request { old_object, ..Request::create(value) }
}

pub(super) fn build_audit<'r>(value: &'r Value<'r>) -> Request<'r> {
    Request { request_type: RequestType::Audit, ..Request::create(value) }
}

/// Returns a copy of `value` with the mutations of `result`, or `None` if there are none.
pub(super) fn apply_mutations<'v>(result: &EvaluationResult, value: &Value<'v>) -> Option<Value<'v>> {
    let mut mutated = (!result.mutations.is_empty()).then(|| value.clone())?;
    result.apply_mutations(&mut mutated);
    Some(mutated)
}
