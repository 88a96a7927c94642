//! Writes the Markdown of hovers and completions, which has only paragraphs and code spans.

use mcpg_policies::display::Sanitized;

/// Returns `text` as a code span. It can be a user's text: no character in it ends the span or is read as markup.
pub(crate) fn format_code(text: &str) -> String {
    format!("`{}`", Sanitized(&text.replace('`', "'")))
}

/// Joins those of `paragraphs` that are present.
pub(crate) fn join_paragraphs<const N: usize>(paragraphs: [Option<String>; N]) -> String {
    paragraphs.into_iter().flatten().collect::<Vec<_>>().join("\n\n")
}
