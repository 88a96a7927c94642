//! Finds the text edit for a field edit, from the spans and the style of a document.

use std::ops::Range;

use mcpg_policies::value::{FieldPath, PathSegment, Value};

use super::field_edit::{EditOperation, FieldEdit};
use super::lines::{
    detect_line_ending, find_content_end, find_line_end, find_line_start, get_column, get_indentation, indent_lines,
};
use super::notation::Notation;
use super::text_edit::TextEdit;
use crate::spanned::SpannedValue;

const INDENT_WIDTH: usize = 2;

/// Plans edits without verifying them. Through an alias, or in an unusual layout, an edit can be wrong.
pub(super) struct Planner<'a> {
    pub(super) text: &'a str,
    /// `None` if the document is empty.
    pub(super) root: Option<&'a SpannedValue<'a>>,
    /// The offset at which the document ends.
    pub(super) end: usize,
    pub(super) notation: Notation,
}

/// An existing value, with the style of its parent.
#[derive(Clone, Copy)]
struct Target<'a> {
    node: &'a SpannedValue<'a>,
    is_in_flow: bool,
}

impl<'a> Planner<'a> {
    pub(super) fn plan_edit(&self, FieldEdit { path, operation }: &FieldEdit) -> Option<TextEdit> {
        match (operation, path.segments()) {
            (EditOperation::Set(value), path) => self.set_field(path, value),
            (EditOperation::Append(items), path) => match self.find_target(path) {
                Some(list) if !list.node.items().is_empty() => self.add_entries(list.node, &Value::List(items.clone())),
                _ => self.set_field(path, &Value::List(items.clone())),
            },
            (EditOperation::Splice(range, replacement), path) => {
                Some(TextEdit::new(self.find_substring(self.find_target(path)?.node, range.clone())?, replacement))
            }
            (EditOperation::Rename(key), path) => {
                Some(self.replace_scalar(self.find_target(path)?.node.key_span.clone()?, &key.as_str().into()))
            }
            (EditOperation::Remove, []) => None,
            (EditOperation::Remove, path @ [parent_path @ .., _]) => {
                let (parent, field) = (self.find_target(parent_path)?.node, self.find_target(path)?.node);
                self.remove_entries(
                    parent,
                    &[list_entries(parent).iter().position(|entry| std::ptr::eq(*entry, field))?],
                )
            }
            (EditOperation::RemoveItems(indexes), path) => self.remove_entries(self.find_target(path)?.node, indexes),
        }
    }

    fn find_target(&self, path: &[PathSegment]) -> Option<Target<'a>> {
        let root = Target { node: self.root?, is_in_flow: self.notation.is_json };
        path.chunks(1).try_fold(root, |parent, segment| {
            Some(Target { node: parent.node.find_path(segment).ok()?, is_in_flow: self.is_flow(parent.node) })
        })
    }

    /// Returns the range of the text that has `range` of the string `scalar`, if that is written without escapes.
    fn find_substring(&self, scalar: &SpannedValue, range: Range<usize>) -> Option<Range<usize>> {
        let string = scalar.as_scalar()?.as_str()?;
        let substring = string.get(range.clone())?;
        let occurrence = string[..range.start].matches(substring).count();
        let (offset, _) = self.text[scalar.span.clone()].match_indices(substring).nth(occurrence)?;
        Some(scalar.span.start + offset..scalar.span.start + offset + substring.len())
    }

    fn is_flow(&self, collection: &SpannedValue) -> bool {
        // The span of a list without indentation starts with its first item, and not with the dash.
        let starts_with_item = collection.items().first().is_some_and(|item| item.span.start == collection.span.start);
        collection.as_scalar().is_none()
            && !starts_with_item
            && self.text[collection.span.clone()].starts_with(['[', '{'])
    }

    fn set_field(&self, path: &[PathSegment], value: &Value) -> Option<TextEdit> {
        let nest_value = |depth: usize| {
            let mut nested = Value::Null;
            nested.set(&FieldPath::from_iter(path[depth..].iter().cloned()), value.clone());
            nested
        };
        let find_ancestor = |depth| Some((depth, self.find_target(&path[..depth])?));
        match (0..=path.len()).rev().find_map(find_ancestor) {
            Some((depth, ancestor)) if depth < path.len() && ancestor.node.fields().next().is_some() => {
                self.add_entries(ancestor.node, &nest_value(depth))
            }
            Some((depth, target)) => self.replace_value(target, &nest_value(depth)),
            None if self.notation.is_json => {
                Some(self.insert_lines(self.end, &self.notation.format_flow(&nest_value(0))))
            }
            None => Some(self.insert_lines(self.end, &self.notation.format_block(&nest_value(0)))),
        }
    }

    fn replace_value(&self, Target { node, is_in_flow }: Target, value: &Value) -> Option<TextEdit> {
        let is_block_collection = node.as_scalar().is_none() && !self.is_flow(node);
        // A collection is written in block style, unless it replaces one in flow style that has entries.
        let needs_block = !is_in_flow && has_entries(value) && (is_block_collection || list_entries(node).is_empty());
        let find_block_end = |start| {
            self.text[..find_content_end(self.text, node.span.end, get_column(self.text, start))].trim_end().len()
        };
        let Some(key) = &node.key_span else {
            let start = node.span.start;
            let span = start..if is_block_collection { find_block_end(start) } else { node.span.end };
            return Some(if needs_block {
                self.build_edit(span, self.format_block(value, get_column(self.text, start)).trim())
            } else {
                self.replace_scalar(span, value)
            });
        };
        let value_start = self.find_value_start(key)?;
        let value_end = match node.as_scalar() {
            Some(Value::Null) if !self.text[node.span.clone()].starts_with(['~', 'n', 'N']) => value_start,
            _ if is_block_collection || self.text[value_start..].trim_start().starts_with(['|', '>']) => {
                find_block_end(key.start)
            }
            _ if needs_block => node.span.end,
            _ => return Some(self.replace_scalar(node.span.clone(), value)),
        };
        if !needs_block {
            return Some(TextEdit::new(value_start..value_end, format!(" {}", self.notation.format_flow(value))));
        }
        // A comment after the old value stays on the line of the key.
        let line_end = find_line_end(self.text, value_end);
        let block = self.format_block(value, get_column(self.text, key.start) + INDENT_WIDTH);
        let replacement = format!("{}\n{}", &self.text[value_end..line_end], block.trim_end());
        Some(self.build_edit(value_start..line_end, &replacement))
    }

    /// Returns the offset after the colon that follows `key_span`.
    fn find_value_start(&self, key_span: &Range<usize>) -> Option<usize> {
        Some(key_span.end + self.text[key_span.end..].find(':')? + 1)
    }

    fn format_block(&self, value: &Value, column: usize) -> String {
        indent_lines(&self.notation.format_block(value), column)
    }

    fn replace_scalar(&self, span: Range<usize>, value: &Value) -> TextEdit {
        TextEdit::new(span.clone(), self.notation.format_replacement(value, &self.text[span]))
    }

    /// Adds the items or the fields of `new_entries` after those of `collection`, which is not empty.
    fn add_entries(&self, collection: &SpannedValue, new_entries: &Value) -> Option<TextEdit> {
        let last_entry = *list_entries(collection).last()?;
        let last_start = self.find_entry_start(collection, last_entry)?;
        if self.is_flow(collection) {
            let indentation = get_indentation(self.text, last_start);
            let separator = indentation.map_or(", ".into(), |indentation| format!(",\n{indentation}"));
            let replacement = separator.clone() + &self.notation.format_flow_entries(new_entries).join(&separator);
            return Some(self.build_edit(last_entry.span.end..last_entry.span.end, &replacement));
        }
        let column = get_column(self.text, last_start);
        let lines = self.format_block(new_entries, column);
        Some(self.insert_lines(find_content_end(self.text, collection.span.end, column), &lines))
    }

    /// Removes the entries of `collection` with the sorted `indexes`. The comment lines between entries stay.
    fn remove_entries(&self, collection: &SpannedValue, indexes: &[usize]) -> Option<TextEdit> {
        let entries = list_entries(collection);
        let find_start = |index: usize| self.find_entry_start(collection, entries.get(index)?);
        let last_kept_index = (0..entries.len()).rfind(|index| indexes.binary_search(index).is_err());
        let empty_text = if collection.items().is_empty() { "{}" } else { "[]" };
        let mut edits = Vec::new();
        if self.is_flow(collection) {
            let Some(last_kept_index) = last_kept_index else {
                return Some(TextEdit::new(collection.span.clone(), empty_text));
            };
            for &index in indexes {
                // An entry is removed with the comma after it, or else with the one before it.
                let range = if index < last_kept_index {
                    find_start(index)?..find_start(index + 1)?
                } else {
                    entries.get(index - 1)?.span.end..entries.get(index)?.span.end
                };
                edits.push(TextEdit::new(range, ""));
            }
            return TextEdit::combine(self.text, &edits);
        }
        for &index in indexes {
            let start = find_start(index)?;
            let next_start = find_start(index + 1).unwrap_or(collection.span.end);
            let end = find_content_end(self.text, next_start, get_column(self.text, start));
            edits.push(if last_kept_index.is_none() && collection.key_span.is_none() && index == 0 {
                TextEdit::new(start..self.text[..end].trim_end().len(), empty_text)
            } else if get_indentation(self.text, start).is_some() {
                TextEdit::new(find_line_start(self.text, start)..end, "")
            } else {
                // The entry follows the dash of a list item, which the next entry must then follow.
                TextEdit::new(start..self.text.len() - self.text[end..].trim_start().len(), "")
            });
        }
        if let (None, Some(key)) = (last_kept_index, &collection.key_span) {
            edits.push(TextEdit::insert(self.find_value_start(key)?, format!(" {empty_text}")));
        }
        TextEdit::combine(self.text, &edits)
    }

    /// Returns the offset of the key of `entry`, or of its dash if `collection` is a list in block style.
    fn find_entry_start(&self, collection: &SpannedValue, entry: &SpannedValue) -> Option<usize> {
        match &entry.key_span {
            Some(key) => Some(key.start),
            None if self.is_flow(collection) => Some(entry.span.start),
            None => self.text[..entry.span.start].rmatch_indices('-').map(|(offset, _)| offset).find(|&offset| {
                let line_prefix = &self.text[find_line_start(self.text, offset)..offset];
                line_prefix.bytes().all(|byte| b" -".contains(&byte))
            }),
        }
    }

    /// Inserts `lines` at `offset`, which is the start of a line or the end of the text.
    fn insert_lines(&self, offset: usize, lines: &str) -> TextEdit {
        let line_break = if get_column(self.text, offset) == 0 { "" } else { "\n" };
        self.build_edit(offset..offset, &format!("{line_break}{lines}"))
    }

    /// Returns the edit that replaces `range` with `lines`, in the line ending of the text there.
    fn build_edit(&self, range: Range<usize>, lines: &str) -> TextEdit {
        let line_ending = detect_line_ending(self.text, range.start);
        TextEdit::new(range, lines.replace('\n', line_ending))
    }
}

/// Returns the items or the fields of `collection` in source order, without the fields that a merge key adds.
fn list_entries<'a>(collection: &'a SpannedValue<'a>) -> Vec<&'a SpannedValue<'a>> {
    let get_key_start = |field: &SpannedValue| field.key_span.as_ref().map(|key| key.start);
    let is_own = |field: &&SpannedValue| get_key_start(field).is_some_and(|start| collection.span.contains(&start));
    let mut fields: Vec<_> = collection.fields().filter(is_own).collect();
    fields.sort_by_key(|field| get_key_start(field));
    fields.extend(collection.items());
    fields
}

fn has_entries(value: &Value) -> bool {
    value.as_list().is_some_and(|items| !items.is_empty()) || value.as_map().is_some_and(|map| map.iter().len() > 0)
}
