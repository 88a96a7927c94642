//! Finds a field's name in the text of an expression. The parser's tree has no locations.

use crate::compile::{is_identifier_byte, mask_strings_and_comments};

/// How an expression names a field.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum FieldSyntax {
    /// `a.name` or `a.?name`.
    Select,
    /// `a['name']` or `a[?'name']`.
    Index,
}

/// Identifies one read of a field in an expression.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct ReadId {
    pub(super) name: String,
    pub(super) syntax: FieldSyntax,
    /// The number of earlier reads with the same name and syntax.
    pub(super) occurrence: usize,
}

impl ReadId {
    /// Returns the byte offset of the name in `expression`, or `None` if it is written with an escape sequence.
    pub(super) fn find_offset(&self, expression: &str) -> Option<usize> {
        let code = mask_strings_and_comments(expression.as_bytes());
        let is_read = |&offset: &usize| {
            let (before, after) = (&code[..offset], &code[offset + self.name.len()..]);
            match self.syntax {
                FieldSyntax::Select => {
                    code[offset..].starts_with(self.name.as_bytes())
                        && strip_operator(before, b".").is_some()
                        && !after.first().is_some_and(|&byte| is_identifier_byte(byte))
                        && !after.trim_ascii_start().starts_with(b"(")
                }
                FieldSyntax::Index => {
                    before
                        .strip_suffix(b"\"")
                        .and_then(|before| strip_operator(before, b"["))
                        .is_some_and(ends_with_operand)
                        && after.strip_prefix(b"\"").is_some_and(|after| after.trim_ascii_start().starts_with(b"]"))
                }
            }
        };
        expression.match_indices(&self.name).map(|(offset, _)| offset).filter(is_read).nth(self.occurrence)
    }
}

/// Removes `operator`, and the `?` that can follow it, from the end of `code`.
fn strip_operator<'c>(code: &'c [u8], operator: &[u8]) -> Option<&'c [u8]> {
    let code = code.trim_ascii_end();
    code.strip_suffix(b"?").unwrap_or(code).trim_ascii_end().strip_suffix(operator)
}

/// Returns whether a bracket after `code` starts an index, and not a list.
fn ends_with_operand(code: &[u8]) -> bool {
    let code = code.trim_ascii_end();
    !code.ends_with(b" in") && code.last().is_some_and(|&byte| is_identifier_byte(byte) || b")]}".contains(&byte))
}
