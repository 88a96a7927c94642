//! The results of one group, as a Markdown table.

use std::{fmt, fs};

use anyhow::{Context, Result};
use mcpg_testbed::repository_path;

use super::comparison::Comparison;

const PAGE_PATH: &str = "docs/performance.md";

#[derive(Default)]
pub(crate) struct ResultTable {
    /// The first row is the header.
    rows: Vec<Vec<String>>,
    /// Paragraphs that follow the table.
    pub(crate) notes: Vec<String>,
    /// The group's rows of the goals table.
    pub(crate) comparisons: Vec<Comparison>,
    /// Whether the group measured nothing. `notes` then gives the reason.
    pub(crate) is_skipped: bool,
}

/// Adds a row to a [`ResultTable`]. Each cell is any value that implements `Display`.
macro_rules! add_row {
    ($table:expr, $($cell:expr),+ $(,)?) => { $table.push_row(vec![$($cell.to_string()),+]) };
}
pub(crate) use add_row;

impl ResultTable {
    pub(crate) fn with_columns(headings: &[&str]) -> Self {
        ResultTable { rows: vec![headings.iter().map(|&heading| heading.into()).collect()], ..ResultTable::default() }
    }

    pub(crate) fn skipped(reason: String) -> Self {
        ResultTable { notes: vec![reason], is_skipped: true, ..ResultTable::default() }
    }

    /// Returns the goals table.
    pub(crate) fn from_comparisons(comparisons: &[Comparison]) -> Self {
        let mut table = ResultTable::with_columns(&["Workload", "Baseline", "Goal", "Measured", "Met"]);
        for comparison in comparisons {
            let [goal, measured] = comparison.format_cells();
            let met = if comparison.is_met() { "yes" } else { "**no**" };
            add_row!(table, comparison.workload, comparison.baseline, goal, measured, met);
        }
        table
    }

    pub(crate) fn push_row(&mut self, cells: Vec<String>) {
        self.rows.push(cells);
    }

    /// Writes this table into the performance page, between the markers `<!-- name -->` and `<!-- end -->`.
    pub(crate) fn publish(&self, name: &str) -> Result<()> {
        let (path, start, end) = (repository_path(PAGE_PATH), format!("<!-- {name} -->\n"), "<!-- end -->");
        let page = fs::read_to_string(&path)?;
        let parts = page.split_once(&start).and_then(|(before, rest)| Some((before, rest.split_once(end)?.1)));
        let (before, after) = parts.with_context(|| format!("{PAGE_PATH} has no markers for the table `{name}`"))?;
        Ok(fs::write(path, format!("{before}{start}{self}{end}{after}"))?)
    }
}

impl fmt::Display for ResultTable {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        if let [header, body @ ..] = self.rows.as_slice() {
            let max_width = |column: usize| self.rows.iter().map(|row| row[column].chars().count()).max();
            let widths: Vec<_> = (0..header.len()).filter_map(max_width).collect();
            let separator = widths.iter().map(|&width| "-".repeat(width)).collect();
            for row in [header, &separator].into_iter().chain(body) {
                row.iter().zip(&widths).try_for_each(|(cell, &width)| write!(formatter, "| {cell:width$} "))?;
                writeln!(formatter, "|")?;
            }
            writeln!(formatter)?;
        }
        self.notes.iter().try_for_each(|note| writeln!(formatter, "{note}\n"))
    }
}
