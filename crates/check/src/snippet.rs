//! The source text of a finding's field, without anything else on its line.

use std::ops::Range;

use mcpg_policies::display::Sanitized;
use mcpg_policies::syntax::url::redact_credentials;
use mcpg_policies::value::Value;

use crate::highlight::Highlight;

/// The replacement for a value that is not displayed.
pub(crate) const REDACTED: &str = "***";

/// The maximum length of the indentation or punctuation on each side of the highlight.
const MAX_CONTEXT_BYTES: usize = 120;

/// A source line, split around the text to underline. It contains one key, at most its value, and no control character.
#[derive(Clone, Debug, PartialEq)]
pub struct Snippet {
    pub before: String,
    pub highlighted: String,
    pub after: String,
}

impl Snippet {
    /// Returns the field of `highlight` in `text`. Other fields and comments on its line are replaced by `…`.
    ///
    /// A highlighted value is displayed without the credentials of a URL if `displays_value`, and otherwise as `***`.
    pub(crate) fn new(text: &str, highlight: &Highlight, displays_value: bool) -> Self {
        let Highlight { field, byte_range } = highlight;
        let context_start = text.floor_char_boundary(byte_range.start.saturating_sub(MAX_CONTEXT_BYTES));
        let context_end = text.floor_char_boundary(byte_range.end + MAX_CONTEXT_BYTES);
        let before = text[context_start..byte_range.start].rsplit('\n').next().unwrap_or_default();
        let after = text[byte_range.end..context_end].split('\n').next().unwrap_or_default().trim_end();

        let highlighted = match field.as_scalar().filter(|_| !highlight.is_key()) {
            Some(Value::String(_) | Value::Int(_) | Value::Float(_)) if !displays_value => REDACTED.into(),
            // The parsed value is searched, because its source text can have escapes or span several lines.
            Some(Value::String(value)) if redact_credentials(value) != *value => redact_credentials(value),
            _ => text[byte_range.clone()].into(),
        };
        let key_span = field.key_span.clone().filter(|_| !highlight.is_key());
        let key_prefix = key_span.map(|key_span| format!("{}: ", Sanitized(&text[key_span]))).unwrap_or_default();
        let indent = before.strip_suffix(&key_prefix).filter(|indent| is_punctuation(indent)).unwrap_or("… ");
        Snippet {
            before: format!("{indent}{key_prefix}"),
            highlighted: Sanitized(&highlighted).to_string(),
            after: match after {
                _ if is_punctuation(after) => after.into(),
                _ if after.starts_with(':') => ": …".into(),
                _ => " …".into(),
            },
        }
    }

    /// Returns the line of the CEL `expression` that has `byte_range`. A truncated side ends in `…`.
    pub fn from_expression(expression: &str, byte_range: Range<usize>) -> Self {
        let before = expression[..byte_range.start].rsplit('\n').next().unwrap_or_default();
        let after = expression[byte_range.end..].lines().next().unwrap_or_default();
        let (start, end) = (
            before.ceil_char_boundary(before.len().saturating_sub(MAX_CONTEXT_BYTES)),
            after.floor_char_boundary(MAX_CONTEXT_BYTES),
        );
        let select_marker = |is_present, marker| if is_present { marker } else { "" };
        Snippet {
            before: format!("{}{}", select_marker(start > 0, "…"), Sanitized(&before[start..])),
            highlighted: Sanitized(&expression[byte_range]).to_string(),
            after: format!(
                "{}{}{}",
                select_marker(after.starts_with(' '), " "),
                Sanitized(&after[..end]),
                select_marker(end < after.len(), "…")
            ),
        }
    }
}

/// Returns whether `context` has only indentation and YAML's indicators, and is not truncated.
fn is_punctuation(context: &str) -> bool {
    context.len() < MAX_CONTEXT_BYTES && context.bytes().all(|byte| b" -:,[]{}".contains(&byte))
}
