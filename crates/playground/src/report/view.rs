//! Runs a check, and assembles the report.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::iter;

use mcpg_check::{
    ChangeSet, ExitStatus, InputError, InputErrorKind, LocatedFinding, Manifest, ManifestSet, Note, NoteKind,
    ObjectRef, ObjectReport, Summary,
};
use serde::Serialize;
use tsify::Tsify;

use super::error::ErrorView;
use super::finding::FindingView;
use super::object::ObjectView;
use crate::check::PaneCheck;
use crate::deletion::DeletionMark;
use crate::pane::Pane;
use crate::tenancy::{GraphInput, TenancyGraph};

/// The number of objects in which ignored fields are marked. A newer cluster can have such a field in every object.
const MAX_IGNORED_INPUT_OBJECTS: usize = 20;

/// The result of a check. If `errors` is not empty, the page shows no admission result.
#[derive(Default, Serialize, Tsify)]
pub struct ReportView {
    errors: Vec<ErrorView>,
    /// Denials first, then warnings.
    findings: Vec<FindingView>,
    objects: Vec<ObjectView>,
    /// Present also if the input is invalid, so that a mark can be removed.
    deletions: Vec<DeletionMark>,
    summary: SummaryView,
    /// What the check assumed or skipped.
    notes: Vec<String>,
    /// Null if the input is invalid.
    tenancy: Option<TenancyGraph>,
}

/// Numbers of objects. A denied object is not also counted as warned.
#[derive(Default, Serialize, Tsify)]
struct SummaryView {
    checked: usize,
    skipped: usize,
    denied: usize,
    warned: usize,
}

impl From<Summary> for SummaryView {
    fn from(Summary { checked, skipped, denied, warned }: Summary) -> Self {
        SummaryView { checked, skipped, denied, warned }
    }
}

impl ReportView {
    /// Runs `check`.
    pub(crate) fn new(check: &PaneCheck, selected_tenant: Option<&str>) -> Self {
        let PaneCheck { linter, manifests, deleted_refs } = check;
        let (report, change_set) = check.run();
        // A result for only the valid documents would look like a result for all of them.
        if !report.errors.is_empty() {
            return ReportView::from_errors(&report.errors);
        }

        let ignored_input = linter.find_ignored_input(manifests, &change_set, MAX_IGNORED_INPUT_OBJECTS);
        let mut findings: Vec<_> = report
            .findings()
            .map(|(object, finding)| (object.object_ref, finding))
            .chain(ignored_input.iter().map(|(object, warning)| (*object, warning)))
            .map(|(object, finding)| FindingView::new(object, finding))
            .collect();
        findings.sort_by_key(|finding| Reverse(finding.level));
        let stored_objects = linter.stored_objects.into_iter().flat_map(ManifestSet::objects);
        let remaining_objects =
            stored_objects.filter(|object| deleted_refs.is_empty() || !deleted_refs.contains(&object.object_ref()));
        let graph_inputs = collect_graph_inputs(remaining_objects, &change_set, &report.objects);
        let deletion_namespaces = deleted_refs.iter().filter_map(|object| object.namespace).collect();

        // A check that passes without any tenant has run no tenant rule, so an error replaces its note and its results.
        let is_no_tenants = |note: &Note| note.kind == NoteKind::NoTenants;
        let is_vacuous = report.notes.iter().any(is_no_tenants) && report.exit_status() == ExitStatus::Passed;
        let changes = change_set.changes.iter().map(Some).chain(iter::repeat(None));
        let checked_objects = report.objects.iter().filter(|object| !object.is_dependent);
        let objects = changes.zip(checked_objects).map(|(change, object)| ObjectView::new(change, object));
        ReportView {
            errors: Vec::from_iter(is_vacuous.then(|| InputError::new(InputErrorKind::NoTenants).into())),
            findings,
            objects: if is_vacuous { Vec::new() } else { objects.collect() },
            deletions: Vec::new(),
            summary: report.summary().into(),
            notes: report.notes.iter().filter(|note| !(is_vacuous && is_no_tenants(note))).map(format_note).collect(),
            tenancy: Some(TenancyGraph::new(&graph_inputs, selected_tenant, &deletion_namespaces)),
        }
    }

    /// Appends `warnings`, which are on the Settings pane, to the findings.
    pub(crate) fn with_settings_warnings(mut self, warnings: &[LocatedFinding]) -> Self {
        let settings = ObjectRef { group: "", kind: "Settings", namespace: None, name: "" };
        self.findings.extend(warnings.iter().map(|warning| FindingView::new(settings, warning)));
        self
    }

    pub(crate) fn with_deletions(self, deletions: Vec<DeletionMark>) -> Self {
        ReportView { deletions, ..self }
    }

    pub(crate) fn from_errors<'a>(errors: impl IntoIterator<Item = &'a InputError>) -> Self {
        ReportView { errors: errors.into_iter().cloned().map(ErrorView::from).collect(), ..ReportView::default() }
    }
}

fn format_note(note: &Note) -> String {
    match note.kind {
        NoteKind::Snapshot => "a snapshot is not evaluated. Put it in the Cluster pane".into(),
        _ => note.to_string(),
    }
}

/// Returns `stored_objects`, followed by the changed objects, which replace those with the same reference.
fn collect_graph_inputs<'a>(
    stored_objects: impl Iterator<Item = &'a Manifest<'a>>,
    change_set: &'a ChangeSet,
    object_reports: &'a [ObjectReport],
) -> Vec<GraphInput<'a>> {
    let findings_by_object: HashMap<_, _> =
        object_reports.iter().map(|report| (report.object_ref, report.findings.as_slice())).collect();
    let stored_objects = stored_objects.map(|manifest| (Pane::Cluster, manifest));
    let changed_objects = change_set.changes.iter().map(|change| (Pane::Manifests, change.object));
    let inputs = stored_objects.chain(changed_objects).map(|(pane, manifest)| GraphInput {
        manifest,
        pane,
        findings: findings_by_object.get(&manifest.object_ref()).copied().unwrap_or_default(),
    });
    inputs.collect()
}
