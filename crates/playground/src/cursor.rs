//! The position of a completion or a hover. JavaScript's offsets count UTF-16 code units, and [`mcpg_ide`]'s count bytes.

use std::ops::Range;

use mcpg_ide::{Document, DocumentKind};
use mcpg_schema::CrdRegistry;
use serde::{Deserialize, Serialize};
use tsify::Tsify;

use crate::pane::Pane;

/// A position in `text`, which is the part of `pane` around it.
#[derive(Deserialize, Tsify)]
pub struct CursorRequest {
    pane: Pane,
    text: String,
    /// In UTF-16 code units.
    offset: usize,
}

/// A range of a request's text, in UTF-16 code units. `end` is exclusive.
#[derive(Serialize, Tsify)]
pub(crate) struct TextRange {
    start: usize,
    end: usize,
}

impl CursorRequest {
    pub(crate) fn to_document<'a>(&'a self, crds: &'a CrdRegistry) -> Document<'a> {
        let kind = match self.pane {
            Pane::Manifests | Pane::Cluster => DocumentKind::Manifests,
            Pane::Settings => DocumentKind::Settings,
        };
        Document::new(&self.text, kind, crds)
    }

    /// Converts `offset` to bytes. An offset inside a surrogate pair is that of its character.
    pub(crate) fn to_byte_offset(&self) -> usize {
        let mut byte_offsets =
            self.text.char_indices().flat_map(|(index, character)| std::iter::repeat_n(index, character.len_utf16()));
        byte_offsets.nth(self.offset).unwrap_or(self.text.len())
    }

    /// Converts `byte_range`, which is in `text`, to UTF-16 code units.
    pub(crate) fn to_text_range(&self, byte_range: Range<usize>) -> TextRange {
        let start = self.text[..byte_range.start].encode_utf16().count();
        TextRange { start, end: start + self.text[byte_range].encode_utf16().count() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn offsets_convert_between_code_units_and_bytes_for_each_character_length() {
        let create_request = |offset| CursorRequest { pane: Pane::Manifests, text: "aé€🚀b".into(), offset };
        let byte_offsets = [0, 1, 2, 3, 4, 5, 6, 7].map(|offset| create_request(offset).to_byte_offset());
        assert_eq!(byte_offsets, [0, 1, 3, 6, 6, 10, 11, 11]);
        let TextRange { start, end } = create_request(0).to_text_range(3..10);
        assert_eq!(start..end, 2..5);
    }
}
