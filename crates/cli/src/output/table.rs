//! A text table with aligned columns.

use std::iter;

use super::style::BOLD;

const COLUMN_SEPARATOR: &str = "  ";
/// A longer cell shifts the rest of its own row, instead of widening every row.
const MAX_COLUMN_WIDTH: usize = 60;

/// Formats `rows` below `headers`, with a line break after each line. The cells must be sanitized.
///
/// A column whose cells are all empty is omitted. Any other empty cell is written as `-`.
pub(super) fn format_table<const N: usize>(headers: [&str; N], rows: &[[String; N]]) -> String {
    let measure_column = |index: usize| {
        let width = rows.iter().map(|row| row[index].chars().count()).max().filter(|&width| width > 0)?;
        Some((index, width.clamp(headers[index].len(), MAX_COLUMN_WIDTH)))
    };
    let columns: Vec<_> = (0..N).filter_map(measure_column).collect();
    let format_line = |cells: [&str; N]| {
        let format_cell = |&(index, width): &(usize, usize)| {
            format!("{:width$}", if cells[index].is_empty() { "-" } else { cells[index] })
        };
        columns.iter().map(format_cell).collect::<Vec<_>>().join(COLUMN_SEPARATOR).trim_end().to_owned()
    };
    let lines = rows.iter().map(|row| format_line(row.each_ref().map(String::as_str)) + "\n");
    iter::once(format!("{BOLD}{}{BOLD:#}\n", format_line(headers))).chain(lines).collect()
}
