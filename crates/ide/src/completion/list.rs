//! Selects the candidates that fit the position of the cursor.

use std::collections::HashSet;
use std::ops::Range;

use mcpg_policies::value::ExpectedType;

use super::candidates::{Candidate, CompletionKind, list_keys, list_values};
use super::insertion::Insertion;
use crate::document::Document;
use crate::outline::Node;
use crate::resolve::resolve_parent;

/// The completions at an offset. They are not filtered by the text before the cursor, which editors do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CompletionList {
    /// The byte range that each completion replaces: the whole key or value at the cursor, which can be empty. It
    /// contains the cursor, and is on one line.
    pub range: Range<usize>,
    /// Not empty. The required fields are first.
    pub items: Vec<Completion>,
}

/// A key or a value that is valid at the cursor.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Completion {
    /// The key or the value, to display and to filter by.
    pub label: String,
    pub kind: CompletionKind,
    /// The replacement of [`CompletionList::range`]: the label, with the quotes, colon, dash or brackets that it needs.
    pub insert_text: String,
    /// A short annotation in plain text, such as the type of a field or the default action of a rule.
    pub detail: Option<String>,
    /// In Markdown.
    pub documentation: Option<String>,
}

impl Document<'_> {
    /// Returns the completions at the byte `offset`, or `None` if there are none.
    pub fn complete(&self, offset: usize) -> Option<CompletionList> {
        let outline = self.parse_at(offset);
        let (node, scalar) = outline.find_cursor()?;
        let mut field = resolve_parent(self, node)?;
        let mut insertion = Insertion::new(self.text, offset, node, scalar, outline.is_json())?;
        let mut siblings: Vec<_> = node.siblings().collect();
        if field.field_type.base_type() == ExpectedType::List {
            // The completion starts a new item.
            siblings.retain(|sibling| !sibling.is_item());
            (field, insertion) = (field.get_item(), insertion.with_item_syntax(node.is_inline_value())?);
        }

        let keys = if node.is_inline_value() { Vec::new() } else { list_keys(self, &field) };
        let can_be_value = !scalar.has_colon && (node.is_inline_value() || siblings.is_empty());
        let values = if can_be_value { list_values(self, &field) } else { Vec::new() };
        let mut used_labels: HashSet<_> = siblings.into_iter().filter_map(Node::as_key).map(String::from).collect();
        let items: Vec<_> = (keys.into_iter().map(|key| (key, CompletionKind::Field)))
            .chain(values.into_iter().map(|value| (value, CompletionKind::Value)))
            .filter(|(candidate, _)| insertion.accepts(candidate))
            .map(|(candidate, kind)| Completion::new(candidate, kind, &insertion))
            .filter(|completion| used_labels.insert(completion.label.clone()))
            .collect();
        (!items.is_empty()).then_some(CompletionList { range: insertion.range, items })
    }
}

impl Completion {
    fn new(candidate: Candidate, kind: CompletionKind, insertion: &Insertion) -> Self {
        let insert_text = insertion.format(&candidate, kind);
        let Candidate { value, detail, documentation, .. } = candidate;
        let label = value.as_str().map_or_else(|| value.to_json(), String::from);
        Completion { label, kind, insert_text, detail, documentation }
    }
}
