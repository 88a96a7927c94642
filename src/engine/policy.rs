//! The entry point of the engine.

use super::change_scope::{ChangeScope, ConfiguredCheck};
use super::checker::EvaluationContext;
use super::evaluator::Evaluator;
use super::severity::{ExceptionLookup, LazyViolation};
use super::structure::{build_unchecked_deletion, reports_unreadable_object};
use super::{Check, CustomRules, EvaluationResult, Finding, MAX_FINDINGS, Module, Request, Rule, Trigger};
use crate::settings::Settings;
use crate::store::{ApiResource, GroupVersionKind, ObjectStore};
use crate::syntax::timestamp::Timestamp;
use crate::violation::Violation;

/// A set of modules with their settings.
pub struct Policy {
    checks: Vec<ConfiguredCheck>,
    settings: Settings,
    custom_rules: Option<Box<dyn CustomRules>>,
    finding_limit: usize,
    records_violations: bool,
}

/// Which of the checks for an object's kind are run.
#[derive(Clone, Copy)]
enum CheckSelection<'a> {
    /// Those that the request's change can affect.
    Affected,
    /// Those that satisfy the predicate.
    Matching(&'a dyn Fn(&Check) -> bool),
    /// One check. If it runs the custom rules, only the rule with the id, if there is one.
    One(&'a Check, Option<&'a str>),
}

impl Policy {
    pub fn new(modules: impl IntoIterator<Item = &'static Module>, settings: Settings) -> Self {
        let mut checks = Vec::new();
        for module in modules {
            let (is_mutating, reads_labels) = (module.mutating, module.reads_labels);
            checks.extend(module.all_checks().map(|check| ConfiguredCheck { check, is_mutating, reads_labels }));
        }
        Policy { checks, settings, custom_rules: None, finding_limit: MAX_FINDINGS, records_violations: false }
    }

    /// Sets the rules that the `custom-rules` module runs.
    pub fn with_custom_rules(self, custom_rules: Box<dyn CustomRules>) -> Self {
        Policy { custom_rules: Some(custom_rules), ..self }
    }

    /// Makes results list every finding, instead of the first [`MAX_FINDINGS`] of each level.
    pub fn without_finding_limit(self) -> Self {
        Policy { finding_limit: usize::MAX, ..self }
    }

    /// Makes each finding include its [violation](Finding::violation).
    pub fn with_recorded_violations(self) -> Self {
        Policy { records_violations: true, ..self }
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn checks(&self) -> impl Iterator<Item = &'static Check> {
        self.checks.iter().map(|configured| configured.check)
    }

    pub fn custom_rules(&self) -> Option<&dyn CustomRules> {
        self.custom_rules.as_deref()
    }

    /// Returns the resource of `gvk`, or `None` if no built-in rule of this policy names it.
    pub fn find_resource(&self, gvk: &GroupVersionKind) -> Option<&'static ApiResource> {
        find_resource(&self.checks, gvk)
    }

    /// Returns whether a built-in or custom rule names the kind of `gvk`. A custom rule that looks up Namespaces names
    /// that kind too.
    pub fn has_rules_for(&self, gvk: &GroupVersionKind) -> bool {
        self.has_rules_for_resource(gvk, None)
    }

    /// Like [`has_rules_for`](Self::has_rules_for), with the plural of the kind if a CRD or the cluster states it.
    pub fn has_rules_for_resource(&self, gvk: &GroupVersionKind, resource_name: Option<&str>) -> bool {
        self.find_resource(gvk).is_some()
            || self.custom_rules().is_some_and(|rules| rules.matches_kind(gvk, resource_name))
    }

    /// Returns the resources that `check` can look up for the object of `request` with these settings, with duplicates.
    pub fn list_lookup_resources(&self, check: &Check, request: &Request) -> Vec<&'static ApiResource> {
        if !check.runs_custom_rules() {
            return check.indexes.iter().map(|index| index.resource).collect();
        }
        let rules = self.custom_rules().into_iter().flat_map(|rules| rules.list_rules(check.trigger, request));
        rules.flat_map(|rule| rule.lookup_resources).collect()
    }

    /// Returns the admission result of `request`.
    ///
    /// An UPDATE that changes nothing that the rules read is admitted without running them, so finalizers and status
    /// can be updated while lookups fail. A DELETE is admitted unless a check with [`Trigger::Deletion`] denies it.
    /// Neither applies to the requests that a custom policy matches.
    pub fn evaluate(&self, request: &Request, store: &dyn ObjectStore, now: Timestamp) -> EvaluationResult {
        self.evaluate_checks(request, store, now, CheckSelection::Affected)
    }

    /// Like [`evaluate`](Self::evaluate), but also runs the checks that an UPDATE does not affect. Their violations are
    /// reported as inherited.
    pub fn evaluate_all_checks(&self, request: &Request, store: &dyn ObjectStore, now: Timestamp) -> EvaluationResult {
        self.evaluate_selected_checks(request, store, now, &|_| true)
    }

    /// Like [`evaluate_all_checks`](Self::evaluate_all_checks), but runs only the checks that satisfy `is_selected`.
    pub fn evaluate_selected_checks(
        &self,
        request: &Request,
        store: &dyn ObjectStore,
        now: Timestamp,
        is_selected: &dyn Fn(&Check) -> bool,
    ) -> EvaluationResult {
        self.evaluate_checks(request, store, now, CheckSelection::Matching(is_selected))
    }

    /// Like [`evaluate_all_checks`](Self::evaluate_all_checks), but runs only `check`, which is one of
    /// [`checks`](Self::checks). `custom_rule_id` selects one rule of the check that runs the custom rules.
    pub fn evaluate_check(
        &self,
        check: &Check,
        custom_rule_id: Option<&str>,
        request: &Request,
        store: &dyn ObjectStore,
        now: Timestamp,
    ) -> EvaluationResult {
        self.evaluate_checks(request, store, now, CheckSelection::One(check, custom_rule_id))
    }

    /// Applies the levels and exceptions to a `finding` of `rule` that was produced outside a module, for example by
    /// schema validation. Returns `None` if `rule` is ignored.
    ///
    /// `is_in_baseline` states whether the old object of `request` has the same violation.
    pub fn apply_settings(
        &self,
        rule: Rule,
        finding: Finding,
        request: &Request,
        now: Timestamp,
        is_in_baseline: bool,
    ) -> Option<Finding> {
        let level = rule.effective_level(&self.settings)?;
        let path = finding.path.clone();
        let build_violation =
            || Violation::from_field_path(&path).with_values((rule.id, request.object.find_path(path.segments())));
        let violation = &LazyViolation::new(&build_violation);
        let lookup = ExceptionLookup::new(&self.settings, rule, request, now, violation);
        let severity = lookup.resolve_severity(level, &mut || rule.inheritable && is_in_baseline);
        Some(lookup.complete_finding(finding, severity, self.records_violations))
    }

    fn evaluate_checks(
        &self,
        request: &Request,
        store: &dyn ObjectStore,
        now: Timestamp,
        selection: CheckSelection,
    ) -> EvaluationResult {
        let change_scope = ChangeScope::from_request(request);
        let is_policy_match = self.custom_rules().is_some_and(|rules| rules.matches_request(request));
        let is_selected = |configured: &ConfiguredCheck| {
            configured.check.applies_to(&request.gvk)
                && configured.check.trigger.accepts(request)
                && (configured.check.trigger != Trigger::PolicyMatch || is_policy_match)
                && match selection {
                    CheckSelection::Affected => change_scope.affects(configured),
                    CheckSelection::Matching(is_match) => is_match(configured.check),
                    CheckSelection::One(check, _) => std::ptr::eq(check, configured.check),
                }
        };
        let checks: Vec<_> = self.checks.iter().copied().filter(is_selected).collect();
        if checks.is_empty() {
            return EvaluationResult::default();
        }
        let context = EvaluationContext {
            request: *request,
            resource: find_resource(&checks, &request.gvk),
            settings: &self.settings,
            custom_rules: self.custom_rules(),
            selected_rule_id: if let CheckSelection::One(_, rule_id) = selection { rule_id } else { None },
            store,
            now,
            records_violations: self.records_violations,
        };
        let result = Evaluator { context, checks, change_scope, finding_limit: self.finding_limit }.evaluate();
        let fails_open = request.is_deletion() && !is_policy_match;
        if fails_open && reports_unreadable_object(&result) { build_unchecked_deletion() } else { result }
    }
}

fn find_resource(checks: &[ConfiguredCheck], gvk: &GroupVersionKind) -> Option<&'static ApiResource> {
    checks.iter().find_map(|configured| configured.check.find_resource(gvk))
}
