//! Formats a key or a value for the position of the cursor.

use std::ops::Range;

use mcpg_policies::value::Value;

use super::candidates::{Candidate, CompletionKind};
use crate::outline::{Node, Scalar};

/// The text that a completion replaces, and the syntax around it.
pub(super) struct Insertion {
    /// It starts after an opening quote, so that an editor can compare its text with a label.
    pub(super) range: Range<usize>,
    /// The quote that precedes `range`.
    opening_quote: Option<char>,
    has_colon: bool,
    is_in_flow: bool,
    is_json: bool,
    /// Whether `range` directly follows a colon or a dash.
    needs_space: bool,
    /// The text before and after a candidate, which makes it an item of a list.
    item_delimiters: (&'static str, &'static str),
}

impl Insertion {
    /// Returns the insertion that replaces `scalar`, which is that of `node` in `text`. Returns `None` if `cursor` is
    /// outside its quotes, or after its first word.
    pub(super) fn new(text: &str, cursor: usize, node: Node, scalar: &Scalar, is_json: bool) -> Option<Self> {
        let Range { start, end: content_end } = scalar.content_span;
        // In `replicas 3`, which lacks a colon, the value is not part of the key.
        let end = match text[start..content_end].find([' ', '\t']) {
            Some(word_length) if scalar.span.end == content_end && !scalar.has_colon => start + word_length,
            _ => scalar.span.end,
        };
        let follows_indicator = text[..start].ends_with([':', '-']);
        (start..=end.min(content_end)).contains(&cursor).then_some(Insertion {
            range: start..end,
            opening_quote: scalar.quote,
            has_colon: scalar.has_colon,
            is_in_flow: node.is_in_flow(),
            is_json,
            needs_space: follows_indicator,
            item_delimiters: ("", ""),
        })
    }

    /// Returns this insertion for a list that lacks the dash or the brackets of its item. Returns `None` if they cannot
    /// be added.
    pub(super) fn with_item_syntax(self, is_inline_value: bool) -> Option<Self> {
        let item_delimiters = match (is_inline_value, self.is_in_flow) {
            _ if self.opening_quote.is_some() => return None,
            (true, _) => ("[", "]"),
            (false, false) => ("- ", ""),
            (false, true) => return None,
        };
        Some(Insertion { item_delimiters, ..self })
    }

    /// Returns the text that replaces the range.
    pub(super) fn format(&self, candidate: &Candidate, kind: CompletionKind) -> String {
        let space = if self.needs_space { " " } else { "" };
        let colon = match kind {
            CompletionKind::Value => "",
            CompletionKind::Field if self.has_colon => "",
            // The value of the key usually starts on the next line.
            CompletionKind::Field if candidate.has_collection && !self.is_in_flow => ":",
            CompletionKind::Field => ": ",
        };
        let (before_item, after_item) = self.item_delimiters;
        [space, before_item, &self.format_scalar(&candidate.value), colon, after_item].concat()
    }

    /// Returns whether `candidate` can be written here. Only a string can follow a quote.
    pub(super) fn accepts(&self, candidate: &Candidate) -> bool {
        self.opening_quote.is_none() || candidate.value.as_str().is_some()
    }

    fn format_scalar(&self, value: &Value) -> String {
        match (value.as_str(), self.opening_quote) {
            (Some(text), Some('\'')) => format!("{}'", text.replace('\'', "''")),
            (Some(_), Some(_)) => value.to_json().split_off(1),
            (Some(text), None) if !self.is_json && is_plain_string(text) => text.into(),
            _ => value.to_json(),
        }
    }
}

/// Returns whether `text` is that same string without quotes, in both block and flow style.
fn is_plain_string(text: &str) -> bool {
    text.chars().all(|character| character.is_alphanumeric() || "._/-".contains(character))
        && mcpg_yaml::parse_documents(text).is_ok_and(|values| values == [Value::from(text)])
}
