//! Selects the text to underline for a field path.

use std::ops::Range;

use mcpg_policies::value::{PathSegment, Value};
use mcpg_yaml::SpannedValue;

/// The part of a field that a finding is about.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum HighlightTarget {
    Key,
    Value,
}

/// The text to underline.
pub(crate) struct Highlight<'d> {
    pub(crate) field: &'d SpannedValue<'d>,
    /// The key or the value of `field`.
    pub(crate) byte_range: Range<usize>,
}

impl<'d> Highlight<'d> {
    /// Highlights the field at `path` in `root`, or its nearest existing ancestor.
    ///
    /// Only a non-null scalar is highlighted as a value. For any other field, the key is highlighted.
    pub(crate) fn find(root: &'d SpannedValue<'d>, path: &[PathSegment], target: HighlightTarget) -> Self {
        let (Ok(mut field) | Err(mut field)) = root.find_path(path);
        let get_key_offset = |field: &&SpannedValue| field.key_span.as_ref().map(|key_span| key_span.start);
        loop {
            let has_value = field.as_scalar().is_some_and(|value| *value != Value::Null) && !field.span.is_empty();
            let byte_range = match &field.key_span {
                Some(key_span) if target == HighlightTarget::Key || !has_value => key_span.clone(),
                // A list item or a document has no key, so its first field represents it.
                None if let Some(first_field) = field.fields().min_by_key(get_key_offset) => {
                    field = first_field;
                    field.key_span.clone().unwrap_or_default()
                }
                None if let Some(first_item) = field.items().first() => {
                    field = first_item;
                    continue;
                }
                _ if field.as_scalar().is_some() => field.span.clone(),
                _ => field.span.start..field.span.start,
            };
            return Highlight { field, byte_range };
        }
    }

    pub(crate) fn is_key(&self) -> bool {
        self.field.key_span.as_ref() == Some(&self.byte_range)
    }
}
