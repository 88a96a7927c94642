//! Formats a list of any length for one line of a message.

use std::fmt::Display;

/// Joins the first `max_count` of `items` with commas, followed by the number of the others.
pub fn format_truncated_list(items: impl ExactSizeIterator<Item: Display>, max_count: usize) -> String {
    let omitted_count = items.len().saturating_sub(max_count);
    let listed = Vec::from_iter(items.take(max_count).map(|item| item.to_string())).join(", ");
    if omitted_count == 0 { listed } else { format!("{listed} and {omitted_count} more") }
}
