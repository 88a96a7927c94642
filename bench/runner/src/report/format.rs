//! Formats the numbers in table cells.

use std::time::Duration;

pub(crate) fn format_duration(duration: Duration) -> String {
    match duration.as_secs_f64() {
        seconds @ 1.0.. => format!("{seconds:.2} s"),
        seconds @ 0.01.. => format!("{:.0} ms", seconds * 1e3),
        seconds @ 0.001.. => format!("{:.2} ms", seconds * 1e3),
        seconds => format!("{:.0} µs", seconds * 1e6),
    }
}

pub(crate) fn format_ratio(numerator: Duration, denominator: Duration) -> String {
    match numerator.div_duration_f64(denominator) {
        ratio @ 3.0.. => format!("{ratio:.1}x"),
        ratio => format!("{ratio:.2}x"),
    }
}

pub(crate) fn format_mebibytes(byte_count: usize) -> String {
    format!("{:.1} MiB", byte_count as f64 / 1024.0 / 1024.0)
}

/// Formats `count` with commas as thousands separators.
pub(crate) fn format_count(count: usize) -> String {
    if count < 1000 { count.to_string() } else { format!("{},{:03}", format_count(count / 1000), count % 1000) }
}
