//! What `check` prints about fixes: their counts, their diff, and those that were not applied.

use std::io::{self, Write};

use mcpg_check::{FixCounts, FixId, FixPlan, FixedFile, MAX_FIX_ROUNDS, Report};
use mcpg_policies::Applicability;
use mcpg_policies::display::Escaped;
use similar::TextDiff;

use super::count::format_count;
use super::stream::escape_ci_commands;
use super::style::BOLD;

/// Writes the number of fixes that were applied, and the number of findings that each flag would fix.
pub(super) fn write_fix_summary(writer: &mut dyn Write, report: &Report) -> io::Result<()> {
    if let Some(FixCounts { fixes, files }) = report.fixed {
        let (findings, files) = (format_count(fixes, "finding"), format_count(files, "file"));
        writeln!(writer, "{BOLD}Fixed{BOLD:#}: {findings} in {files}")?;
    }
    let count_fixes = |applicability| {
        let fixes = report.findings().filter_map(|(_, located)| located.fix.as_deref());
        fixes.filter(|fix| fix.applicability == applicability).count()
    };
    let counts = match (count_fixes(Applicability::Safe), count_fixes(Applicability::Unsafe)) {
        (0, 0) => return Ok(()),
        (safe_count, 0) => format!("{safe_count} with --fix"),
        (0, unsafe_count) => format!("{unsafe_count} with --fix --unsafe-fixes"),
        (safe_count, unsafe_count) => format!("{safe_count} with --fix, {unsafe_count} more with --unsafe-fixes"),
    };
    writeln!(writer, "{BOLD}Fixable{BOLD:#}: {counts}")
}

/// Returns a message for each fix that `plan` rejects, and one if it is incomplete.
pub(crate) fn list_fix_warnings(plan: &FixPlan) -> impl Iterator<Item = String> {
    let format_rejection = |FixId { object, title, .. }: &FixId| {
        format!("a fix of {object} was skipped, because it would add a denial or an error: {title}")
    };
    let limit_warning = format!("fixes remain after the limit of {MAX_FIX_ROUNDS} rounds");
    plan.rejected.iter().map(format_rejection).chain(plan.is_incomplete.then_some(limit_warning))
}

/// Formats the files of `plan` as a unified diff, in which control characters and the commands of CI runners are escaped.
pub(super) fn format_diff(plan: &FixPlan) -> String {
    let format_file = |FixedFile { original, text, .. }: &FixedFile| {
        let name = Escaped(&original.name).to_string();
        TextDiff::from_lines(original.text(), text.as_str()).unified_diff().header(&name, &name).to_string()
    };
    let mut diff = String::new();
    for character in plan.files.values().map(format_file).collect::<String>().chars() {
        match character.is_control() && !character.is_ascii_whitespace() {
            true => diff.extend(character.escape_default()),
            false => diff.push(character),
        }
    }
    escape_ci_commands(&diff)
}
