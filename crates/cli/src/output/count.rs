//! Counts in sentences.

/// Returns `count` with `noun`, whose plural ends in "s".
pub(crate) fn format_count(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
