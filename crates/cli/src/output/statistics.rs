//! `--statistics` as text and as JSON, and the wording that the other formats share.

use std::io::{self, Write};

use mcpg_check::{FindingCounts, Report, RuleStatistics, Statistics, TenantStatistics};
use mcpg_policies::display::Sanitized;
use mcpg_policies::registry;
use serde::Serialize;

use super::stream::escape_ci_commands;
use super::table::format_table;

/// The label of the objects that belong to no tenant. No MCPGTenant can have it as its name.
pub(super) const NO_TENANT_LABEL: &str = "(no tenant)";

/// The JSON report, with the additional key `statistics`.
#[derive(Serialize)]
pub(super) struct JsonReport<'r> {
    statistics: Statistics<'r>,
    #[serde(flatten)]
    report: &'r Report<'r>,
}

impl<'r> JsonReport<'r> {
    pub(super) fn new(report: &'r Report) -> Self {
        JsonReport { statistics: Statistics::new(&report.objects), report }
    }
}

/// Writes a table by rule and one by tenant.
pub(super) fn write_tables(writer: &mut dyn Write, report: &Report) -> io::Result<()> {
    let Statistics { rules, tenants } = Statistics::new(&report.objects);
    let format_rule = |RuleStatistics { rule, counts, fixable_count }| {
        let [denials, warnings, waived] = format_counts(counts);
        [denials, warnings, waived, fixable_count.to_string(), Sanitized(rule).to_string()]
    };
    let format_tenant = |TenantStatistics { tenant, object_count, counts }| {
        let [denials, warnings, waived] = format_counts(counts);
        [denials, warnings, waived, object_count.to_string(), Sanitized(tenant.unwrap_or(NO_TENANT_LABEL)).to_string()]
    };
    write_table(writer, ["DENIALS", "WARNINGS", "WAIVED", "FIXABLE", "RULE"], rules.into_iter().map(format_rule))?;
    write_table(writer, ["DENIALS", "WARNINGS", "WAIVED", "OBJECTS", "TENANT"], tenants.into_iter().map(format_tenant))
}

/// Writes the table and a blank line, unless there are no `rows`.
fn write_table(writer: &mut dyn Write, headers: [&str; 5], rows: impl Iterator<Item = [String; 5]>) -> io::Result<()> {
    match &Vec::from_iter(rows)[..] {
        [] => Ok(()),
        rows => writeln!(writer, "{}", escape_ci_commands(&format_table(headers, rows))),
    }
}

pub(super) fn format_counts(FindingCounts { denials, warnings, waived }: FindingCounts) -> [String; 3] {
    [denials, warnings, waived].map(|count| count.to_string())
}

/// Returns the condition that the rule `id` reports, as a sentence whose only Markdown is code spans.
pub(super) fn describe_rule(id: &str) -> &'static str {
    registry::find_rule(id).map_or("A custom rule of this platform.", |(_, metadata)| metadata.description)
}
