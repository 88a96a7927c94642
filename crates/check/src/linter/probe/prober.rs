//! Runs each check of one object on its probes.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use mcpg_policies::engine::{Check, RuleAction, builtin};
use mcpg_policies::model::{gateway, tenant};
use mcpg_policies::store::{ApiResource, ObjectStore};
use mcpg_policies::value::{FieldPath, PathSegment, Value, track_opaque_reads};
use mcpg_policies::{CustomRule, Finding, Policy, Request, Rule, Timestamp};

use super::candidates::list_candidates;
use super::dependency::{Dependency, SkippedRule};
use super::store::{BoundStore, IntegerBound, ProbeStore, SUBSTITUTE_NAME, UnknownObjects};
use crate::manifest::Manifest;
use crate::unknown::{UnknownField, is_identity_path};

/// Identifies a finding across the runs of one check. Its level is omitted, because that depends on the old object.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct FindingKey {
    rule: String,
    path: FieldPath,
    message: String,
    help: String,
}

/// The findings of one run of a check.
type Findings = BTreeSet<FindingKey>;

/// Probes the evaluation of one object in one cluster state. That object need not live as long as the state.
pub(in crate::linter) struct Prober<'p, 'a, 's> {
    pub(in crate::linter) policy: &'p Policy,
    pub(in crate::linter) now: Timestamp,
    pub(in crate::linter) subject: &'a Manifest<'a>,
    /// The request for `subject`, in which an unknown value is its text, or null if that has the wrong type.
    pub(in crate::linter) request: Request<'p>,
    pub(in crate::linter) literal_store: &'p dyn ObjectStore,
    pub(in crate::linter) unknown_objects: &'p UnknownObjects<'s>,
    /// Whether the cluster state has an MCPGTenant.
    pub(in crate::linter) has_tenants: bool,
}

/// What can be run separately: a built-in check, or one custom rule.
struct EvaluationUnit<'p> {
    check: &'static Check,
    custom_rule_id: Option<&'p str>,
    rules: Vec<Rule<'p>>,
    lookup_resources: Vec<&'static ApiResource>,
}

impl EvaluationUnit<'_> {
    /// Returns whether this is a built-in check with a lookup, and all its `dependencies` are integers. It compares
    /// them with limits, so if neither extreme changes its result, no value does.
    fn compares_limits(&self, dependencies: &[Dependency]) -> bool {
        self.custom_rule_id.is_none()
            && !self.check.indexes.is_empty()
            && !dependencies.is_empty()
            && dependencies.iter().all(|dependency| dependency.field.is_integer())
    }
}

impl<'p, 'a, 's: 'a> Prober<'p, 'a, 's> {
    /// Removes the `findings` of the request that depend on an unknown value, and returns the rules that need one.
    pub(in crate::linter) fn remove_uncertain_findings(&self, findings: &mut Vec<Finding>) -> Vec<SkippedRule<'a>> {
        if self.subject.unknown_fields.is_none() && self.unknown_objects.is_empty() {
            return Vec::new();
        }
        let probe = self.replace_unknown_fields(|field| Some(field.to_opaque_value()));
        let (subject, literal_store, unknown_objects) = (self.subject, self.literal_store, self.unknown_objects);
        let store = ProbeStore { literal_store, unknown_objects, subject };
        if subject.unknown_fields.is_none()
            && track_opaque_reads(|| self.policy.evaluate_all_checks(&self.request, &store, self.now)).1.is_empty()
        {
            return Vec::new();
        }

        let own_dependencies: HashMap<_, _> =
            Dependency::list(subject).map(|dependency| (Arc::as_ptr(&dependency.field.marker), dependency)).collect();
        let (mut skipped_rules, mut uncertain_findings) = (Vec::new(), HashSet::new());
        for unit in self.list_units() {
            let (probed, reads) = track_opaque_reads(|| self.run_unit(&unit, &probe, &store));
            let mut seen_markers = HashSet::new();
            let dependencies: Vec<_> = reads
                .iter()
                .filter(|marker| seen_markers.insert(Arc::as_ptr(marker)))
                .filter_map(|marker| {
                    own_dependencies
                        .get(&Arc::as_ptr(marker))
                        .copied()
                        .or_else(|| unknown_objects.find_dependency(marker))
                })
                .collect();
            if subject.unknown_fields.is_some() || !dependencies.is_empty() {
                let uncertain = self.find_uncertain_findings(&unit, probed, &dependencies);
                skipped_rules.extend(self.list_skipped_rules(&unit, &uncertain, &dependencies));
                uncertain_findings.extend(uncertain);
            }
        }
        findings.retain(|finding| !uncertain_findings.contains(&to_key(finding.clone())));
        skipped_rules
    }

    /// Returns the findings that `unit` has for some, but maybe not for all values of `dependencies`.
    fn find_uncertain_findings(
        &self,
        unit: &EvaluationUnit,
        probed: Findings,
        dependencies: &[Dependency],
    ) -> Findings {
        let mut runs = vec![self.run_unit(unit, self.request.object, self.literal_store)];
        if unit.compares_limits(dependencies) {
            runs.push(self.run_at_bounds(unit, IntegerBound::Min, IntegerBound::Max));
            runs.push(self.run_at_bounds(unit, IntegerBound::Max, IntegerBound::Min));
        } else {
            runs.push(probed);
        }
        let is_certain = |finding: &FindingKey| {
            Dependency::find(self.subject, &finding.path).is_none()
                && (finding.rule == builtin::MALFORMED.id || runs.iter().all(|run| run.contains(finding)))
        };
        let (common, mut uncertain): (Findings, Findings) = runs.iter().flatten().cloned().partition(is_certain);
        if unit.compares_limits(dependencies) {
            return uncertain;
        }

        // The store fails each lookup that can make a finding wrong, so only the subject's own values remain.
        let is_own = |dependency: &&Dependency| std::ptr::addr_eq(dependency.owner, self.subject);
        let own_paths: Vec<_> = dependencies.iter().filter(is_own).map(|dependency| dependency.path).collect();
        let may_depend = |finding: &FindingKey| match unit.custom_rule_id {
            _ if finding.rule == builtin::MALFORMED.id => false,
            Some(_) => !dependencies.is_empty(),
            None => !own_paths.iter().all(|path| are_in_different_items(path, &finding.path)),
        };
        let mut doubtful: Findings = common.into_iter().filter(may_depend).collect();
        // With a lookup, the value that resolves a finding can be in any other object.
        if unit.check.indexes.is_empty() && !doubtful.is_empty() {
            let rules_and_paths: Vec<_> =
                doubtful.iter().map(|finding| (finding.rule.as_str(), &finding.path)).collect();
            if let Some(candidates) = list_candidates(self.request.object, &rules_and_paths, &own_paths) {
                let run_with = |candidate: &Value<'static>| {
                    self.run_unit(unit, &self.replace_unknown_fields(|_| Some(candidate.clone())), self.literal_store)
                };
                let candidate_runs: Vec<_> = candidates.iter().map(run_with).collect();
                doubtful.retain(|finding| !candidate_runs.iter().all(|run| run.contains(finding)));
            }
        }
        uncertain.append(&mut doubtful);
        uncertain
    }

    /// Returns the enabled rules of `unit` that have an `uncertain` finding, or can need one of `dependencies`.
    fn list_skipped_rules(
        &self,
        unit: &EvaluationUnit,
        uncertain: &Findings,
        dependencies: &[Dependency<'a>],
    ) -> Vec<SkippedRule<'a>> {
        let skips_every_rule = !dependencies.is_empty() && !unit.compares_limits(dependencies);
        let build_skipped_rule = |rule: &Rule| {
            let uncertain_finding = uncertain.iter().find(|finding| finding.rule == rule.id);
            if rule.action != RuleAction::Report || (!skips_every_rule && uncertain_finding.is_none()) {
                return None;
            }
            let finding = Finding::new(*rule, FieldPath::default(), "", "");
            let is_denial = self.policy.apply_settings(*rule, finding, &self.request, self.now, false)?.is_denial();
            // A read of the name, or of a value without its type, is not recorded.
            let dependencies = match (dependencies, uncertain_finding) {
                ([], Some(finding)) if let Some(field) = Dependency::find(self.subject, &finding.path) => vec![field],
                ([], _) => Dependency::list(self.subject).collect(),
                _ => dependencies.to_vec(),
            };
            let holds_tenant_boundary = is_denial && self.reads_tenant_boundary(unit, &dependencies);
            Some(SkippedRule { id: rule.id.into(), holds_tenant_boundary, dependencies })
        };
        unit.rules.iter().filter_map(build_skipped_rule).collect()
    }

    /// Returns whether `unit` reads a gateway, or a tenant that can be relevant to the subject.
    fn reads_tenant_boundary(&self, unit: &EvaluationUnit, dependencies: &[Dependency]) -> bool {
        let may_have_owner = |namespace| {
            let store = ProbeStore {
                literal_store: self.literal_store,
                unknown_objects: self.unknown_objects,
                subject: self.subject,
            };
            let (owners, _) = track_opaque_reads(|| store.lookup(tenant::BY_NAMESPACE.erased(), &[namespace]));
            !owners.is_ok_and(|owners| owners.is_empty())
        };
        let is_tenant_relevant = || {
            self.request.namespace.is_none_or(may_have_owner)
                || dependencies.iter().any(|dependency| tenant::RESOURCE.matches(&dependency.owner.gvk()))
        };
        unit.lookup_resources.contains(&&gateway::RESOURCE)
            || (unit.lookup_resources.contains(&&tenant::RESOURCE) && self.has_tenants && is_tenant_relevant())
    }

    fn list_units(&self) -> Vec<EvaluationUnit<'p>> {
        let mut units = Vec::new();
        for check in self.policy.checks().filter(|check| check.applies_to(&self.request.gvk)) {
            if !check.runs_custom_rules() {
                let lookup_resources = self.policy.list_lookup_resources(check, &self.request);
                units.push(EvaluationUnit {
                    check,
                    custom_rule_id: None,
                    rules: check.rules.to_vec(),
                    lookup_resources,
                });
            } else if let Some(custom_rules) = self.policy.custom_rules() {
                for CustomRule { rule, lookup_resources } in custom_rules.list_rules(check.trigger, &self.request) {
                    units.push(EvaluationUnit {
                        check,
                        custom_rule_id: Some(rule.id),
                        rules: vec![rule],
                        lookup_resources,
                    });
                }
            }
        }
        units
    }

    /// Runs `unit` with the unknown integers of the subject at `own_bound`, and those of other objects at `bound`.
    fn run_at_bounds(&self, unit: &EvaluationUnit, own_bound: IntegerBound, bound: IntegerBound) -> Findings {
        let store = BoundStore { literal_store: self.literal_store, unknown_objects: self.unknown_objects, bound };
        self.run_unit(unit, &self.replace_unknown_fields(|field| own_bound.apply_to(field)), &store)
    }

    fn run_unit(&self, unit: &EvaluationUnit, object: &Value, store: &dyn ObjectStore) -> Findings {
        let request = Request { object, ..self.request };
        let result = self.policy.evaluate_check(unit.check, unit.custom_rule_id, &request, store, self.now);
        result.findings.into_iter().map(to_key).collect()
    }

    fn replace_unknown_fields(&self, replace: impl Fn(&UnknownField) -> Option<Value<'p>>) -> Value<'p> {
        match &self.subject.unknown_fields {
            Some(fields) => fields.replace_in(self.request.object, |path, field| {
                if is_identity_path(path) { Some(SUBSTITUTE_NAME.into()) } else { replace(field) }
            }),
            None => self.request.object.clone(),
        }
    }
}

/// Returns whether the paths lead into different items of one list.
fn are_in_different_items(first: &FieldPath, second: &FieldPath) -> bool {
    let first_difference = first.segments().iter().zip(second.segments()).find(|(first, second)| first != second);
    matches!(first_difference, Some((PathSegment::Index(_), _)))
}

fn to_key(Finding { rule, path, message, help, .. }: Finding) -> FindingKey {
    FindingKey { rule, path, message, help }
}
