//! The values and the wording of the page.

use std::collections::HashMap;
use std::io::{self, Write};

use askama::Template;
use chrono::{DateTime, Utc};
use mcpg_check::{
    ClusterNames, ExitStatus, FindingCounts, Note, Outcome, Report, Statistics, Summary, TenantStatistics,
    format_truncated_list,
};
use mcpg_policies::display::{Escaped, Sanitized};
use mcpg_policies::graph::Audience;

use super::exceptions::{ExceptionRow, list_exceptions};
use super::findings::{FindingGroup, group_findings_by_tenant, group_settings_warnings};
use crate::output::access_changes::format_access_counts;
use crate::output::count::format_count;
use crate::output::statistics::describe_rule;
use crate::output::stream::escape_ci_commands;

/// The number of tenants without findings that are named.
const MAX_LISTED_TENANTS: usize = 20;

#[derive(Template)]
#[template(path = "report.html", whitespace = "minimize")]
struct Page<'r> {
    report: &'r Report<'r>,
    now: DateTime<Utc>,
    summary: Summary,
    statistics: Statistics<'r>,
    exceptions: Vec<ExceptionRow<'r>>,
    /// The notes on what a pass does not cover.
    unchecked_notes: Vec<&'r Note>,
    other_notes: Vec<&'r Note>,
    groups_by_tenant: HashMap<Option<&'r str>, Vec<FindingGroup<'r>>>,
    settings_groups: Vec<FindingGroup<'r>>,
}

pub(in crate::output) fn write_report(writer: &mut dyn Write, report: &Report, now: DateTime<Utc>) -> io::Result<()> {
    let (unchecked_notes, other_notes) =
        report.notes.iter().partition(|note| note.kind.is_unchecked() || note.kind.needs_review());
    let page = Page {
        report,
        now,
        summary: report.summary(),
        statistics: Statistics::new(&report.objects),
        exceptions: list_exceptions(report),
        unchecked_notes,
        other_notes,
        groups_by_tenant: group_findings_by_tenant(report),
        settings_groups: group_settings_warnings(report),
    };
    writeln!(writer, "{}", escape_ci_commands(&page.render().map_err(io::Error::other)?))
}

impl Page<'_> {
    /// Formats the sentence that explains the exit status.
    fn format_result(&self) -> String {
        let Summary { checked, denied, .. } = self.summary;
        let objects = format_count(self.report.objects.len(), "object");
        match self.report.exit_status() {
            ExitStatus::Passed if checked == 0 => "There was no object to check.".into(),
            ExitStatus::Passed => format!("{} checked, and none is denied.", format_count(checked, "object")),
            ExitStatus::Denied if denied == 1 => format!("1 of {objects} is denied."),
            ExitStatus::Denied => format!("{denied} of {objects} are denied."),
            ExitStatus::Incomplete if self.report.objects.is_empty() => "No object could be checked.".into(),
            ExitStatus::Incomplete => "Some input could not be checked, so the counts below can be too low.".into(),
        }
    }

    /// Returns the tenants that have a finding, in the order of the page.
    fn list_tenants_with_findings(&self) -> Vec<TenantStatistics<'_>> {
        self.statistics.tenants.iter().copied().filter(|tenant| tenant.counts.total() > 0).collect()
    }

    /// Formats the names of the tenants that have no finding.
    fn format_tenants_without_findings(&self) -> String {
        let tenants = self.statistics.tenants.iter().filter(|tenant| tenant.counts.total() == 0);
        let names = Vec::from_iter(tenants.filter_map(|tenant| tenant.tenant.map(Sanitized)));
        format_truncated_list(names.into_iter(), MAX_LISTED_TENANTS)
    }

    /// Returns the number of findings that fills the bar of a tenant.
    fn find_max_tenant_total(&self) -> usize {
        self.statistics.tenants.iter().map(|tenant| tenant.counts.total()).max().unwrap_or_default()
    }
}

/// Formats the counts that are not zero, such as `2 denials, 1 waived`.
fn format_finding_counts(&FindingCounts { denials, warnings, waived }: &FindingCounts) -> String {
    let parts = [
        (denials > 0).then(|| format_count(denials, "denial")),
        (warnings > 0).then(|| format_count(warnings, "warning")),
        (waived > 0).then(|| format!("{waived} waived")),
    ];
    Vec::from_iter(parts.into_iter().flatten()).join(", ")
}

/// Returns each count with its CSS class.
fn classify_counts(counts: &FindingCounts) -> [(&'static str, usize); 3] {
    [("denial", counts.denials), ("warning", counts.warnings), ("waived", counts.waived)]
}

/// Returns who `audience` is, for a reader who does not know its name.
fn describe_audience(audience: &Audience) -> &'static str {
    match audience {
        Audience::Public => "Anyone, without signing in",
        Audience::Authenticated => "Every verified caller",
        Audience::Conditional => "Callers who meet a condition",
        Audience::Tenants => "Only these tenants",
    }
}

/// Returns the label of `status`. In lower case, it is also a CSS class.
fn get_status_label(status: &ExitStatus) -> &'static str {
    match status {
        ExitStatus::Passed => "Passed",
        ExitStatus::Denied => "Denied",
        ExitStatus::Incomplete => "Incomplete",
    }
}

/// Returns the label of `outcome`. In lower case, it is also a CSS class.
fn get_outcome_label(outcome: &Outcome) -> &'static str {
    match outcome {
        Outcome::Denial => "Denial",
        Outcome::Warning => "Warning",
        Outcome::Waived => "Waived",
    }
}
