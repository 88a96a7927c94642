//! Runs a feature on a text in which `^` marks the cursor.

use mcpg_ide::{CompletionList, Document, DocumentKind};
use mcpg_schema::CrdRegistry;

/// The start of a gateway, up to the fields of `spec`.
pub(crate) const GATEWAY: &str = "apiVersion: mcpg.dev/v1alpha1\nkind: MCPGGateway\nspec:\n";

/// Returns the text without its marker, and the offset of the marker.
pub(crate) fn split_marker(marked_text: &str) -> (String, usize) {
    (marked_text.replacen('^', "", 1), marked_text.find('^').expect("the text has a cursor"))
}

pub(crate) fn complete(kind: DocumentKind, marked_text: &str) -> Option<CompletionList> {
    let (text, offset) = split_marker(marked_text);
    Document::new(&text, kind, &CrdRegistry::built_in()).complete(offset)
}

pub(crate) fn list_labels(kind: DocumentKind, marked_text: &str) -> Vec<String> {
    complete(kind, marked_text).into_iter().flat_map(|list| list.items).map(|item| item.label).collect()
}

/// Returns the text after the completion `label` is accepted.
#[track_caller]
pub(crate) fn apply_completion(kind: DocumentKind, marked_text: &str, label: &str) -> String {
    let list = complete(kind, marked_text).unwrap_or_else(|| panic!("no completion in {marked_text:?}"));
    let item = list.items.iter().find(|item| item.label == label);
    let item = item.unwrap_or_else(|| panic!("no completion {label:?} in {marked_text:?}"));
    let (mut text, _) = split_marker(marked_text);
    text.replace_range(list.range, &item.insert_text);
    text
}
