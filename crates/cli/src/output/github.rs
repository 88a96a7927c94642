//! The `github` format: workflow commands, which GitHub Actions shows as annotations in a pull request.

use std::io::{self, Write};

use mcpg_check::{AccessChangeKind, ClusterNames, LocatedFinding, Report, SourceLocation};
use mcpg_policies::Level;

pub(super) fn write_report(writer: &mut dyn Write, report: &Report) -> io::Result<()> {
    for LocatedFinding { finding, location, .. } in &report.settings_warnings {
        write_annotation(writer, "warning", &finding.rule, location.as_ref(), &finding.to_string())?;
    }
    for (object, located @ LocatedFinding { finding, location, .. }, clusters) in report.group_findings() {
        let command = match finding.level {
            Level::Deny => "error",
            Level::Warn => "warning",
        };
        let message = match clusters[..] {
            [] => format!("{}: {located}", object.object_ref),
            _ => format!("{} in {}: {located}", object.object_ref, ClusterNames(&clusters)),
        };
        write_annotation(writer, command, &finding.rule, location.as_ref(), &message)?;
    }
    for error in &report.errors {
        write_annotation(writer, "error", "could not check", error.locations.first(), &error.to_string())?;
    }
    for note in report.notes.iter().filter(|note| note.kind.is_unchecked()) {
        write_annotation(writer, "notice", "not checked", None, &format!("{note:#}"))?;
    }
    let access_changes = report.comparison.iter().flat_map(|comparison| &comparison.access_changes);
    for change in access_changes.filter(|change| change.kind == AccessChangeKind::Widened) {
        write_annotation(writer, "warning", "widened access", None, &change.to_string())?;
    }
    Ok(())
}

fn write_annotation(
    writer: &mut dyn Write,
    command: &str,
    title: &str,
    location: Option<&SourceLocation>,
    message: &str,
) -> io::Result<()> {
    write!(writer, "::{command} ")?;
    if let Some(SourceLocation { file, start, .. }) = location {
        write!(writer, "file={},line={},col={},", escape_property(file), start.line, start.column)?;
    }
    writeln!(writer, "title={}::{}", escape_property(title), escape_data(message))
}

/// Escapes `text` as the message of a workflow command. A control character that has no escape becomes U+FFFD.
fn escape_data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A").replace(char::is_control, "\u{fffd}")
}

/// Escapes `text` as the value of a `key=value` property of a workflow command.
fn escape_property(text: &str) -> String {
    escape_data(text).replace(':', "%3A").replace(',', "%2C")
}
