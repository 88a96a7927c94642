//! Tables of tools and their callers.

use std::io::{self, Write};

use mcpg_check::{AccessChange, AccessReport, AccessRow, CallerRequirements};

use super::syntax::{format_code, format_prose, format_sanitized_code, format_table_header, format_table_row};
use crate::hint::format_note;
use crate::output::stream::escape_ci_commands;

/// Writes the errors of `report`, a table of all its rows, and its notes.
pub(in crate::output) fn write_access_report(writer: &mut dyn Write, report: &AccessReport) -> io::Result<()> {
    for error in &report.errors {
        writeln!(writer, "**Incomplete:** {}\n", escape_ci_commands(&format_prose(&error.format_message())))?;
    }
    let has_clusters = report.rows.iter().any(|row| row.cluster.is_some());
    let first_column = usize::from(!has_clusters);
    write!(
        writer,
        "{}",
        format_table_header(&["Cluster", "Gateway", "Tool", "Audience", "Callers", "Routes"][first_column..])
    )?;
    for AccessRow { cluster, gateway, tool, callers, routes } in &report.rows {
        let cells = [
            format_code(cluster.as_deref().unwrap_or_default()),
            format_code(gateway),
            format_code(tool),
            callers.audience.as_str().into(),
            format_sanitized_code(&CallerRequirements::new(callers).to_string()),
            Vec::from_iter(routes.iter().map(format_code)).join(", "),
        ];
        write!(writer, "{}", escape_ci_commands(&format_table_row(&cells[first_column..])))?;
    }
    let mut notes = report.notes.iter().map(|note| escape_ci_commands(&format_prose(&format_note(note))));
    notes.try_for_each(|note| writeln!(writer, "\n**Note:** {note}"))
}

/// Returns the header and the rows of a table of `changes`.
pub(super) fn format_change_table(changes: &[AccessChange]) -> (String, Vec<String>) {
    let first_column = usize::from(changes.iter().all(|change| change.cluster.is_none()));
    let format_side = |side: Option<CallerRequirements>| match side {
        Some(side) => format!("{} {}", side.callers.audience.as_str(), format_code(side)).trim_end().into(),
        None => String::from("not served"),
    };
    let format_row = |change: &AccessChange| {
        let [before, after] = change.describe_sides().map(format_side);
        let cluster = format_code(change.cluster.as_deref().unwrap_or_default());
        format_table_row(
            &[cluster, format_code(&change.gateway), format_code(&change.tool), before, after][first_column..],
        )
    };
    let header = format_table_header(&["Cluster", "Gateway", "Tool", "Before", "After"][first_column..]);
    (header, changes.iter().map(format_row).collect())
}
