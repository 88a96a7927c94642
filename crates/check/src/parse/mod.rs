//! Parses a source file into documents, and flattens lists.

mod item;
mod json;
mod list;
mod template;
mod type_key;
mod yaml;

use std::ops::Range;

pub(crate) use item::ParsedItem;
use mcpg_policies::value::{FieldPath, Value};

use crate::document::Document;
use crate::parallel;
use crate::source::{SourceFile, SourceOrigin};

/// Parses every document of `source`. In a discovered file, a template or unrelated JSON is not an error.
pub(crate) fn parse_source(source: &SourceFile) -> Vec<ParsedItem<'_>> {
    let text = source.text();
    let is_discovered = matches!(source.origin, SourceOrigin::Discovered);
    if is_discovered && source.name.ends_with(".json") && !text.contains("\"apiVersion\"") {
        return vec![ParsedItem::Unrelated];
    }
    let items_by_range = parallel::map(mcpg_yaml::split_documents(text), |byte_range| {
        let range_text = &text[byte_range.clone()];
        let items = parse_range(text, byte_range);
        if !(is_discovered && items.iter().any(ParsedItem::has_error) && template::contains_action(range_text)) {
            items
        } else if template::mentions_registered_kind(range_text) {
            vec![ParsedItem::Template]
        } else {
            vec![ParsedItem::Unrelated]
        }
    });
    let mut items = Vec::with_capacity(items_by_range.iter().map(Vec::len).sum());
    items.extend(items_by_range.into_iter().flatten());
    type_key::reject_misspelled_keys(text, &mut items);
    items
}

/// Returns the items of `value`, which is the field at `path` in the only document of `source`.
pub(crate) fn parse_inline_object<'a>(source: &SourceFile, value: Value<'a>, path: &FieldPath) -> Vec<ParsedItem<'a>> {
    let mut document = Document::new(value, 0..source.text().len());
    document.address.item_path = path.segments().into();
    let mut items = Vec::new();
    list::flatten_document(document, &mut items);
    type_key::reject_misspelled_keys(source.text(), &mut items);
    items
}

/// Parses `byte_range` of `text`. As in kubectl, a text that starts with `{` is tried as JSON, and then as YAML.
fn parse_range(text: &str, byte_range: Range<usize>) -> Vec<ParsedItem<'_>> {
    let Some(after_brace) = text[byte_range.clone()].trim_start().strip_prefix('{') else {
        return yaml::parse_documents(text, byte_range).unwrap_or_else(|error| vec![ParsedItem::Error(error)]);
    };
    let (mut items, json_error) = json::parse_stream(text, byte_range.clone());
    let Some(json_error) = json_error else { return items };
    yaml::parse_documents(text, byte_range).unwrap_or_else(|yaml_error| {
        let is_json_like = after_brace.trim_start().starts_with('"');
        items.push(ParsedItem::Error(if is_json_like { json_error } else { yaml_error }));
        items
    })
}
