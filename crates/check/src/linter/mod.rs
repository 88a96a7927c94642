//! Evaluates a set of manifests as one cluster.

mod admission_request;
mod base;
mod change_set;
mod evaluator;
mod findings;
mod fixes;
mod guards;
mod ignored_input;
mod lookup_tracking;
mod manifest_errors;
mod manifest_fixes;
mod misspelled_fields;
mod ownership;
mod probe;
mod result_cache;
mod schema_validation;
mod selection;
mod skipped_rules;
mod snapshot_gaps;
mod state;
mod target_scope;

use std::collections::HashSet;
use std::sync::Arc;
use std::{iter, slice};

pub(crate) use admission_request::AdmissionRequest;
use base::BaseDiff;
pub use base::ClusterUpdate;
pub use change_set::{Change, ChangeSet};
use evaluator::{ChangeEvaluator, ObjectResult};
use fixes::FixVerifier;
use mcpg_policies::value::Opaque;
use mcpg_policies::{Level, Policy, Timestamp};
use ownership::Ownership;
use probe::Dependency;
use result_cache::CachingEvaluator;
pub use result_cache::ResultCache;
use skipped_rules::SkippedRuleReporter;
pub use target_scope::TargetScope;

use crate::access::{AccessFilter, AccessReport, AccessState};
use crate::comparison::Comparison;
use crate::error::{InputError, InputErrorKind};
use crate::highlight::HighlightTarget;
use crate::locate::Locator;
use crate::manifest::Manifest;
use crate::manifest_set::ManifestSet;
use crate::note::NoteKind;
use crate::object_ref::ObjectRef;
use crate::parallel;
use crate::report::{LocatedFinding, ObjectReport, Report};
use crate::source::SourceFile;

/// Checks manifests against a policy, as a change to one cluster.
#[derive(Clone, Copy)]
pub struct Linter<'a> {
    pub policy: &'a Policy,
    /// The time at which exceptions are tested for expiry.
    pub now: Timestamp,
    /// The current objects of the cluster. Rules look them up, and they are only reported if the change breaks them.
    pub stored_objects: Option<&'a ManifestSet<'a>>,
    /// An earlier version of the checked files. Only the violations that it lacks are denied, and its objects that the
    /// files lack are deleted.
    pub base: Option<&'a ManifestSet<'a>>,
    /// Whether the manifests are a change to the cluster. If not, their effect on other objects is not checked.
    pub is_change: bool,
    /// Whether a run without any object to check passes.
    pub allow_empty: bool,
    /// Whether namespaced MCPG objects can pass without any tenant, or in a default namespace that nothing mentions.
    pub allow_no_tenants: bool,
    /// Provides the results that the changes since the previous run cannot affect. It is not used with a base.
    pub cache: Option<&'a ResultCache>,
}

impl<'a> Linter<'a> {
    pub fn new(policy: &'a Policy, now: Timestamp) -> Self {
        Linter {
            policy,
            now,
            stored_objects: None,
            base: None,
            is_change: true,
            allow_empty: false,
            allow_no_tenants: false,
            cache: None,
        }
    }

    /// Computes the change that `manifests` make to the cluster, without evaluating any rule.
    pub fn plan_changes(&self, manifests: &'a ManifestSet<'a>) -> ChangeSet<'a> {
        let mut change_set = ChangeSet::new(self.policy, self.now, manifests, self.stored_objects);
        change_set.has_current_state &= self.is_change;
        change_set
    }

    /// Checks `manifests`.
    pub fn run(&self, manifests: &'a ManifestSet<'a>) -> Report<'a> {
        let Some(base) = self.base else { return self.run_plan(manifests, &self.plan_changes(manifests)) };
        let (mut change_set, base_change_set) =
            parallel::join(|| self.plan_changes(manifests), || self.plan_changes(base));
        let diff = BaseDiff::new(base, base_change_set, manifests, &mut change_set, self.is_change);
        let mut report = self.build_report(manifests, &change_set, Some(&diff));
        report.comparison = Some(base::summarize_changes(&change_set, &diff, &mut report.notes));
        report
    }

    /// Computes the change that applies `manifests` and deletes the stored objects with `deleted_refs`, without
    /// evaluating any rule. The stored objects are its base, so `base` is ignored.
    pub fn plan_update(&self, manifests: &'a ManifestSet<'a>, deleted_refs: &HashSet<ObjectRef>) -> ClusterUpdate<'a> {
        let [change_set, base] = [manifests, ManifestSet::empty()].map(|manifests| self.plan_changes(manifests));
        ClusterUpdate::new(manifests, change_set, base, deleted_refs)
    }

    /// Checks `update`. The report has no [`comparison`](Report::comparison), which
    /// [`compare_access`](Self::compare_access) computes.
    pub fn run_update(&self, update: &ClusterUpdate<'a>) -> Report<'a> {
        self.build_report(update.manifests, &update.change_set, Some(&update.diff))
    }

    /// Lists who can call each tool after `update`, and what it changes. The list has the notes of both.
    pub fn compare_access(&self, update: &ClusterUpdate<'a>) -> (AccessReport, Comparison) {
        let mut report = self.build_access_report(update.manifests, &update.change_set, AccessFilter::default());
        let comparison = base::summarize_changes(&update.change_set, &update.diff, &mut report.notes);
        (report, comparison)
    }

    /// Returns warnings on the fields and kinds that the rules ignore, in at most `max_object_count` of the objects that
    /// `change_set` does not check.
    pub fn find_ignored_input(
        &self,
        manifests: &'a ManifestSet<'a>,
        change_set: &ChangeSet<'a>,
        max_object_count: usize,
    ) -> Vec<(ObjectRef<'a>, LocatedFinding)> {
        let (locator, mut warnings) = (Locator::default(), Vec::new());
        let objects =
            ignored_input::find_ignored_input(self.policy, self.now, change_set, manifests, self.stored_objects);
        for (object, findings) in objects.take(max_object_count) {
            let findings = locator.locate_findings(self.find_source(manifests, object), object, findings);
            warnings.extend(findings.into_iter().map(|finding| (object.object_ref(), finding)));
        }
        warnings
    }

    /// Like [`run`](Self::run) for `manifests` that are one of several sets, whose reports are
    /// [merged](Report::merge). Unless they are [a change](Self::is_change), no cluster deploys them.
    pub fn run_target(&self, manifests: &'a ManifestSet<'a>, scope: TargetScope) -> Report<'a> {
        let TargetScope { cluster_name, is_removed, notes, skipped_count } = scope;
        // A cluster need not have a matched kind if another has one, but it must have an object.
        let has_objects = !manifests.objects().is_empty() || skipped_count > 0;
        let allow_empty = self.allow_empty || has_objects || is_removed || cluster_name.is_none();
        let mut report = Linter { allow_empty, ..*self }.run(manifests);
        if is_removed {
            // Nothing remains that a deletion could expose or break.
            report.objects.clear();
            report.notes.add(NoteKind::RemovedCluster, cluster_name.unwrap_or_default());
        }
        if self.is_change && has_objects && self.base.is_some_and(|base| base.objects().is_empty()) {
            report.notes.add(NoteKind::EmptyBase, cluster_name.unwrap_or("the checked paths"));
        }
        report.notes.extend(notes);
        report.skipped_count += skipped_count;
        for object in report.objects.iter().filter(|_| !self.is_change) {
            report.notes.add(NoteKind::Undeployed, object.object_ref);
        }
        report
    }

    /// Lists who can call each tool that `filter` selects, once `manifests` are applied.
    pub fn list_access(&self, manifests: &'a ManifestSet<'a>, filter: AccessFilter) -> AccessReport {
        self.build_access_report(manifests, &self.plan_changes(manifests), filter)
    }

    fn build_access_report(
        &self,
        manifests: &'a ManifestSet<'a>,
        change_set: &ChangeSet<'a>,
        filter: AccessFilter,
    ) -> AccessReport {
        let objects = change_set.iter_final_objects().map(|(object, _)| object);
        let (state, locator) = (AccessState::new(objects.clone(), |_| true), Locator::default());
        let gap_errors = state.gaps.iter().map(|(object, gap)| {
            let source = self.find_source(manifests, object);
            InputError::new(InputErrorKind::UnknownAccess(gap.clone()))
                .with_locations(locator.locate_object(source, object))
        });
        let errors = change_set.errors.iter().cloned().chain(gap_errors);
        AccessReport::from_diagnostics(errors.collect(), &change_set.notes).with_rows(&state, objects, filter)
    }

    /// Evaluates each of `requests` against `stored_objects`, as the modules do. Their objects belong to `manifests`.
    ///
    /// The report has one object for each request, in order, even if no rule lists its kind.
    pub(crate) fn run_requests(
        &self,
        manifests: &'a ManifestSet<'a>,
        requests: impl Iterator<Item = AdmissionRequest<'a>>,
    ) -> Report<'a> {
        let linter = Linter { is_change: false, allow_no_tenants: true, ..*self };
        let mut change_set = linter.plan_changes(ManifestSet::empty());
        change_set.add_isolated_requests(self.policy, manifests, requests);
        let mut report = linter.run_plan(manifests, &change_set);
        if report.errors.is_empty() {
            // The caller compares warnings too, so a skipped rule that only warns also leaves the result unknown.
            report.errors = guards::report_absent_namespaces(&report.objects, Level::Warn);
        }
        report
    }

    /// Like [`run`](Self::run) without a base, with the `change_set` that [`plan_changes`](Self::plan_changes) returned for
    /// `manifests`.
    pub fn run_plan(&self, manifests: &'a ManifestSet<'a>, change_set: &ChangeSet<'a>) -> Report<'a> {
        self.build_report(manifests, change_set, None)
    }

    fn build_report(
        &self,
        manifests: &'a ManifestSet<'a>,
        change_set: &ChangeSet<'a>,
        diff: Option<&BaseDiff<'a>>,
    ) -> Report<'a> {
        let evaluator = ChangeEvaluator::new(self.policy, self.now, change_set, diff.map(|diff| &diff.base));
        let caching_evaluator = CachingEvaluator::new(&evaluator, change_set, self.cache.filter(|_| diff.is_none()));
        let checked_objects = change_set.changes.iter().map(|change| change.object);
        let objects: Vec<_> = checked_objects.chain(diff.into_iter().flat_map(BaseDiff::iter_deleted)).collect();
        let deleted_indexes = change_set.changes.len()..objects.len();
        let results = match diff {
            Some(diff) => base::evaluate_diff(&evaluator, change_set, diff),
            None => {
                parallel::map(change_set.changes.iter().collect(), |change| caching_evaluator.evaluate_change(change))
            }
        };
        let dependents = if self.is_change { change_set.find_affected_dependents(self.policy) } else { Vec::new() };
        let dependent_results =
            parallel::map(dependents, |object| (object, caching_evaluator.evaluate_dependent(object)));

        let (mut notes, mut skipped_rule_reporter) = (change_set.notes.clone(), SkippedRuleReporter::default());
        let (mut reported, mut all_opaque_reads) = (Vec::with_capacity(objects.len()), Vec::new());
        for (object, ObjectResult { findings, comparisons, mutated_object, skipped_rules, opaque_reads }) in
            objects.into_iter().zip(results)
        {
            let has_skipped_rules = !skipped_rules.is_empty();
            skipped_rule_reporter.add_object(object, skipped_rules, &mut notes);
            all_opaque_reads.extend(opaque_reads);
            reported.push((object, findings, comparisons, mutated_object, has_skipped_rules));
        }
        for (object, ObjectResult { findings, opaque_reads, .. }) in dependent_results {
            all_opaque_reads.extend(opaque_reads);
            reported.extend((!findings.is_empty()).then(|| (object, findings, Vec::new(), None, false)));
        }

        let locator = Locator::default();
        let ownership = Ownership::new(change_set, diff.map(|diff| &diff.base));
        let mut objects = parallel::map(reported.into_iter().enumerate().collect(), |(index, entry)| {
            let (object, findings, comparisons, mutated_object, has_skipped_rules) = entry;
            let source = self.find_source(manifests, object);
            let mut findings = locator.locate_findings(source, object, findings);
            findings
                .iter_mut()
                .zip(comparisons)
                .for_each(|(located, comparison)| located.comparison = Some(comparison));
            let (is_deleted, is_dependent) = (deleted_indexes.contains(&index), index >= deleted_indexes.end);
            ObjectReport {
                object_ref: object.object_ref(),
                file_name: &source.name,
                cluster: None,
                tenants: ownership.find_tenants(object, is_deleted),
                change: None,
                is_dependent,
                has_skipped_rules,
                findings,
                mutated_object,
            }
        });
        for (object, kind) in objects.iter_mut().zip(diff.into_iter().flat_map(BaseDiff::iter_change_kinds)) {
            object.change = Some(kind);
        }
        let locate_field = |owner, path, target| {
            locator.locate_fields(self.find_source(manifests, owner), owner, slice::from_ref(path), target).pop()?.0
        };
        let mut errors = change_set.errors.clone();
        errors.extend(
            skipped_rule_reporter
                .into_errors(|Dependency { owner, path, .. }| locate_field(owner, path, HighlightTarget::Value)),
        );
        for field in evaluator.iter_misspelled_fields() {
            errors.push(field.to_error().with_locations(locate_field(field.object, field.path, HighlightTarget::Key)));
        }
        errors.extend(self.report_opaque_reads(&all_opaque_reads));
        errors.extend(guards::report_absent_namespaces(&objects, Level::Deny));
        // This follows the errors, to which the lookups of a fixed object must not add.
        FixVerifier { manifests, change_set, evaluator: &evaluator, locator: &locator }.attach_fixes(&mut objects);
        let (skipped_count, tenants) = (change_set.skipped_count, ownership.list_tenants());
        let mut report = Report { objects, errors, notes, skipped_count, tenants, ..Report::default() };
        self.reject_vacuous_result(&mut report, manifests, change_set);
        report
    }

    /// Returns an error for each stored object that has one of `opaque_reads`, which an evaluation needed.
    pub fn report_opaque_reads(&self, opaque_reads: &[Arc<Opaque>]) -> Vec<InputError> {
        self.stored_objects
            .map(|stored| snapshot_gaps::report_withheld_values(stored, opaque_reads))
            .unwrap_or_default()
    }

    /// Returns the file of `object`, which is a stored object, one of the base, or else one of `manifests`.
    fn find_source(&self, manifests: &'a ManifestSet<'a>, object: &Manifest) -> &'a SourceFile {
        let owner_set = self.stored_objects.into_iter().chain(self.base).find(|set| set.contains(object));
        owner_set.unwrap_or(manifests).get_source(object)
    }

    /// Adds an error to `report` if it would pass only because there are no objects, or no tenant for them.
    fn reject_vacuous_result(&self, report: &mut Report, manifests: &'a ManifestSet<'a>, change_set: &ChangeSet) {
        if report.objects.is_empty() && report.errors.is_empty() && !self.allow_empty {
            report.errors.push(InputError::new(InputErrorKind::NoObjects));
        }
        let error = if change_set.has_tenants {
            let manifest_sets = iter::once(manifests).chain(self.stored_objects);
            guards::find_unknown_namespace(change_set, manifest_sets, self.policy.settings())
        } else {
            guards::report_missing_tenants(change_set, report)
        };
        report.errors.extend(error.filter(|_| !self.allow_no_tenants));
    }
}
