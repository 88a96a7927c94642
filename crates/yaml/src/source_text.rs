//! A normalized text with its line index.

use std::sync::OnceLock;

use crate::line_index::{LineIndex, Position};

/// A text that has no byte order mark, and in which every line break ends with `\n`.
#[derive(Clone, Debug)]
pub struct SourceText {
    text: String,
    /// Built on first use, because most texts have no finding.
    line_index: OnceLock<LineIndex>,
}

impl PartialEq for SourceText {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl SourceText {
    /// Removes a leading byte order mark, and replaces each lone `\r`, which is a line break in YAML, with `\n`.
    pub fn new(text: impl Into<String>) -> Self {
        let mut text = text.into();
        if text.starts_with('\u{feff}') {
            text.remove(0);
        }
        let is_lone = |&offset: &usize| !text[offset + 1..].starts_with('\n');
        let lone_return_offsets: Vec<_> = memchr::memchr_iter(b'\r', text.as_bytes()).filter(is_lone).collect();
        for offset in lone_return_offsets {
            text.replace_range(offset..=offset, "\n");
        }
        SourceText { text, line_index: OnceLock::new() }
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// Returns the position of the byte at `offset`, or of the end of the text if `offset` is beyond it.
    pub fn get_position(&self, offset: usize) -> Position {
        self.line_index.get_or_init(|| LineIndex::new(&self.text)).get_position(&self.text, offset)
    }
}
