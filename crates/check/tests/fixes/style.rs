//! Writes an object in the notations that people use.

use mcpg_policies::value::Value;
use proptest::prelude::*;

/// The text of every comment, and of the neighboring objects.
pub(crate) const MARKER: &str = "größe 日本";

#[derive(Clone, Copy, Debug)]
pub(crate) struct Style {
    notation: Notation,
    container: Container,
    has_comments: bool,
    line_ending: &'static str,
    has_byte_order_mark: bool,
}

#[derive(Clone, Copy, Debug)]
enum Notation {
    Json,
    IndentedJson,
    /// Collections from `flow_depth` on are in flow style. Strings are in `quote`, or plain where that is possible.
    Yaml {
        flow_depth: usize,
        quote: Option<char>,
        indents_lists: bool,
    },
}

/// What surrounds the object in its file.
#[derive(Clone, Copy, Debug)]
enum Container {
    None,
    Documents,
    List,
}

pub(crate) fn generate_style() -> impl Strategy<Value = Style> {
    let yaml = (0..8_usize, prop::sample::select(vec![None, Some('"'), Some('\'')]), any::<bool>())
        .prop_map(|(flow_depth, quote, indents_lists)| Notation::Yaml { flow_depth, quote, indents_lists });
    let notation = prop_oneof![1 => Just(Notation::Json), 1 => Just(Notation::IndentedJson), 6 => yaml];
    let container = prop::sample::select(vec![Container::None, Container::Documents, Container::List]);
    let line_ending = prop::sample::select(vec!["\n", "\r\n", "\r"]);
    (notation, container, any::<bool>(), line_ending, any::<bool>()).prop_map(
        |(notation, container, has_comments, line_ending, has_byte_order_mark)| Style {
            notation,
            container,
            has_comments,
            line_ending,
            has_byte_order_mark,
        },
    )
}

impl Style {
    /// Returns the documents of the file that contains `object`.
    pub(crate) fn build_documents(self, object: &Value<'static>) -> Vec<Value<'static>> {
        let build_map = |fields: [(&'static str, Value<'static>); 3]| Value::Map(fields.into_iter().collect());
        let neighbor = build_map([("apiVersion", "v1".into()), ("kind", "Config".into()), ("note", MARKER.into())]);
        let objects = vec![neighbor.clone(), object.clone(), neighbor];
        match self.container {
            Container::None => vec![object.clone()],
            Container::Documents => objects,
            Container::List => {
                vec![build_map([("apiVersion", "v1".into()), ("kind", "List".into()), ("items", Value::List(objects))])]
            }
        }
    }

    pub(crate) fn format_file(self, object: &Value<'static>) -> String {
        let format_document = |document: &Value| match self.notation {
            Notation::Json => document.to_json(),
            Notation::IndentedJson => serde_json::to_string_pretty(document).expect("the value is JSON"),
            Notation::Yaml { .. } => self.format_value(document, 0, 0).trim_start().into(),
        };
        let documents: Vec<_> = self.build_documents(object).iter().map(format_document).collect();
        let byte_order_mark = if self.has_byte_order_mark { "\u{feff}" } else { "" };
        format!("{byte_order_mark}{}\n", documents.join("\n---\n")).replace('\n', self.line_ending)
    }

    /// Returns the text that follows the colon or the dash before `value`, whose entries start at `column`.
    fn format_value(self, value: &Value, depth: usize, column: usize) -> String {
        let Notation::Yaml { flow_depth, indents_lists, .. } = self.notation else { return value.to_json() };
        let comment = if self.has_comments { format!("  # {MARKER}") } else { String::new() };
        match value {
            Value::Map(map) if depth < flow_depth && map.iter().len() > 0 => {
                let format_field =
                    |(key, field)| format!("\n{:column$}{key}:{}", "", self.format_value(field, depth + 1, column + 2));
                comment + &map.iter().map(format_field).collect::<String>()
            }
            Value::List(items) if depth < flow_depth && !items.is_empty() => {
                let column = if indents_lists { column } else { column - 2 };
                let format_item = |item| {
                    let text = Style { has_comments: false, ..self }.format_value(item, depth + 1, column + 2);
                    format!("\n{:column$}- {}", "", text.trim_start())
                };
                comment + &items.iter().map(format_item).collect::<String>()
            }
            _ => format!(" {}{comment}", self.format_flow(value)),
        }
    }

    fn format_flow(self, value: &Value) -> String {
        let join = |entries: Vec<String>| entries.join(", ");
        match (value, self.notation) {
            (Value::Map(map), _) => {
                format!(
                    "{{{}}}",
                    join(map.iter().map(|(key, field)| format!("{key}: {}", self.format_flow(field))).collect())
                )
            }
            (Value::List(items), _) => format!("[{}]", join(items.iter().map(|item| self.format_flow(item)).collect())),
            (Value::String(text), Notation::Yaml { quote: Some('\''), .. }) if !text.contains(['\'', '\n']) => {
                format!("'{text}'")
            }
            (Value::String(text), Notation::Yaml { quote: None, .. }) if is_plain(text) => text.to_string(),
            _ => value.to_json(),
        }
    }
}

fn is_plain(text: &str) -> bool {
    mcpg_yaml::parse_documents(&format!("[{text}]"))
        .is_ok_and(|documents| documents == [Value::List(vec![text.into()])])
}
