//! Writes values in the notation of the text around them.

use mcpg_policies::value::Value;

use crate::write::{Layout, to_string_with_layout};

/// How the new values of one document are written.
#[derive(Clone, Copy)]
pub(super) struct Notation {
    pub(super) layout: Layout,
    pub(super) is_json: bool,
}

impl Notation {
    /// Returns the lines of `value` in block style.
    pub(super) fn format_block(&self, value: &Value) -> String {
        to_string_with_layout(value, &self.layout)
    }

    /// Returns `value` on one line, in a form that is valid in both block and flow style.
    pub(super) fn format_flow(&self, value: &Value) -> String {
        match value {
            Value::List(_) => format!("[{}]", self.format_flow_entries(value).join(", ")),
            Value::Map(_) => format!("{{{}}}", self.format_flow_entries(value).join(", ")),
            Value::String(string) if !self.is_json && self.is_plain(string) => string.to_string(),
            scalar => scalar.to_json(),
        }
    }

    /// Returns each item or field of `collection` on one line.
    pub(super) fn format_flow_entries(&self, collection: &Value) -> Vec<String> {
        let format_field =
            |(key, value): (&str, _)| format!("{}: {}", self.format_flow(&key.into()), self.format_flow(value));
        match collection {
            Value::Map(map) => self.layout.sort_fields(map).into_iter().map(format_field).collect(),
            list => list.as_list().unwrap_or_default().iter().map(|item| self.format_flow(item)).collect(),
        }
    }

    /// Like [`format_flow`](Self::format_flow), but a string has the quotes of the scalar `old_text` that it replaces.
    pub(super) fn format_replacement(&self, value: &Value, old_text: &str) -> String {
        match (value, old_text.chars().next()) {
            (Value::String(_), Some('"')) => value.to_json(),
            (Value::String(string), Some('\'')) if !string.contains(char::is_control) => {
                format!("'{}'", string.replace('\'', "''"))
            }
            _ => self.format_flow(value),
        }
    }

    /// Returns whether `string` needs no quotes in either style.
    fn is_plain(&self, string: &str) -> bool {
        !string.contains([',', '?', '[', ']', '{', '}', '\n'])
            && self.format_block(&string.into()).strip_suffix('\n') == Some(string)
    }
}
