//! Splits one line into tokens. No token continues on the next line, so an unclosed quote affects only its own.

use std::ops::Range;

pub(super) struct Token {
    pub(super) kind: TokenKind,
    /// The number of bytes before the token on its line.
    pub(super) column: usize,
}

pub(super) enum TokenKind {
    /// The `-` of an item of a block sequence.
    Dash,
    Scalar(Scalar),
    /// The `|` or `>` that starts a block scalar.
    BlockScalarHeader,
    OpenBracket {
        is_sequence: bool,
    },
    CloseBracket,
    Comma,
}

/// A key or a scalar value. It is empty where the cursor is at a position that lacks one.
#[derive(Clone)]
pub(crate) struct Scalar {
    /// The range in the source text, including any quotes.
    pub(crate) span: Range<usize>,
    /// The range without the quotes.
    pub(crate) content_span: Range<usize>,
    pub(crate) quote: Option<char>,
    /// Whether a colon follows, which makes it a key.
    pub(crate) has_colon: bool,
}

#[derive(Clone)]
pub(super) struct Lexer<'a> {
    /// The source text up to the end of the line.
    bytes: &'a [u8],
    line_start: usize,
    offset: usize,
    cursor: Option<usize>,
    /// Whether a key or a value can follow the previous token.
    expects_scalar: bool,
}

impl<'a> Lexer<'a> {
    /// Creates a lexer for `line_range` of `text`, which excludes the line ending.
    pub(super) fn new(text: &'a str, line_range: Range<usize>, cursor: Option<usize>) -> Self {
        let Range { start, end } = line_range;
        Lexer { bytes: &text.as_bytes()[..end], line_start: start, offset: start, cursor, expects_scalar: true }
    }

    /// Returns the next token, or `None` at a comment or the end of the line. `is_in_flow` is true inside brackets.
    pub(super) fn next_token(&mut self, is_in_flow: bool) -> Option<Token> {
        loop {
            let start = self.skip_whitespace(self.offset);
            if let Some(cursor) = self.find_cursor_in_gap(start, is_in_flow) {
                (self.offset, self.expects_scalar) = (cursor, false);
                let scalar =
                    Scalar { span: cursor..cursor, content_span: cursor..cursor, quote: None, has_colon: false };
                return Some(Token { kind: TokenKind::Scalar(scalar), column: cursor - self.line_start });
            }
            let byte = *self.bytes.get(start)?;
            self.offset = start + 1;
            let kind = match byte {
                b'#' => return None,
                // An anchor or a tag.
                b'&' | b'!' => {
                    self.offset = self.find_offset(start, |offset| self.is_separator(offset, is_in_flow));
                    self.cursor.take_if(|cursor| *cursor == self.offset);
                    continue;
                }
                b'-' if !is_in_flow && self.is_separator(self.offset, false) => TokenKind::Dash,
                b'|' | b'>' if !is_in_flow => TokenKind::BlockScalarHeader,
                b'[' | b'{' => TokenKind::OpenBracket { is_sequence: byte == b'[' },
                b']' | b'}' if is_in_flow => TokenKind::CloseBracket,
                b',' if is_in_flow => TokenKind::Comma,
                _ => TokenKind::Scalar(self.read_scalar(start, is_in_flow)),
            };
            self.expects_scalar = match &kind {
                TokenKind::Dash | TokenKind::OpenBracket { .. } | TokenKind::Comma => true,
                TokenKind::BlockScalarHeader | TokenKind::CloseBracket => false,
                TokenKind::Scalar(scalar) => scalar.has_colon,
            };
            return Some(Token { kind, column: start - self.line_start });
        }
    }

    /// Returns the cursor if it is in the whitespace before `next_offset`, and a scalar can be inserted there.
    fn find_cursor_in_gap(&self, next_offset: usize, is_in_flow: bool) -> Option<usize> {
        let cursor =
            self.cursor.filter(|cursor| self.expects_scalar && (self.offset..=next_offset).contains(cursor))?;
        let is_scalar_absent = match self.bytes.get(next_offset) {
            None => true,
            Some(b'#') => cursor < next_offset,
            Some(b',' | b']' | b'}') => is_in_flow,
            Some(_) => false,
        };
        is_scalar_absent.then_some(cursor)
    }

    /// Reads the scalar at `start`, and its colon.
    fn read_scalar(&mut self, start: usize, is_in_flow: bool) -> Scalar {
        let quote = Some(self.bytes[start]).filter(|byte| b"\"'".contains(byte));
        let content_start = start + usize::from(quote.is_some());
        let closing_quote = quote.and_then(|quote| self.find_closing_quote(content_start, quote));
        let content_end = closing_quote.unwrap_or_else(|| self.find_plain_end(content_start, is_in_flow));
        let end = content_end + usize::from(closing_quote.is_some());

        let colon = self.skip_whitespace(end);
        let has_colon = self.bytes.get(colon) == Some(&b':');
        self.offset = if has_colon { colon + 1 } else { end };
        Scalar { span: start..end, content_span: content_start..content_end, quote: quote.map(char::from), has_colon }
    }

    fn find_closing_quote(&self, mut offset: usize, quote: u8) -> Option<usize> {
        loop {
            offset += match (quote, &self.bytes[offset..]) {
                (_, []) => return None,
                (b'"', [b'\\', _, ..]) | (b'\'', [b'\'', b'\'', ..]) => 2,
                (_, [byte, ..]) if *byte == quote => return Some(offset),
                _ => 1,
            };
        }
    }

    /// Returns the end of the unquoted text at `start`, without trailing whitespace.
    fn find_plain_end(&self, start: usize, is_in_flow: bool) -> usize {
        let end = self.find_offset(start, |offset| match self.bytes[offset] {
            b':' => self.is_separator(offset + 1, is_in_flow),
            b'#' => self.is_separator(offset - 1, false),
            b',' | b'[' | b']' | b'{' | b'}' => is_in_flow,
            _ => false,
        });
        start + self.bytes[start..end].trim_ascii_end().len()
    }

    fn is_separator(&self, offset: usize, is_in_flow: bool) -> bool {
        self.bytes.get(offset).is_none_or(|byte| byte.is_ascii_whitespace() || (is_in_flow && b",[]{}".contains(byte)))
    }

    fn skip_whitespace(&self, start: usize) -> usize {
        self.find_offset(start, |offset| !self.bytes[offset].is_ascii_whitespace())
    }

    /// Returns the first offset from `start` that satisfies `predicate`, or the end of the line.
    fn find_offset(&self, start: usize, predicate: impl Fn(usize) -> bool) -> usize {
        (start..self.bytes.len()).find(|&offset| predicate(offset)).unwrap_or(self.bytes.len())
    }
}
