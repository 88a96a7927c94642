//! Parses and writes YAML as Kubernetes does: YAML 1.1 scalars, aliases and merge keys, restricted to values that JSON
//! can represent.
//!
//! [`parse_documents`] returns values, and [`to_string`] writes one. To point at a field in its source,
//! [`SpannedValue`] gives its byte range, and [`SourceText`] converts an offset to a line and a column.
//! [`EditableDocument`] changes a field in the source.
//!
//! ```
//! use mcpg_yaml::{Position, SourceText, SpannedValue};
//!
//! let source = SourceText::new("kind: MCPGGateway\nspec: {enabled: on}\n");
//! let text = source.as_str();
//!
//! let documents = mcpg_yaml::parse_documents(text)?;
//! assert_eq!(mcpg_yaml::to_string(&documents[0]), "kind: MCPGGateway\nspec:\n  enabled: true\n");
//!
//! let spanned_documents = SpannedValue::parse_documents(text, 0..text.len());
//! let spec = spanned_documents[0].get("spec").unwrap();
//! assert_eq!(source.get_position(spec.span.start), Position { line: 2, column: 7 });
//! # Ok::<(), mcpg_yaml::YamlError>(())
//! ```
#![forbid(unsafe_code)]

mod builder;
mod diagnose;
mod documents;
mod edit;
mod error;
mod limits;
mod line_index;
mod load;
mod scalar;
mod source_text;
mod spanned;
mod tokens;
mod write;

pub use documents::{load_documents, parse_documents, split_documents};
pub use edit::{EditOperation, EditableDocument, FieldEdit, TextEdit, apply_edits};
pub use error::{ParseError, ParseErrorKind, YamlError};
pub use limits::{MAX_ALIAS_BYTES, MAX_ALIAS_GROWTH, MAX_NESTING};
pub use line_index::Position;
pub use load::LoadedDocuments;
pub use source_text::SourceText;
pub use spanned::SpannedValue;
pub use write::{Layout, to_string, to_string_with_layout};
