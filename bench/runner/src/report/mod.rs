//! Formats results as Markdown tables and as an SVG chart.

mod chart;
mod comparison;
mod format;
mod table;

pub(crate) use chart::render_chart;
pub(crate) use comparison::{Comparison, LINEAR_GROWTH, Threshold};
pub(crate) use format::{format_count, format_duration, format_mebibytes, format_ratio};
pub(crate) use table::{ResultTable, add_row};
