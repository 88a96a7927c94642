//! Edits the fields of a document in its source text, and preserves every other character.

mod document;
mod field_edit;
mod lines;
mod notation;
mod planner;
#[cfg(test)]
mod tests;
mod text_edit;

pub use document::EditableDocument;
pub use field_edit::{EditOperation, FieldEdit};
pub use text_edit::{TextEdit, apply_edits};
