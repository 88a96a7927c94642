//! The list that `access` prints.

use std::borrow::Cow;
use std::io::{self, Write};

use clap::ValueEnum;
use mcpg_check::{AccessReport, AccessRow, CallerRequirements, ExitStatus, format_truncated_list};
use mcpg_policies::display::Escaped;

use super::format::{print_errors, write_json};
use super::markdown;
use super::stream::{escape_ci_commands, print_stderr, print_stdout};
use super::style::BOLD;
use super::table::format_table;
use crate::error::Result;
use crate::hint::{add_error_hint, format_note};

const MAX_LISTED_ROUTES: usize = 3;

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub(crate) enum AccessFormat {
    /// A table
    #[default]
    #[value(alias = "table")]
    Text,
    /// A Markdown table
    Markdown,
    /// Comma-separated values, for a spreadsheet
    Csv,
    /// One JSON object with the rows, errors and notes
    Json,
}

impl AccessFormat {
    /// Prints `report` to standard output and its errors to standard error, and returns its status.
    pub(crate) fn print_report(self, report: &mut AccessReport) -> Result<ExitStatus> {
        report.errors.iter_mut().for_each(add_error_hint);
        print_stdout(|writer| match self {
            Self::Text => write_table(writer, report),
            Self::Markdown => markdown::write_access_report(writer, report),
            Self::Csv => writer.write_all(&format_csv(&report.rows)?),
            Self::Json => write_json(writer, report),
        })?;
        if matches!(self, Self::Text | Self::Csv) {
            report
                .notes
                .iter()
                .for_each(|note| print_stderr(format_args!("{BOLD}note{BOLD:#}: {}", format_note(note))));
        }
        print_errors(&report.errors);
        Ok(if report.errors.is_empty() { ExitStatus::Passed } else { ExitStatus::Incomplete })
    }
}

fn write_table(writer: &mut dyn Write, report: &AccessReport) -> io::Result<()> {
    if report.rows.is_empty() {
        return if report.errors.is_empty() { writeln!(writer, "No tool matches.") } else { Ok(()) };
    }
    let format_row = |AccessRow { cluster, gateway, tool, callers, routes }: &AccessRow| {
        let route_list = format_truncated_list(routes.iter(), MAX_LISTED_ROUTES);
        let [cluster, gateway, tool, routes] =
            [cluster.as_deref().unwrap_or_default(), gateway, tool, &route_list].map(|text| Escaped(text).to_string());
        [cluster, gateway, tool, callers.audience.as_str().into(), CallerRequirements::new(callers).to_string(), routes]
    };
    let rows: Vec<_> = report.rows.iter().map(format_row).collect();
    write!(
        writer,
        "{}",
        escape_ci_commands(&format_table(["CLUSTER", "GATEWAY", "TOOL", "AUDIENCE", "CALLERS", "ROUTES"], &rows))
    )
}

/// The items of a list are on separate lines of one cell.
fn format_csv(rows: &[AccessRow]) -> io::Result<Vec<u8>> {
    let mut csv = csv::WriterBuilder::new().quote_style(csv::QuoteStyle::Always).from_writer(Vec::new());
    csv.write_record([
        "cluster",
        "gateway",
        "tool",
        "audience",
        "tenants",
        "routes",
        "condition",
        "scopes",
        "verified",
    ])?;
    for AccessRow { cluster, gateway, tool, callers, routes } in rows {
        let join_lines =
            |items: &mut dyn Iterator<Item = &String>| Vec::from_iter(items.map(String::as_str)).join("\n");
        let cells: [Cow<str>; _] = [
            cluster.as_deref().unwrap_or_default().into(),
            gateway.into(),
            tool.into(),
            callers.audience.as_str().into(),
            join_lines(&mut callers.tenants.iter()).into(),
            join_lines(&mut routes.iter()).into(),
            CallerRequirements::new(callers).join_conditions().unwrap_or_default().into(),
            join_lines(&mut callers.required_scopes.iter()).into(),
            if callers.requires_verification { "yes" } else { "no" }.into(),
        ];
        csv.write_record(cells.iter().map(|cell| escape_cell(cell)))?;
    }
    csv.into_inner().map_err(csv::IntoInnerError::into_error)
}

/// Prefixes `cell` with an apostrophe unless it is empty or starts with a letter or `*`, so that a spreadsheet reads
/// neither a formula nor a number. A control character other than a line break becomes U+FFFD.
fn escape_cell(cell: &str) -> String {
    let is_text = cell.chars().next().is_none_or(|first| first.is_alphabetic() || first == '*');
    let cell = cell.replace(|character: char| character.is_control() && !"\n\t".contains(character), "\u{fffd}");
    escape_ci_commands(&if is_text { cell } else { format!("'{cell}") })
}
