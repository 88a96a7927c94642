//! Converts byte offsets to lines and columns.

use serde::Serialize;

const CHECKPOINT_INTERVAL_BYTES: usize = 256;

/// A position in a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct Position {
    /// Starts at 1.
    pub line: usize,
    /// Starts at 1, and counts characters, not bytes.
    pub column: usize,
}

impl Position {
    const START: Position = Position { line: 1, column: 1 };

    /// Returns the position after `bytes`, which start at this position.
    fn advance_over(self, bytes: &[u8]) -> Position {
        match memchr::memrchr(b'\n', bytes) {
            Some(last_newline) => Position {
                line: self.line + memchr::memchr_iter(b'\n', bytes).count(),
                column: 1 + count_chars(&bytes[last_newline + 1..]),
            },
            None => Position { column: self.column + count_chars(bytes), ..self },
        }
    }
}

/// Counts the UTF-8 characters that start in `bytes`, which can begin or end inside a character.
fn count_chars(bytes: &[u8]) -> usize {
    let is_continuation_byte = |byte: u8| byte & 0xc0 == 0x80;
    bytes.iter().filter(|&&byte| !is_continuation_byte(byte)).count()
}

/// The positions of a text at fixed byte intervals. A lookup takes constant time, regardless of line length.
#[derive(Clone, Debug)]
pub(crate) struct LineIndex {
    checkpoints: Vec<Position>,
}

impl LineIndex {
    pub(crate) fn new(text: &str) -> Self {
        let mut position = Position::START;
        let mut checkpoints = vec![position];
        let (chunks, _) = text.as_bytes().as_chunks::<CHECKPOINT_INTERVAL_BYTES>();
        for chunk in chunks {
            position = position.advance_over(chunk);
            checkpoints.push(position);
        }
        LineIndex { checkpoints }
    }

    /// Returns the position of `offset` in `text`, which must be the text that this index was built from.
    pub(crate) fn get_position(&self, text: &str, offset: usize) -> Position {
        let offset = offset.min(text.len());
        let index = offset / CHECKPOINT_INTERVAL_BYTES;
        self.checkpoints[index].advance_over(&text.as_bytes()[index * CHECKPOINT_INTERVAL_BYTES..offset])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn column_counts_characters_across_checkpoints() {
        let text = format!("a\r\n{}x", "é".repeat(1000));
        assert_eq!(LineIndex::new(&text).get_position(&text, text.len() - 1), Position { line: 2, column: 1001 });
    }
}
