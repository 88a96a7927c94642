//! The `text` format: compiler-style diagnostics.

use std::fmt::Display;
use std::io::{self, Write};

use annotate_snippets::{self as annotate, AnnotationKind, Group, Origin, Renderer};
use mcpg_check::{ClusterNames, ExitStatus, InputError, LocatedFinding, Report, Snippet, Summary};
use mcpg_policies::display::Sanitized;
use mcpg_policies::{Applicability, Level};

use super::access_changes::write_access_changes;
use super::fixes::write_fix_summary;
use super::stream::escape_ci_commands;
use super::style::{BOLD, ERROR_STYLE, SUCCESS_STYLE};
use crate::hint::format_note;

/// `mcpg-check` bounds the length of a snippet, so the width is one at which the renderer never truncates it again.
const RENDERER: Renderer = Renderer::styled().term_width(u16::MAX as usize);

/// Writes each finding of `report`, followed by a blank line. A finding that several clusters share is written once.
pub(super) fn write_findings(writer: &mut dyn Write, report: &Report) -> io::Result<()> {
    write_settings_warnings(writer, &report.settings_warnings)?;
    for (object, located, clusters) in report.group_findings() {
        writeln!(writer, "{}\n", escape_ci_commands(&render_finding(object.object_ref, located, &clusters)))?;
    }
    Ok(())
}

/// Writes each of `warnings`, followed by a blank line.
pub(super) fn write_settings_warnings(writer: &mut dyn Write, warnings: &[LocatedFinding]) -> io::Result<()> {
    let render_warning = |warning| escape_ci_commands(&render_finding("the settings", warning, &[]));
    warnings.iter().try_for_each(|warning| writeln!(writer, "{}\n", render_warning(warning)))
}

/// Renders one finding. Its message, location and snippet are already escaped and redacted.
pub(super) fn render_finding(object: impl Display, located: &LocatedFinding, clusters: &[&str]) -> String {
    let LocatedFinding { finding, location, snippet, fix, .. } = located;
    let level = match finding.level {
        Level::Deny => annotate::Level::ERROR.with_name("denied"),
        Level::Warn => annotate::Level::WARNING,
    };
    // The renderer would compute the column from the snippet, which can omit the start of its line. So the location is
    // a group of its own, and the title is secondary, because a separator line would follow a primary one.
    let title = format!("{BOLD}{}: {}{BOLD:#}", finding.path, finding.message);
    let title = Group::with_title(level.clone().secondary_title(title).id(finding.rule.as_str()));
    let mut details = Group::with_level(level.clone());
    let origin = match (location, snippet) {
        (Some(location), Some(snippet)) => {
            details = details.element(annotate_snippet(snippet, location.start.line, object));
            location.to_string()
        }
        (Some(location), None) => format!("{location}: {object}"),
        (None, _) => object.to_string(),
    };
    if !clusters.is_empty() {
        details = details.element(annotate::Level::NOTE.message(format!("in {}", ClusterNames(clusters))));
    }
    details = details.elements(located.list_remarks().map(|remark| annotate::Level::NOTE.message(remark)));
    let help = finding.format_help();
    if !help.is_empty() {
        details = details.element(annotate::Level::HELP.message(help));
    }
    if let Some(fix) = fix {
        let name = if fix.applicability == Applicability::Safe { "fix" } else { "unsafe fix" };
        details = details.element(annotate::Level::HELP.with_name(name).message(&fix.title));
    }
    let mut groups = vec![title, Group::with_level(level).element(Origin::path(origin))];
    groups.extend(Some(details).filter(|details| !details.is_empty()));
    RENDERER.render(&groups)
}

fn annotate_snippet(
    Snippet { before, highlighted, after }: &Snippet,
    line_number: usize,
    object: impl Display,
) -> annotate::Snippet<'static, annotate::Annotation<'static>> {
    let highlighted_range = before.len()..before.len() + highlighted.len();
    annotate::Snippet::source(format!("{before}{highlighted}{after}"))
        .line_start(line_number)
        .annotation(AnnotationKind::Primary.span(highlighted_range).label(format!("in {object}")))
}

pub(super) fn format_error(error: &InputError) -> String {
    format!("{ERROR_STYLE}error{ERROR_STYLE:#}: {error}")
}

/// Writes the notes of `report`, the status and object counts of each cluster and of the whole report, the changes of
/// access, and the counts of fixes.
pub(super) fn write_summary(writer: &mut dyn Write, report: &Report) -> io::Result<()> {
    for note in report.notes.iter() {
        writeln!(writer, "{BOLD}note{BOLD:#}: {}", escape_ci_commands(&format_note(note)))?;
    }
    if let Some(name) = report.selected_tenant {
        writeln!(writer, "{BOLD}Tenant{BOLD:#}: {}", escape_ci_commands(&Sanitized(name).to_string()))?;
    }
    let labels: Vec<_> =
        report.clusters.iter().map(|cluster| escape_ci_commands(&format!("{}:", Sanitized(cluster.name)))).collect();
    let width = labels.iter().map(|label| label.chars().count()).max().unwrap_or_default();
    for (label, cluster) in labels.iter().zip(&report.clusters) {
        writeln!(writer, "cluster {label:width$} {}", format_result(cluster.status, cluster.summary))?;
    }
    writeln!(writer, "{}", format_result(report.exit_status(), report.summary()))?;
    report.comparison.iter().try_for_each(|comparison| write_access_changes(writer, comparison))?;
    write_fix_summary(writer, report)
}

fn format_result(status: ExitStatus, Summary { checked, skipped, denied, warned }: Summary) -> String {
    let (style, label) = match status {
        ExitStatus::Passed => (SUCCESS_STYLE, "Passed"),
        ExitStatus::Denied => (ERROR_STYLE, "Denied"),
        ExitStatus::Incomplete => (ERROR_STYLE, "Incomplete"),
    };
    format!("{style}{label}{style:#}: {checked} checked, {denied} denied, {warned} warned, {skipped} skipped")
}
