//! The report of `doctor`.

use std::io::{self, Write};

use anstyle::Style;
use mcpg_doctor::{Diagnosis, ModuleDiagnosis, Status};
use mcpg_policies::display::Sanitized;

use super::stream::escape_ci_commands;
use super::style::{BOLD, ERROR_STYLE, SUCCESS_STYLE};

/// Writes a table of modules under each policy, the issues of the installation, and a summary line.
pub(crate) fn write_diagnosis(writer: &mut dyn Write, diagnosis: &Diagnosis) -> io::Result<()> {
    let name_width = diagnosis.modules.iter().map(|row| row.module.len()).max().unwrap_or_default();
    for rows in diagnosis.modules.chunk_by(|left, right| left.policy == right.policy) {
        writeln!(writer, "{BOLD}{}{BOLD:#}", Sanitized(&rows[0].policy))?;
        for ModuleDiagnosis { module, result, .. } in rows {
            let ((style, label), detail) = (get_label(result.status()), escape_ci_commands(&result.to_string()));
            writeln!(writer, "  {style}{label:10}{style:#}  {module:name_width$}  {detail}")?;
        }
        writeln!(writer)?;
    }
    for issue in &diagnosis.issues {
        let (style, label) = get_label(issue.status());
        writeln!(writer, "{style}{label}{style:#}: {}", escape_ci_commands(&issue.to_string()))?;
    }

    let (style, label) = match diagnosis.status() {
        Status::Verified | Status::Skipped | Status::Warning => (SUCCESS_STYLE, "Passed"),
        Status::Incomplete => (ERROR_STYLE, "Incomplete"),
        Status::Failed => (ERROR_STYLE, "Failed"),
    };
    let counts = [Status::Verified, Status::Failed, Status::Incomplete, Status::Skipped]
        .map(|status| format!("{} {}", diagnosis.count_status(status), get_label(status).1));
    writeln!(writer, "{style}{label}{style:#}: {}", counts.join(", "))
}

fn get_label(status: Status) -> (Style, &'static str) {
    match status {
        Status::Verified => (SUCCESS_STYLE, "verified"),
        Status::Skipped => (BOLD, "skipped"),
        Status::Warning => (BOLD, "warning"),
        Status::Incomplete => (ERROR_STYLE, "incomplete"),
        Status::Failed => (ERROR_STYLE, "failed"),
    }
}
