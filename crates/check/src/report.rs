//! The result of a check, and its JSON format.

use std::collections::HashMap;
use std::fmt;

use mcpg_policies::value::Value;
use mcpg_policies::{DowngradeReason, Finding, Level};
use serde::{Serialize, Serializer};

use crate::cluster_tenant::ClusterTenant;
use crate::comparison::{ChangeKind, Comparison, FindingComparison};
use crate::error::{InputError, InputErrorKind, merge_errors};
use crate::location::SourceLocation;
use crate::note::Notes;
use crate::object_ref::ObjectRef;
use crate::snippet::Snippet;
use crate::source_fix::SourceFix;

/// The result of [`Linter::run`](crate::Linter::run).
#[derive(Clone, Debug, Default)]
pub struct Report<'a> {
    /// The checked objects in source order, followed by the deleted ones and the stored objects that the change breaks.
    pub objects: Vec<ObjectReport<'a>>,
    /// The inputs that could not be checked.
    pub errors: Vec<InputError>,
    /// The warnings on the settings. The path of each is that of an expression. Only adapters set them.
    pub settings_warnings: Vec<LocatedFinding>,
    pub notes: Notes,
    /// The number of documents that no rule was run on.
    pub skipped_count: usize,
    /// The fixes that were written before this check. `None` unless fixes were requested. Only adapters set it.
    pub fixed: Option<FixCounts>,
    /// The result of each named cluster that was [merged](Self::merge) into this report.
    pub clusters: Vec<ClusterResult<'a>>,
    /// `None` without a base.
    pub comparison: Option<Comparison>,
    /// The tenants of each cluster, before and after the change, including those of the context.
    pub tenants: Vec<ClusterTenant<'a>>,
    /// The name of the tenant that the report is [restricted](Self::restrict_to_tenant) to.
    pub selected_tenant: Option<&'a str>,
}

/// The result for one of several clusters.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct ClusterResult<'a> {
    pub name: &'a str,
    pub status: ExitStatus,
    pub summary: Summary,
}

/// The result for one object.
#[derive(Clone, Debug)]
pub struct ObjectReport<'a> {
    pub object_ref: ObjectRef<'a>,
    /// The name of the object's source file.
    pub file_name: &'a str,
    /// The cluster that deploys the object, if the report has named clusters.
    pub cluster: Option<&'a str>,
    /// The names of the MCPGTenants that own the object's namespace in its cluster, or its own name if it is one.
    ///
    /// A Namespace belongs to its owners, and a deleted object to the owners that the base has. There are several only
    /// if tenants overlap. Then those that owned the namespace before the change come first, and the rest by name.
    pub tenants: Vec<&'a str>,
    /// `None` without a base, and for a stored object.
    pub change: Option<ChangeKind>,
    /// Whether this is a stored object that the change breaks, and not a checked one.
    pub is_dependent: bool,
    /// Whether a rule could not be run on the object, because it needs a value that is not known.
    pub has_skipped_rules: bool,
    /// Sorted with denials before warnings.
    pub findings: Vec<LocatedFinding>,
    /// The object as it would be stored, if a mutating module changes it.
    pub mutated_object: Option<Value<'a>>,
}

/// A finding with its position in the source.
#[derive(Clone, Debug)]
pub struct LocatedFinding {
    pub finding: Finding,
    /// `None` if an API server listed the object.
    pub location: Option<SourceLocation>,
    /// `None` if no file declares the object.
    pub snippet: Option<Snippet>,
    /// Whether the finding is an unknown field that resembles no field of the CRD, so the CRD may be outdated.
    pub may_need_newer_crd: bool,
    /// `None` without a base, and for a stored object.
    pub comparison: Option<FindingComparison>,
    /// `None` unless the rule has a fix that is verified, and that can be written to the object's file.
    pub fix: Option<Box<SourceFix>>,
}

/// The object counts of a report. A denied object is not also counted as warned.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Summary {
    pub checked: usize,
    pub skipped: usize,
    pub denied: usize,
    pub warned: usize,
}

/// The numbers of applied fixes, and of the files that they change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct FixCounts {
    pub fixes: usize,
    pub files: usize,
}

/// The overall result of a check. The discriminants are the exit codes of the CLI.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum ExitStatus {
    /// There is no denial and no error.
    Passed = 0,
    /// There is a denial, and no error.
    Denied = 1,
    /// Some input could not be checked.
    Incomplete = 2,
}

impl Summary {
    pub(crate) fn new<'o>(objects: impl Iterator<Item = &'o ObjectReport<'o>> + Clone, skipped: usize) -> Self {
        let count_objects = |level| objects.clone().filter(|object| object.max_level() == Some(level)).count();
        let checked = objects.clone().filter(|object| !object.is_dependent).count();
        Summary { checked, skipped, denied: count_objects(Level::Deny), warned: count_objects(Level::Warn) }
    }
}

impl ExitStatus {
    pub(crate) fn new(summary: Summary, has_errors: bool) -> Self {
        match (has_errors, summary.denied) {
            (false, 0) => ExitStatus::Passed,
            (false, _) => ExitStatus::Denied,
            (true, _) => ExitStatus::Incomplete,
        }
    }
}

impl LocatedFinding {
    /// Returns the [remarks](FindingComparison::list_remarks) of the comparison with the base.
    pub fn list_remarks(&self) -> impl Iterator<Item = String> {
        self.comparison.iter().flat_map(FindingComparison::list_remarks)
    }
}

/// Formats the finding on one line, followed by its remarks.
impl fmt::Display for LocatedFinding {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}", self.finding)?;
        self.list_remarks().try_for_each(|remark| write!(formatter, " Note: {remark}."))
    }
}

impl<'a> ObjectReport<'a> {
    /// Returns the tenant that a report attributes the object to, which is the first of its `tenants`.
    pub fn tenant(&self) -> Option<&'a str> {
        self.tenants.first().copied()
    }

    /// Returns whether `tenant` is one of the object's `tenants`.
    pub fn belongs_to(&self, tenant: &str) -> bool {
        self.tenants.contains(&tenant)
    }

    /// Returns the highest level among the findings, or `None` if there are none.
    pub fn max_level(&self) -> Option<Level> {
        self.findings.first().map(|located| located.finding.level)
    }
}

impl<'a> Report<'a> {
    /// Returns every finding with its object.
    pub fn findings(&self) -> impl Iterator<Item = (&ObjectReport<'a>, &LocatedFinding)> {
        self.objects.iter().flat_map(|object| object.findings.iter().map(move |located| (object, located)))
    }

    /// Returns each distinct finding once, with its first object and all the clusters that have it.
    pub fn group_findings(&self) -> Vec<(&ObjectReport<'a>, &LocatedFinding, Vec<&'a str>)> {
        let mut groups = Vec::<(_, _, Vec<_>)>::new();
        let mut indexes_by_key = HashMap::new();
        for (object, located @ LocatedFinding { finding, location, comparison, .. }) in self.findings() {
            let Some(cluster) = object.cluster else {
                groups.push((object, located, Vec::new()));
                continue;
            };
            let location = location.as_ref().map(SourceLocation::to_string);
            let key = (
                object.object_ref,
                &finding.rule,
                finding.is_denial(),
                &finding.path,
                &finding.message,
                location,
                comparison,
            );
            let index = *indexes_by_key.entry(key).or_insert_with(|| {
                groups.push((object, located, Vec::new()));
                groups.len() - 1
            });
            let (.., clusters) = &mut groups[index];
            clusters.extend((clusters.last() != Some(&cluster)).then_some(cluster));
        }
        groups
    }

    /// Combines `reports`, each with the name of its cluster if it has one. An error that several have is kept once.
    pub fn merge(reports: impl IntoIterator<Item = (Option<&'a str>, Self)>) -> Self {
        let mut merged = Report::default();
        let mut errors = Vec::new();
        for (cluster, report) in reports {
            let to_result = |name| ClusterResult { name, status: report.exit_status(), summary: report.summary() };
            merged.clusters.extend(cluster.map(to_result));
            merged.objects.extend(report.objects.into_iter().map(|object| ObjectReport { cluster, ..object }));
            merged.tenants.extend(report.tenants.into_iter().map(|tenant| ClusterTenant { cluster, ..tenant }));
            merged.notes.extend(&report.notes);
            merged.skipped_count += report.skipped_count;
            errors.push((cluster, report.errors));
            if let Some(comparison) = report.comparison {
                merged.comparison.get_or_insert_default().merge(cluster, comparison);
            }
        }
        Report { errors: merge_errors(errors), ..merged }
    }

    /// Makes the check strict: adds an error for each note whose kind [is unchecked](crate::NoteKind::is_unchecked).
    pub fn reject_unchecked(&mut self) {
        let unchecked_notes = self.notes.iter().filter(|note| note.kind.is_unchecked());
        self.errors.extend(unchecked_notes.map(|note| InputError::new(InputErrorKind::Unchecked(note.clone()))));
    }

    pub fn summary(&self) -> Summary {
        Summary::new(self.objects.iter(), self.skipped_count)
    }

    pub fn exit_status(&self) -> ExitStatus {
        ExitStatus::new(self.summary(), !self.errors.is_empty())
    }
}

/// An item of `findings` in the JSON report.
#[derive(Serialize)]
struct JsonFinding<'a> {
    rule: &'a str,
    level: Level,
    cluster: Option<&'a str>,
    tenant: Option<&'a str>,
    kind: &'a str,
    namespace: Option<&'a str>,
    name: &'a str,
    path: String,
    message: &'a str,
    help: String,
    exception: Option<JsonException<'a>>,
    file: Option<&'a str>,
    line: Option<usize>,
    column: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fix: Option<&'a SourceFix>,
    #[serde(flatten)]
    comparison: Option<&'a FindingComparison>,
}

/// The exception that waives a finding.
#[derive(Serialize)]
struct JsonException<'a> {
    reason: &'a str,
    until: &'a Option<String>,
}

impl<'a> JsonFinding<'a> {
    fn new(
        (object, LocatedFinding { finding, location, comparison, fix, .. }): (&'a ObjectReport, &'a LocatedFinding),
    ) -> Self {
        JsonFinding {
            rule: &finding.rule,
            level: finding.level,
            cluster: object.cluster,
            tenant: object.tenant(),
            kind: object.object_ref.kind,
            namespace: object.object_ref.namespace,
            name: object.object_ref.name,
            path: finding.path.to_string(),
            message: &finding.message,
            help: finding.format_help(),
            exception: match &finding.downgrade_reason {
                Some(DowngradeReason::Waived { reason, until }) => Some(JsonException { reason, until }),
                Some(DowngradeReason::Inherited) | None => None,
            },
            file: location.as_ref().map(|location| location.file.as_str()),
            line: location.as_ref().map(|location| location.start.line),
            column: location.as_ref().map(|location| location.start.column),
            fix: fix.as_deref(),
            comparison: comparison.as_ref(),
        }
    }
}

/// An item of `settingsWarnings` in the JSON report.
#[derive(Serialize)]
struct JsonSettingsWarning<'a> {
    rule: &'a str,
    path: String,
    message: &'a str,
    help: &'a str,
    #[serde(flatten)]
    location: &'a Option<SourceLocation>,
}

impl<'a> JsonSettingsWarning<'a> {
    fn new(
        LocatedFinding { finding: Finding { rule, path, message, help, .. }, location, .. }: &'a LocatedFinding,
    ) -> Self {
        JsonSettingsWarning { rule, path: path.to_string(), message, help, location }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct JsonReport<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    tenant: Option<&'a str>,
    findings: Vec<JsonFinding<'a>>,
    summary: Summary,
    #[serde(skip_serializing_if = "Option::is_none")]
    fixed: &'a Option<FixCounts>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    clusters: &'a [ClusterResult<'a>],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    errors: &'a [InputError],
    #[serde(skip_serializing_if = "Vec::is_empty")]
    settings_warnings: Vec<JsonSettingsWarning<'a>>,
    #[serde(skip_serializing_if = "Notes::is_empty")]
    notes: &'a Notes,
    #[serde(flatten)]
    comparison: &'a Option<Comparison>,
}

impl Serialize for Report<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Report { clusters, errors, notes, comparison, fixed, .. } = self;
        let findings = self.findings().map(JsonFinding::new).collect();
        let settings_warnings = self.settings_warnings.iter().map(JsonSettingsWarning::new).collect();
        let (tenant, summary) = (self.selected_tenant, self.summary());
        JsonReport { tenant, findings, summary, fixed, clusters, errors, settings_warnings, notes, comparison }
            .serialize(serializer)
    }
}
