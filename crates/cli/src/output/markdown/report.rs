//! The report of a check, as a pull request comment or a job summary.

use std::io::{self, Write};

use mcpg_check::{
    AccessChangeKind, ClusterNames, ExitStatus, FindingCause, InputError, LocatedFinding, NoteKind, Outcome, Report,
    Statistics, Summary,
};
use mcpg_policies::DowngradeReason;

use super::access::format_change_table;
use super::section::{Section, Visibility, format_sections};
use super::statistics::build_statistics_sections;
use super::syntax::{format_code, format_prose};
use crate::hint::format_note;
use crate::output::access_changes::format_access_counts;
use crate::output::stream::escape_ci_commands;

/// GitHub accepts a comment of 65,536 characters. The rest is left for what a pipeline adds.
const MAX_REPORT_BYTES: usize = 60_000;

/// A report with more findings than this also counts them.
const MAX_UNCOUNTED_FINDINGS: usize = 10;

pub(in crate::output) fn write_report(writer: &mut dyn Write, report: &Report) -> io::Result<()> {
    let (mut denials, mut waived, mut base_warnings) = (Vec::new(), Vec::new(), Vec::new());
    let mut warnings: Vec<_> =
        report.settings_warnings.iter().map(|located| format_finding("the settings", located, &[])).collect();
    for (object, located, clusters) in report.group_findings() {
        let items = match (Outcome::from_finding(&located.finding), &located.comparison) {
            (Outcome::Denial, _) => &mut denials,
            (_, Some(comparison)) if comparison.cause == FindingCause::Base => &mut base_warnings,
            (Outcome::Waived, _) => &mut waived,
            (Outcome::Warning, _) => &mut warnings,
        };
        items.push(format_finding(&format_code(object.object_ref), located, &clusters));
    }
    let mut leading_sections = Vec::new();
    if report.findings().count() > MAX_UNCOUNTED_FINDINGS {
        // The reader of a comparison reviews a change, and most findings are not a part of it.
        let visibility = if report.comparison.is_some() { Visibility::Folded } else { Visibility::Expanded };
        leading_sections.extend(build_statistics_sections(Statistics::new(&report.objects), visibility));
    }
    leading_sections.push(Section::new("Denials", Visibility::Expanded, denials));
    let trailing_sections = [
        Section::new("Warnings", Visibility::Folded, warnings),
        Section::new("Waived by exceptions", Visibility::Folded, waived),
        Section::new("Warnings that the base has too", Visibility::Folded, base_warnings),
    ];
    write_document(writer, report, leading_sections, trailing_sections)
}

/// Like [`write_report`], with the counts instead of the findings.
pub(in crate::output) fn write_statistics(writer: &mut dyn Write, report: &Report) -> io::Result<()> {
    write_document(
        writer,
        report,
        build_statistics_sections(Statistics::new(&report.objects), Visibility::Expanded),
        [],
    )
}

/// Writes the sections about findings among those about the errors, the notes and the changes of access.
fn write_document(
    writer: &mut dyn Write,
    report: &Report,
    leading_sections: impl IntoIterator<Item = Section>,
    trailing_sections: impl IntoIterator<Item = Section>,
) -> io::Result<()> {
    let format_notes = |is_selected: fn(NoteKind) -> bool| {
        let notes = report.notes.iter().filter(move |note| is_selected(note.kind));
        notes.map(|note| format!("- {}\n", format_prose(&format_note(note))))
    };
    let mut sections = vec![
        build_change_section(report, AccessChangeKind::Widened),
        Section::new("Errors", Visibility::Expanded, report.errors.iter().map(format_error)),
    ];
    sections.extend(leading_sections);
    sections.extend([
        Section::new("Needs review", Visibility::Expanded, format_notes(NoteKind::needs_review)),
        build_change_section(report, AccessChangeKind::Added),
    ]);
    sections.extend(trailing_sections);
    sections.extend([
        Section::new(
            "Not checked",
            Visibility::Folded,
            format_notes(|kind| !kind.needs_review() && kind.is_unchecked()),
        ),
        Section::new("Notes", Visibility::Folded, format_notes(|kind| !kind.needs_review() && !kind.is_unchecked())),
        build_change_section(report, AccessChangeKind::Narrowed),
        build_change_section(report, AccessChangeKind::Removed),
    ]);
    let headline = escape_ci_commands(&format_headline(report));
    write!(writer, "{headline}{}", format_sections(&sections, MAX_REPORT_BYTES - headline.len()))
}

/// Formats the result as a heading, followed by the counts.
fn format_headline(report: &Report) -> String {
    let result = match report.exit_status() {
        ExitStatus::Passed => "passed",
        ExitStatus::Denied => "denied",
        ExitStatus::Incomplete => "incomplete",
    };
    let tenant = report.selected_tenant.map(|name| format!("**Tenant:** {}. ", format_code(name))).unwrap_or_default();
    let Summary { checked, denied, warned, .. } = report.summary();
    let Some(comparison) = &report.comparison else {
        return format!(
            "### mcpg-policy: {result}\n\n{tenant}**Objects:** {checked} checked, {denied} denied, {warned} warned.\n"
        );
    };
    let widened = match comparison.group_access_changes().next() {
        Some((AccessChangeKind::Widened, _)) => ", and access is widened",
        _ => "",
    };
    let (access, counts) = (format_access_counts(comparison), comparison.counts);
    format!(
        "### mcpg-policy: {result}{widened}\n\n{tenant}**Access:** {access}. **Objects:** {counts}; {denied} denied, {warned} warned.\n"
    )
}

fn build_change_section(report: &Report, kind: AccessChangeKind) -> Section {
    let mut groups = report.comparison.iter().flat_map(|comparison| comparison.group_access_changes());
    let changes = groups.find(|&(group_kind, _)| group_kind == kind).map_or(&[][..], |(_, changes)| changes);
    let has_open_tool = changes.iter().flat_map(|change| &change.after).any(|callers| callers.audience.is_open());
    let (header, rows) = format_change_table(changes);
    let (title, visibility) = match kind {
        AccessChangeKind::Widened => ("Widened access", Visibility::Expanded),
        AccessChangeKind::Added if has_open_tool => ("Added tools", Visibility::Expanded),
        AccessChangeKind::Added => ("Added tools", Visibility::Folded),
        AccessChangeKind::Narrowed => ("Narrowed access", Visibility::Folded),
        AccessChangeKind::Removed => ("Removed tools", Visibility::Folded),
    };
    Section { header, ..Section::new(title, visibility, rows) }
}

/// Formats a list item. `object` is Markdown.
fn format_finding(object: &str, located: &LocatedFinding, clusters: &[&str]) -> String {
    let LocatedFinding { finding, location, .. } = located;
    let mut subject = format!("**{}** on {object}", format_code(&finding.rule));
    subject.extend(location.iter().map(|location| format!(" at {}", format_code(location))));
    subject.extend((!clusters.is_empty()).then(|| format!(" in {}", format_code(ClusterNames(clusters)))));
    let mut lines = vec![subject, format!("{}: {}", format_code(&finding.path), format_prose(&finding.message))];
    lines.extend(located.list_remarks().map(|remark| format!("Note: {}", format_prose(&remark))));
    lines.extend(
        Some(format_prose(&finding.format_help())).filter(|help| !help.is_empty()).map(|help| format!("Help: {help}")),
    );
    if let Some(DowngradeReason::Waived { until, .. }) = &finding.downgrade_reason {
        lines.push(format!("Expires: {}", until.as_ref().map_or("never".into(), format_code)));
    }
    format!("- {}\n", lines.join("<br>\n  "))
}

fn format_error(error: &InputError) -> String {
    let mut item = format!("- Error: {}", format_prose(&error.format_message()));
    item.extend(error.locations.first().map(|location| format!(" (at {})", format_code(location))));
    item.extend((!error.clusters.is_empty()).then(|| format!(" in {}", format_code(ClusterNames(&error.clusters)))));
    item + "\n"
}
