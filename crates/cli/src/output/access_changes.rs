//! The changes of access as text.

use std::io::{self, Write};

use mcpg_check::{AccessChangeKind, Comparison};

use super::stream::escape_ci_commands;
use super::style::{BOLD, ERROR_STYLE};

/// Writes the number of changes of each kind, and a line for each change.
pub(super) fn write_access_changes(writer: &mut dyn Write, comparison: &Comparison) -> io::Result<()> {
    writeln!(writer, "{BOLD}Objects{BOLD:#}: {}", comparison.counts)?;
    writeln!(writer, "{BOLD}Access{BOLD:#}: {}", format_access_counts(comparison))?;
    for change in &comparison.access_changes {
        let style = if change.kind == AccessChangeKind::Widened { ERROR_STYLE } else { BOLD };
        writeln!(writer, "  {style}{:8}{style:#} {}", change.kind.as_str(), escape_ci_commands(&change.to_string()))?;
    }
    Ok(())
}

/// Formats the number of changes of each kind, such as `1 widened, 2 added`.
pub(super) fn format_access_counts(comparison: &Comparison) -> String {
    let counts =
        comparison.group_access_changes().map(|(kind, changes)| format!("{} {}", changes.len(), kind.as_str()));
    match (Vec::from_iter(counts).join(", "), comparison.is_access_incomplete) {
        (counts, false) if counts.is_empty() => "no change".into(),
        (counts, true) if counts.is_empty() => "could not be fully compared".into(),
        (counts, false) => counts,
        (counts, true) => format!("{counts}, in an incomplete comparison"),
    }
}
