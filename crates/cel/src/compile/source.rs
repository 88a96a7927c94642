//! The text of an expression: checks its limits, and finds the locations of errors.
//!
//! The parser recurses on conditionals and copies operator chains without any bound, so the limits are checked on the
//! text before it is parsed. The parser's tree has no locations, so they are found by searching the text.

use super::error::{CompileError, ExpressionError, Location};
use super::limits::{MAX_BRACKET_DEPTH, MAX_CONDITIONAL_COUNT, MAX_EXPRESSION_LEN, MAX_OPERATOR_COUNT};

pub(super) struct ExpressionSource<'a> {
    text: &'a str,
    /// The first [`MAX_EXPRESSION_LEN`] bytes of `text`, with strings and comments masked.
    code: Vec<u8>,
}

impl<'a> ExpressionSource<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        let code = mask_strings_and_comments(&text.as_bytes()[..text.len().min(MAX_EXPRESSION_LEN)]);
        ExpressionSource { text, code }
    }

    /// Fails at the first byte that exceeds the limit on length, bracket depth, conditionals or operators.
    pub(super) fn check_limits(&self) -> Result<(), CompileError> {
        if self.text.len() > MAX_EXPRESSION_LEN {
            return Err(self.error_at_offset(MAX_EXPRESSION_LEN, ExpressionError::TooLong));
        }
        let (mut bracket_depth, mut conditional_count, mut operator_count) = (0_usize, 0, 0);
        let mut previous_byte = b' ';
        for (offset, &byte) in self.code.iter().enumerate().filter(|(_, byte)| !byte.is_ascii_whitespace()) {
            match byte {
                b'(' | b'[' | b'{' => bracket_depth += 1,
                b')' | b']' | b'}' => bracket_depth = bracket_depth.saturating_sub(1),
                // After these bytes, `?` is optional syntax.
                b'?' if !b".[{,".contains(&previous_byte) => conditional_count += 1,
                _ => {}
            }
            let continues_operator = byte == b'=' && b"=<>".contains(&previous_byte);
            operator_count +=
                usize::from((b".([+-*/%<>=".contains(&byte) && !continues_operator) || self.has_word(offset, "in"));
            previous_byte = byte;
            if bracket_depth > MAX_BRACKET_DEPTH {
                return Err(self.error_at_offset(offset, ExpressionError::BracketsTooDeep));
            } else if conditional_count > MAX_CONDITIONAL_COUNT {
                return Err(self.error_at_offset(offset, ExpressionError::TooManyConditionals));
            } else if operator_count > MAX_OPERATOR_COUNT {
                return Err(self.error_at_offset(offset, ExpressionError::TooManyOperators));
            }
        }
        Ok(())
    }

    /// Locates `error` at the first call of the function `name`.
    pub(super) fn error_at_call(&self, name: &str, error: ExpressionError) -> CompileError {
        let unqualified_name = name.rsplit('.').next().unwrap_or(name);
        self.error_at_word(unqualified_name, |_, after| after.starts_with(b"("), error)
    }

    /// Locates `error` at the first occurrence of `name` that is neither a field nor a call.
    pub(super) fn error_at_identifier(&self, name: &str, error: ExpressionError) -> CompileError {
        self.error_at_word(name, |before, after| !before.ends_with(b".") && !after.starts_with(b"("), error)
    }

    /// Locates `error` at `field` in the first `operand.field`, `operand.?field` or `operand['field']`.
    pub(super) fn error_at_field(&self, operand: &str, field: &str, error: ExpressionError) -> CompileError {
        let is_match = |&offset: &usize| {
            let (before, after) = (&self.text[..offset], &self.text.as_bytes()[offset + field.len()..]);
            let is_accessor = |c: char| c.is_whitespace() || ".?[)'\"".contains(c);
            let before_accessor = before.trim_end_matches(is_accessor);
            !after.first().is_some_and(|&byte| is_identifier_byte(byte))
                && before_accessor.len() < offset
                && before_accessor.strip_suffix(operand).is_some_and(|before| self.has_word(before.len(), operand))
        };
        let offset = self.text.match_indices(field).map(|(offset, _)| offset).find(is_match);
        self.error_at_offset(offset.unwrap_or(0), error)
    }

    /// Locates `error` at the first string literal that contains `string` verbatim, or else at the first call of
    /// `function`.
    pub(super) fn error_at_string(&self, string: &str, function: &str, error: ExpressionError) -> CompileError {
        let mut offsets = self.text.match_indices(string).map(|(offset, _)| offset);
        match offsets.find(|&offset| self.code.get(offset) == Some(&b'"')) {
            Some(offset) => self.error_at_offset(offset, error),
            None => self.error_at_call(function, error),
        }
    }

    /// Locates `error` at the first `word` for which `matches_context` accepts the code before and after it, or else
    /// at the start.
    fn error_at_word(
        &self,
        word: &str,
        matches_context: impl Fn(&[u8], &[u8]) -> bool,
        error: ExpressionError,
    ) -> CompileError {
        let code = &self.code;
        let is_match = |&offset: &usize| {
            self.has_word(offset, word)
                && matches_context(code[..offset].trim_ascii_end(), code[offset + word.len()..].trim_ascii_start())
        };
        self.error_at_offset((0..code.len()).find(is_match).unwrap_or(0), error)
    }

    fn error_at_offset(&self, offset: usize, error: ExpressionError) -> CompileError {
        error.at(Location::from_offset(self.text, offset))
    }

    /// Returns whether `word` is at `offset`, and is not part of a longer word.
    fn has_word(&self, offset: usize, word: &str) -> bool {
        let (before, rest) = self.code.split_at(offset);
        // A word can directly follow a number, including its `u` suffix, as in `1in x`.
        rest.strip_prefix(word.as_bytes())
            .is_some_and(|after| !after.first().is_some_and(|&byte| is_identifier_byte(byte) && !byte.is_ascii_digit()))
            && !before.last().is_some_and(|&byte| byte.is_ascii_alphabetic() && !b"uU".contains(&byte))
    }
}

pub(crate) fn is_identifier_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// Returns `text` with every byte of a string literal replaced by `"`, and every byte of a comment by a space.
pub(crate) fn mask_strings_and_comments(text: &[u8]) -> Vec<u8> {
    let mut code = Vec::with_capacity(text.len());
    while let rest @ [first, ..] = &text[code.len()..] {
        let (byte, len) = match rest {
            [b'/', b'/', ..] => (b' ', rest.iter().take_while(|&&byte| byte != b'\n').count()),
            [b'\'' | b'"', ..] => (b'"', string_literal_len(rest, ends_with_raw_prefix(&code))),
            _ => (*first, 1),
        };
        code.resize(code.len() + len, byte);
    }
    code
}

fn ends_with_raw_prefix(before: &[u8]) -> bool {
    matches!(before, [.., b'r' | b'R'] | [.., b'r' | b'R', b'b' | b'B'])
}

/// Returns the length of the string literal at the start of `text`, including its quotes.
fn string_literal_len(text: &[u8], is_raw: bool) -> usize {
    let quote = &text[..if text.starts_with(&[text[0]; 3]) { 3 } else { 1 }];
    let mut len = quote.len();
    while let Some(rest @ [first, ..]) = text.get(len..) {
        if rest.starts_with(quote) {
            return len + quote.len();
        } else if quote.len() == 1 && b"\r\n".contains(first) {
            return len;
        }
        len += if *first == b'\\' && !is_raw { 2 } else { 1 };
    }
    text.len()
}
