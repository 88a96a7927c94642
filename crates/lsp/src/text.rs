//! Converts between the positions of the protocol and byte offsets.

use std::ops::Range;
use std::sync::Arc;

use lsp_types::Position;
use mcpg_check::SourceLocation;
use mcpg_yaml::SourceText;

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// The unit of [`Position::character`].
#[derive(Clone, Copy, Debug)]
pub(crate) enum PositionEncoding {
    Utf8,
    Utf16,
    Utf32,
}

/// A text as the client has it. Every byte offset is one of its [`content`](Self::content).
pub(crate) struct Text {
    raw: Arc<str>,
    content: SourceText,
    /// The offset in `content` of each line.
    line_starts: Vec<usize>,
    encoding: PositionEncoding,
}

impl PositionEncoding {
    fn count_units(self, character: char) -> usize {
        match self {
            Self::Utf8 => character.len_utf8(),
            Self::Utf16 => character.len_utf16(),
            Self::Utf32 => 1,
        }
    }
}

impl Text {
    pub(crate) fn new(raw: &str, encoding: PositionEncoding) -> Self {
        let content = SourceText::new(raw);
        let line_ends = content.as_str().match_indices('\n').map(|(offset, _)| offset + 1);
        let line_starts = [0].into_iter().chain(line_ends).collect();
        Self { raw: raw.into(), content, line_starts, encoding }
    }

    pub(crate) fn raw(&self) -> &Arc<str> {
        &self.raw
    }

    /// Returns the text as it is checked: without a byte order mark, and with `\n` for each lone `\r`.
    pub(crate) fn content(&self) -> &str {
        self.content.as_str()
    }

    /// Returns this text with `replacement` in place of `range`.
    pub(crate) fn replace_range(&self, range: lsp_types::Range, replacement: &str) -> Self {
        let mark_len = self.raw.len() - self.content().len();
        let to_raw_offset =
            |position| if position == Position::default() { 0 } else { mark_len + self.to_offset(position) };
        let [start, end] = [range.start, range.end].map(to_raw_offset);
        Self::new(&[&self.raw[..start], replacement, &self.raw[end.max(start)..]].concat(), self.encoding)
    }

    /// A `position` beyond the end of its line or of the text is that end.
    pub(crate) fn to_offset(&self, position: Position) -> usize {
        let line_index = position.line as usize;
        let unit_count = (position.character as usize).saturating_sub(self.count_mark_units(line_index));
        self.find_offset(line_index, unit_count, self.encoding)
    }

    pub(crate) fn to_range(&self, byte_range: Range<usize>) -> lsp_types::Range {
        lsp_types::Range { start: self.to_position(byte_range.start), end: self.to_position(byte_range.end) }
    }

    /// Returns the byte range of `location`, which is in this text.
    pub(crate) fn to_byte_range(&self, location: &SourceLocation) -> Range<usize> {
        let [start, end] = [location.start, location.end]
            .map(|position| self.find_offset(position.line - 1, position.column - 1, PositionEncoding::Utf32));
        start..end
    }

    fn to_position(&self, offset: usize) -> Position {
        let line_index = self.line_starts.partition_point(|&start| start <= offset) - 1;
        let prefix = &self.content()[self.line_starts[line_index]..offset];
        let unit_count: usize = prefix.chars().map(|character| self.encoding.count_units(character)).sum();
        Position { line: line_index as u32, character: (self.count_mark_units(line_index) + unit_count) as u32 }
    }

    /// Returns the offset of the character that has the unit after `unit_count` others in its line.
    fn find_offset(&self, line_index: usize, unit_count: usize, encoding: PositionEncoding) -> usize {
        let Some(&line_start) = self.line_starts.get(line_index) else { return self.content().len() };
        let mut remaining_count = Some(unit_count);
        let is_skipped = |&character: &char| {
            remaining_count = remaining_count.and_then(|count| count.checked_sub(encoding.count_units(character)));
            remaining_count.is_some() && !matches!(character, '\r' | '\n')
        };
        line_start + self.content()[line_start..].chars().take_while(is_skipped).map(char::len_utf8).sum::<usize>()
    }

    /// Returns the length of the byte order mark in the line at `line_index`.
    fn count_mark_units(&self, line_index: usize) -> usize {
        let has_mark = line_index == 0 && self.raw.starts_with(BYTE_ORDER_MARK);
        if has_mark { BYTE_ORDER_MARK.chars().map(|mark| self.encoding.count_units(mark)).sum() } else { 0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn position_counts_units_of_encoding() {
        for (encoding, first_column, last_column) in
            [(PositionEncoding::Utf8, 9, 4), (PositionEncoding::Utf16, 4, 2), (PositionEncoding::Utf32, 3, 1)]
        {
            let text = Text::new("\u{feff}é🚀x\r\n\r🚀y", encoding);
            for (character, position) in [('x', Position::new(0, first_column)), ('y', Position::new(2, last_column))] {
                let offset = text.content().find(character).unwrap();
                assert_eq!(text.to_position(offset), position, "{encoding:?}");
                assert_eq!(text.to_offset(position), offset, "{encoding:?}");
            }
        }
    }

    #[test]
    fn offset_is_clamped_to_character_line_and_text() {
        let text = Text::new("🚀\r\nb", PositionEncoding::Utf16);
        let positions = [Position::new(0, 1), Position::new(0, 99), Position::new(7, 0)];
        assert_eq!(positions.map(|position| text.to_offset(position)), [0, 4, 7]);
    }

    #[test]
    fn replacement_keeps_byte_order_mark_unless_range_includes_it() {
        let text = Text::new("\u{feff}ab\rc", PositionEncoding::Utf16);
        let replace = |start| text.replace_range(lsp_types::Range::new(start, Position::new(0, 2)), "x").raw;
        assert_eq!(&*replace(Position::new(0, 1)), "\u{feff}xb\rc");
        assert_eq!(&*replace(Position::new(0, 0)), "xb\rc");
    }
}
