//! The comparisons as an SVG bar chart.

use std::time::Duration;

use super::comparison::{Comparison, LINEAR_GROWTH};
use super::format::format_duration;

const WIDTH: usize = 860;
const ROW_HEIGHT: usize = 62;
const MAX_BAR_LENGTH: f64 = 480.0;

/// Renders a pair of bars for each of `comparisons`, except those that measure growth. Each pair has its own scale.
pub(crate) fn render_chart(comparisons: &[Comparison]) -> String {
    let charted = comparisons.iter().filter(|comparison| comparison.threshold != LINEAR_GROWTH);
    let rows: Vec<_> = charted.enumerate().map(|(index, comparison)| render_row(index, comparison)).collect();
    let (height, rows) = (rows.len() * ROW_HEIGHT + 50, rows.concat());
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" font-family="sans-serif" font-size="13">
<title>Median times compared with each baseline</title>
<rect width="100%" height="100%" fill="#fff"/>
<text x="16" y="24" fill="#57606a">Median times. Shorter is faster; each pair has its own scale.</text>
{rows}</svg>
"##
    )
}

fn render_row(index: usize, comparison: &Comparison) -> String {
    let ([subject, baseline], [goal, measured]) = (comparison.durations, comparison.format_cells());
    let render_bar = |y: usize, duration: Duration, fill, label| {
        let length = MAX_BAR_LENGTH * duration.div_duration_f64(subject.max(baseline));
        let (text_x, text_y, duration) = (length + 6.0, y + 11, format_duration(duration));
        format!(
            r#"<rect y="{y}" width="{length:.1}" height="13" fill="{fill}"/><text x="{text_x:.1}" y="{text_y}">{duration}, {label}</text>"#
        )
    };
    let bars =
        render_bar(7, subject, "#0969da", "mcpg-policies") + &render_bar(23, baseline, "#afb8c1", comparison.baseline);
    let (y, workload) = (index * ROW_HEIGHT + 54, &comparison.workload);
    let missed = if comparison.is_met() { "" } else { ", missed" };
    let row = format!(
        r#"<g transform="translate(16 {y})"><text><tspan font-weight="bold">{workload}</tspan>: {measured} (goal: {goal}{missed})</text>{bars}</g>"#
    );
    // The labels are Markdown.
    row.replace('`', "") + "\n"
}
