//! Changes to a parsed value.

use std::ops::Range;

use mcpg_policies::value::{FieldPath, PathSegment, Value};

/// A change to the field at `path`.
#[derive(Clone, Debug, PartialEq)]
pub struct FieldEdit<'a> {
    pub path: FieldPath,
    pub operation: EditOperation<'a>,
}

/// What a [`FieldEdit`] does to its field.
#[derive(Clone, Debug, PartialEq)]
pub enum EditOperation<'a> {
    /// Sets the value, and creates missing parent mappings.
    Set(Value<'a>),
    /// Adds items to the end of a list, which is created if it is absent or null.
    Append(Vec<Value<'a>>),
    /// Replaces a non-empty byte range of a string. The rest of the string keeps its notation.
    Splice(Range<usize>, String),
    /// Changes the key to one that its mapping does not have.
    Rename(String),
    /// Removes the field or the list item.
    Remove,
    /// Removes the items with these indexes, in ascending order, from a list.
    RemoveItems(Vec<usize>),
}

impl<'a> FieldEdit<'a> {
    /// Applies the edit to `root`. Returns `None` if `root` does not have the structure that the edit needs.
    pub fn apply_to(&self, root: &mut Value<'a>) -> Option<()> {
        let segments = self.path.segments();
        match (&self.operation, segments) {
            (EditOperation::Set(value), _) => *root.get_or_insert(segments)? = value.clone(),
            (EditOperation::Append(new_items), _) => match root.get_or_insert(segments)? {
                Value::List(items) => items.extend_from_slice(new_items),
                absent @ Value::Null => *absent = Value::List(new_items.clone()),
                _ => return None,
            },
            (EditOperation::Splice(range, replacement), _) => {
                let Value::String(string) = root.get_or_insert(segments)? else { return None };
                *string = [string.get(..range.start)?, replacement, string.get(range.end..)?].concat().into();
            }
            (EditOperation::Rename(new_key), [parent @ .., PathSegment::Key(key)]) => {
                let Value::Map(map) = root.get_or_insert(parent)? else { return None };
                let value = map.remove(key).filter(|_| map.get(new_key).is_none())?;
                *map.entry(new_key.clone()) = value;
            }
            (EditOperation::Remove, [parent @ .., last]) => match (root.get_or_insert(parent)?, last) {
                (Value::Map(map), PathSegment::Key(key)) => _ = map.remove(key)?,
                (Value::List(items), &PathSegment::Index(index)) if index < items.len() => _ = items.remove(index),
                _ => return None,
            },
            (EditOperation::RemoveItems(indexes), _) => {
                let Value::List(items) = root.get_or_insert(segments)? else { return None };
                let mut is_kept = (0..).map(|index| indexes.binary_search(&index).is_err());
                items.retain(|_| is_kept.next() == Some(true));
            }
            (EditOperation::Rename(_) | EditOperation::Remove, _) => return None,
        }
        Some(())
    }
}
