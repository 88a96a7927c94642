//! Writes untrusted text so that it stays text: it becomes no markup, link, mention or reference.

use std::fmt::Display;

use mcpg_policies::display::Escaped;

/// The characters that can follow a word, and that have no meaning in Markdown there.
const PUNCTUATION: [char; 6] = ['.', ',', ';', ':', '?', ')'];

/// The length at which the code span of a name or a condition is cut, so that one row cannot fill a comment.
const MAX_CODE_BYTES: usize = 4096;

/// Formats `text`, escaped, as a code span. Unlike a backslash escape, that also stops mentions and automatic links.
pub(super) fn format_code(text: impl Display) -> String {
    let text = Escaped(&text.to_string()).to_string();
    let (shown, omitted) = text.split_at(text.floor_char_boundary(MAX_CODE_BYTES));
    format_sanitized_code(shown) + if omitted.is_empty() { "" } else { " (truncated)" }
}

/// Like [`format_code`], for a `text` that has no control character. It is not cut.
pub(super) fn format_sanitized_code(text: &str) -> String {
    if text.is_empty() {
        return String::new();
    }
    let longest_run = text.split(|character| character != '`').map(str::len).max().unwrap_or_default();
    let (delimiter, padding) = ("`".repeat(longest_run + 1), if longest_run > 0 { " " } else { "" });
    format!("{delimiter}{padding}{text}{padding}{delimiter}")
}

/// Formats a sanitized sentence on one line. A part between backticks, such as a command, and each other word that is
/// not plain become code spans.
pub(super) fn format_prose(text: &str) -> String {
    let (mut parts, mut rest) = (Vec::new(), text);
    while let Some((prose, tail)) = rest.split_once(" `")
        && let Some((code, tail)) = tail.split_once('`')
        && let after_word = tail.trim_start_matches(PUNCTUATION)
        && (after_word.is_empty() || after_word.starts_with(' '))
    {
        parts.extend([format_words(prose), format_sanitized_code(code) + &tail[..tail.len() - after_word.len()]]);
        rest = after_word;
    }
    parts.push(format_words(rest));
    parts.retain(|part| !part.is_empty());
    parts.join(" ")
}

fn format_words(text: &str) -> String {
    let format_word = |word: &str| {
        let start = word.len() - word.trim_start_matches('(').len();
        let stem = word[start..].trim_end_matches(PUNCTUATION);
        if !stem.starts_with('-')
            && stem.chars().all(|character| character.is_alphanumeric() || "'-".contains(character))
        {
            return word.into();
        }
        [&word[..start], &format_sanitized_code(stem), &word[start + stem.len()..]].concat()
    };
    Vec::from_iter(text.split_whitespace().map(format_word)).join(" ")
}

/// Formats the header of a table and its delimiter row.
pub(super) fn format_table_header(headers: &[&str]) -> String {
    format_table_row(headers) + &format_table_row(&vec!["---"; headers.len()])
}

/// Formats a row of Markdown `cells`. A pipe must be escaped even in a code span.
pub(super) fn format_table_row(cells: &[impl AsRef<str>]) -> String {
    format!("| {} |\n", Vec::from_iter(cells.iter().map(|cell| cell.as_ref().replace('|', "\\|"))).join(" | "))
}
