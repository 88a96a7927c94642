//! Restricts a report to one tenant, so that it can be given to that tenant.
//!
//! Objects and changes of access are selected by their owners. What remains can still quote another tenant's name, which
//! is redacted. An error or a note has no owner, and can be about a tenant whose MCPGTenant could not be read. So its text
//! is withheld unless it is known to be about the selected tenant, and it is always counted if it can affect the result.

mod access_changes;
mod diagnostics;
mod findings;
mod redactor;

use std::collections::{HashMap, HashSet};

use diagnostics::{DiagnosticFilter, withhold_errors};
use redactor::Redactor;

use crate::cluster_tenant::ClusterTenant;
use crate::comparison::ChangeCounts;
use crate::error::{InputError, InputErrorKind};
use crate::note::NoteKind;
use crate::report::{ExitStatus, ObjectReport, Report, Summary};
use crate::unknown::is_unknown_name;

impl<'a> Report<'a> {
    /// Removes everything that is not about the MCPGTenant `name`, and every mention of another tenant.
    ///
    /// A report with an error keeps one. An error is added if there is no such tenant, or if it has no checked object and
    /// `allow_empty` is false.
    pub fn restrict_to_tenant(&mut self, name: &'a str, allow_empty: bool) {
        let redactor = Redactor::new(name, &self.tenants);
        self.selected_tenant = Some(name);
        self.tenants.retain(|tenant| tenant.name == name);
        // They are about the platform's own rules, whose expressions can name any tenant.
        self.settings_warnings.clear();

        let other_objects = Vec::from_iter(self.objects.extract_if(.., |object| !object.belongs_to(name)));
        let own_files = &collect_file_names(&self.objects) - &collect_file_names(&other_objects);
        let is_strict =
            self.errors.extract_if(.., |error| matches!(error.kind, InputErrorKind::Unchecked(_))).count() > 0;
        self.add_unknown_owner_notes(&other_objects);
        let filter = DiagnosticFilter { redactor: &redactor, own_files };
        filter.filter_errors(&mut self.errors);
        self.notes = filter.filter_notes(&self.notes);
        if is_strict {
            self.reject_unchecked();
        }
        if self.tenants.is_empty() {
            let kind = InputErrorKind::UnknownTenant { name: name.into(), known_names: Vec::new() };
            self.errors.push(InputError::new(kind));
        } else if self.objects.is_empty() && self.errors.is_empty() && !allow_empty {
            self.errors.push(InputError::new(InputErrorKind::NoObjects));
        }

        self.recount_clusters();
        if let Some(comparison) = &mut self.comparison {
            comparison.counts = ChangeCounts::default();
            self.objects.iter().filter_map(|object| object.change).for_each(|kind| comparison.counts.add(kind));
            access_changes::filter_changes(&mut comparison.access_changes, &self.tenants, &redactor);
        }
        for object in &mut self.objects {
            object.tenants = vec![name];
            findings::redact_object(object, &redactor);
        }
        self.clusters.iter_mut().for_each(|cluster| cluster.name = redactor.redact_name(cluster.name));
    }

    /// Returns the report for the tenant `name` of a check that `errors` prevented, so that no tenant is known.
    pub fn from_errors_for_tenant(mut errors: Vec<InputError>, name: &'a str) -> Self {
        withhold_errors(&mut errors, |_| false);
        Report { errors, selected_tenant: Some(name), ..Report::default() }
    }

    /// Adds a note for each of `omitted_objects` that would belong to one of `tenants` for some value of a variable.
    fn add_unknown_owner_notes(&mut self, omitted_objects: &[ObjectReport]) {
        // A valid tenant has a namespace, so an empty list stands for one that is unknown as a whole.
        let has_unknown_namespace = self.tenants.iter().any(|ClusterTenant { namespaces, .. }| {
            namespaces.is_empty() || namespaces.iter().copied().any(is_unknown_name)
        });
        for ObjectReport { object_ref, tenants, .. } in omitted_objects {
            if tenants.is_empty()
                && object_ref.namespace.is_some_and(|name| has_unknown_namespace || is_unknown_name(name))
            {
                self.notes.add(NoteKind::UnknownOwner, object_ref);
            }
        }
    }

    /// Removes the clusters that have none of `tenants` and none of `objects`, and counts `objects` for the others.
    fn recount_clusters(&mut self) {
        let mut objects_by_cluster: HashMap<_, Vec<_>> =
            self.tenants.iter().map(|&ClusterTenant { cluster, .. }| (cluster, Vec::new())).collect();
        self.objects.iter().for_each(|object| objects_by_cluster.entry(object.cluster).or_default().push(object));
        self.clusters.retain_mut(|cluster| {
            let Some(objects) = objects_by_cluster.get(&Some(cluster.name)) else { return false };
            cluster.summary = Summary::new(objects.iter().copied(), cluster.summary.skipped);
            cluster.status = ExitStatus::new(cluster.summary, cluster.status == ExitStatus::Incomplete);
            true
        });
    }
}

fn collect_file_names<'a>(objects: &[ObjectReport<'a>]) -> HashSet<&'a str> {
    objects.iter().map(|object| object.file_name).collect()
}
