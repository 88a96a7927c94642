//! Parses a stream of concatenated JSON values.

use std::collections::BTreeMap;
use std::iter;
use std::ops::Range;

use mcpg_policies::value::Value;
use mcpg_yaml::{MAX_NESTING, ParseError, ParseErrorKind};
use serde_json::value::RawValue;

use super::item::ParsedItem;
use super::list::{MIN_SPLIT_BYTES, SplitList, flatten_document, is_list_kind};
use crate::document::Document;
use crate::parallel;

/// Returns the values in `byte_range` of `text` up to the first syntax error, and that error.
pub(super) fn parse_stream(text: &str, byte_range: Range<usize>) -> (Vec<ParsedItem<'_>>, Option<ParseError>) {
    let stream = &text[byte_range.clone()];
    let mut raw_values = Vec::new();
    let mut syntax_error = None;
    for result in serde_json::Deserializer::from_str(stream).into_iter::<&RawValue>() {
        match result {
            Ok(raw_value) => raw_values.push(raw_value.get()),
            Err(error) => {
                syntax_error =
                    Some(ParseError::new(to_syntax_error(&error), byte_range.start + find_offset(&error, stream)));
            }
        }
    }
    (parallel::map(raw_values, |json| parse_value(text, json)).into_iter().flatten().collect(), syntax_error)
}

/// Parses `json`, which is a substring of `text`, and flattens it if it is a list.
fn parse_value<'a>(text: &'a str, json: &'a str) -> Vec<ParsedItem<'a>> {
    if json.len() >= MIN_SPLIT_BYTES
        && let Some(list) = split_list(text, json)
    {
        return list.flatten();
    }
    let mut items = Vec::new();
    match parse_document(text, json) {
        Ok(document) => flatten_document(document, &mut items),
        Err(error) => items.push(ParsedItem::Error(error)),
    }
    items
}

/// Parses each item of `json` separately. Returns `None` if `json` is not a list, or if any part has an error.
fn split_list<'a>(text: &'a str, json: &'a str) -> Option<SplitList<'a>> {
    let mut raw_fields: BTreeMap<&str, &RawValue> = serde_json::from_str(json).ok()?;
    let raw_items: Vec<&RawValue> = serde_json::from_str(raw_fields.remove("items")?.get()).ok()?;
    let header_fields =
        raw_fields.into_iter().map(|(key, raw_value)| Some((key, Value::from_json(raw_value.get().as_bytes()).ok()?)));
    let header = Some(Value::Map(header_fields.collect::<Option<_>>()?)).filter(is_list_kind)?;
    let items = parallel::map(raw_items, |raw_item| parse_document(text, raw_item.get()).ok());
    Some(SplitList {
        header,
        offset: find_byte_range(text, json).start,
        items: items.into_iter().collect::<Option<_>>()?,
    })
}

fn parse_document<'a>(text: &'a str, json: &'a str) -> Result<Document<'a>, ParseError> {
    let byte_range = find_byte_range(text, json);
    let value = Value::from_json(json.as_bytes()).map_err(|error| {
        // serde_json has no error code for its recursion limit, so the depth at the error identifies it.
        let offset = find_offset(&error, json);
        let is_too_deep = count_open_brackets(json.bytes().take(offset + 1)) >= MAX_NESTING;
        let kind = if is_too_deep { ParseErrorKind::NestingTooDeep } else { to_syntax_error(&error) };
        ParseError::new(kind, byte_range.start + offset)
    })?;
    // The JSON parser silently drops a duplicate key. JSON is also YAML, and the YAML parser reports its offsets.
    let has_duplicate_key = count_fields(&value) < count_keys(json);
    let find_strict_error = || mcpg_yaml::load_documents(text, byte_range.clone()).ok()?.strict_error;
    let strict_error = has_duplicate_key.then(find_strict_error).flatten().map(Box::new);
    Ok(Document { strict_error, ..Document::new(value, byte_range) })
}

/// Counts the fields of all objects in `value`.
fn count_fields(value: &Value) -> usize {
    match value {
        Value::List(items) => items.iter().map(count_fields).sum(),
        Value::Map(map) => map.iter().map(|(_, field)| 1 + count_fields(field)).sum(),
        _ => 0,
    }
}

/// Counts the keys in `json`, including duplicates.
fn count_keys(json: &str) -> usize {
    skip_strings(json.bytes()).filter(|&byte| byte == b':').count()
}

/// Counts the arrays and objects that are open at the end of `json_prefix`.
fn count_open_brackets(json_prefix: impl Iterator<Item = u8>) -> usize {
    skip_strings(json_prefix).fold(0, |depth, byte| match byte {
        b'[' | b'{' => depth + 1,
        b']' | b'}' => depth.saturating_sub(1),
        _ => depth,
    })
}

/// Returns the bytes of `json` that are outside string literals.
fn skip_strings(mut json: impl Iterator<Item = u8>) -> impl Iterator<Item = u8> {
    let mut is_in_string = false;
    iter::from_fn(move || {
        loop {
            match json.next()? {
                b'\\' => _ = json.next(),
                b'"' => is_in_string = !is_in_string,
                byte if !is_in_string => return Some(byte),
                _ => {}
            }
        }
    })
}

fn find_byte_range(text: &str, substring: &str) -> Range<usize> {
    text.substr_range(substring).expect("a raw value borrows from its text").into()
}

/// Converts the line and column of `error` to a byte offset in `json`.
fn find_offset(error: &serde_json::Error, json: &str) -> usize {
    let line_offset: usize = json.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    line_offset + error.column().saturating_sub(1)
}

fn to_syntax_error(error: &serde_json::Error) -> ParseErrorKind {
    // serde_json exposes its message only with a position, which is relative to the parsed substring.
    let message = error.to_string();
    let position = format!(" at line {} column {}", error.line(), error.column());
    ParseErrorKind::Syntax(message.strip_suffix(&position).unwrap_or(&message).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse_error_kind(json: &str) -> ParseErrorKind {
        parse_document(json, json).unwrap_err().kind
    }

    #[test]
    fn error_kind_is_nesting_only_at_depth_limit() {
        let build_nested = |depth: usize, leaf: &str| format!("{}{leaf}{}", "[".repeat(depth), "]".repeat(depth));
        assert_eq!(parse_error_kind(&build_nested(MAX_NESTING, "1")), ParseErrorKind::NestingTooDeep);
        assert_eq!(parse_error_kind(&build_nested(MAX_NESTING - 1, "\n{}")), ParseErrorKind::NestingTooDeep);
        assert_eq!(
            parse_error_kind(&build_nested(MAX_NESTING - 1, r#""\"[", 1e999"#)),
            ParseErrorKind::Syntax("number out of range".into())
        );
    }
}
