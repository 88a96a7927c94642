//! Parses YAML documents.

use std::ops::Range;

use mcpg_policies::value::{PathSegment, Value};
use mcpg_yaml::{LoadedDocuments, ParseError};

use super::item::ParsedItem;
use super::list::{MIN_SPLIT_BYTES, SplitList, flatten_document, is_list_kind};
use crate::document::Document;
use crate::parallel;

/// Parses the documents in `byte_range` of `text`.
pub(super) fn parse_documents(text: &str, byte_range: Range<usize>) -> Result<Vec<ParsedItem<'_>>, ParseError> {
    if byte_range.len() >= MIN_SPLIT_BYTES
        && let Some(list) = split_list(text, byte_range.clone())
    {
        return Ok(list.flatten());
    }
    let LoadedDocuments { documents, strict_error } = mcpg_yaml::load_documents(text, byte_range.clone())?;
    let mut items = Vec::with_capacity(documents.len());
    for (document_index, value) in documents.into_iter().enumerate() {
        let mut document = Document::new(value, byte_range.clone());
        document.address.document_index = document_index;
        document.strict_error = strict_error.clone().map(Box::new);
        flatten_document(document, &mut items);
    }
    Ok(items)
}

/// Splits a block-style list at the dashes of its items, and parses each item separately.
///
/// A split inside a quoted value, or between an anchor and its alias, leaves a range that cannot be parsed. The result
/// is then `None`, and the caller parses the list as one document.
fn split_list(text: &str, byte_range: Range<usize>) -> Option<SplitList<'_>> {
    let ItemsLayout { field_range, item_offsets } = scan_items(text, byte_range.clone())?;
    let parse_strict = |byte_range| mcpg_yaml::load_documents(text, byte_range).ok()?.into_strict().ok();

    let mut header_fields = Vec::new();
    for header_range in [byte_range.start..field_range.start, field_range.end..byte_range.end] {
        for document in parse_strict(header_range)? {
            let Value::Map(fields) = document else { return None };
            header_fields.extend(fields);
        }
    }
    let header = Value::Map(header_fields.into());
    if !is_list_kind(&header) || header.get("items").is_some() {
        return None;
    }

    // With its dash, an item is a document that contains a list of one value.
    let parse_item = |item_range: Range<usize>| {
        let Ok([Value::List(values)]) = <[_; 1]>::try_from(parse_strict(item_range.clone())?) else { return None };
        let [value] = values.try_into().ok()?;
        let mut item = Document::new(value, item_range);
        item.address.item_path.push(PathSegment::Index(0));
        Some(item)
    };
    let item_ends = item_offsets.iter().copied().skip(1).chain([field_range.end]);
    let item_ranges = item_offsets.iter().zip(item_ends).map(|(&start, end)| start..end).collect();
    let items = parallel::map(item_ranges, parse_item).into_iter().collect::<Option<_>>()?;
    Some(SplitList { header, offset: byte_range.start, items })
}

/// The position of a top-level `items` field in block style.
struct ItemsLayout {
    /// Includes the key.
    field_range: Range<usize>,
    /// The offset of each item's first line.
    item_offsets: Vec<usize>,
}

/// Finds the items in `byte_range` of `text` by their indentation. Returns `None` if the layout is not as expected.
fn scan_items(text: &str, byte_range: Range<usize>) -> Option<ItemsLayout> {
    let mut lines = text[byte_range.clone()].split_inclusive('\n').scan(byte_range.start, |next_offset, line| {
        *next_offset += line.len();
        Some((*next_offset - line.len(), line))
    });
    let (key_offset, _) = lines.find(|(_, line)| line.trim_end() == "items:")?;
    let mut item_offsets = Vec::new();
    let mut dash_indent = None;
    for (offset, line) in lines {
        let content = line.trim_start_matches(' ');
        let indent = line.len() - content.len();
        match content.as_bytes() {
            [] | [b'#' | b'\r' | b'\n', ..] => {}
            [b'-', b' ' | b'\r' | b'\n', ..] if *dash_indent.get_or_insert(indent) == indent => {
                item_offsets.push(offset)
            }
            _ if indent > dash_indent? => {}
            _ => return (indent == 0).then_some(ItemsLayout { field_range: key_offset..offset, item_offsets }),
        }
    }
    Some(ItemsLayout { field_range: key_offset..byte_range.end, item_offsets })
}
