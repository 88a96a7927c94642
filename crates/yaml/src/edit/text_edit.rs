//! Replacements of byte ranges.

use std::ops::Range;

/// Replaces the byte `range` of a text.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TextEdit {
    pub range: Range<usize>,
    pub replacement: String,
}

impl TextEdit {
    pub(super) fn new(range: Range<usize>, replacement: impl Into<String>) -> Self {
        TextEdit { range, replacement: replacement.into() }
    }

    pub(super) fn insert(offset: usize, replacement: impl Into<String>) -> Self {
        TextEdit::new(offset..offset, replacement)
    }

    /// Returns one edit that changes `text` as all of `edits` do, or `None` if there are none or two overlap.
    pub(super) fn combine(text: &str, edits: &[TextEdit]) -> Option<Self> {
        let start = edits.iter().map(|edit| edit.range.start).min()?;
        let end = edits.iter().map(|edit| edit.range.end).max()?;
        Some(TextEdit::new(start..end, apply_edits_in_range(text, start..end, edits)?))
    }
}

/// Returns `text` with `edits` applied, or `None` if two overlap or one is outside `text`. Insertions at the same
/// offset keep their order.
pub fn apply_edits<'a>(text: &str, edits: impl IntoIterator<Item = &'a TextEdit>) -> Option<String> {
    apply_edits_in_range(text, 0..text.len(), edits)
}

/// Like [`apply_edits`], but returns only `byte_range` of `text`.
pub(super) fn apply_edits_in_range<'a>(
    text: &str,
    byte_range: Range<usize>,
    edits: impl IntoIterator<Item = &'a TextEdit>,
) -> Option<String> {
    let mut edits = Vec::from_iter(edits);
    edits.sort_by_key(|edit| (edit.range.start, edit.range.end));
    let mut edited_text = String::with_capacity(byte_range.len());
    let mut offset = byte_range.start;
    for TextEdit { range, replacement } in edits {
        edited_text.extend([text.get(offset..range.start)?, replacement]);
        offset = range.end;
    }
    edited_text.push_str(text.get(offset..byte_range.end)?);
    Some(edited_text)
}
