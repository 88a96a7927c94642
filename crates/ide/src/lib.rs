//! Editor features for manifests, settings, the project file and policy tests.
//!
//! This crate does no I/O and depends on no editor or protocol: the language server and the playground convert its byte
//! ranges and its Markdown to their own types. That Markdown has only paragraphs and code spans.
//!
//! A [`Document`] need not be valid YAML. A request parses only the YAML document that contains its offset.
//!
//! ```
//! use mcpg_ide::{Document, DocumentKind};
//! use mcpg_schema::CrdRegistry;
//!
//! let (text, crds) = ("kind: MCPGGateway\nspec:\n  replcas: 2\n", CrdRegistry::built_in());
//! let document = Document::new(text, DocumentKind::Manifests, &crds);
//!
//! let completions = document.complete(text.find("lcas").unwrap()).unwrap();
//! assert_eq!(&text[completions.range], "replcas");
//! assert!(completions.items.iter().any(|item| item.insert_text == "replicas"));
//!
//! let hover = document.hover(text.find("spec").unwrap()).unwrap();
//! assert!(hover.markdown.starts_with("`spec`: object, required"));
//! ```
#![forbid(unsafe_code)]

mod code_action;
mod completion;
mod definition;
mod descriptions;
mod document;
mod field;
mod field_type;
mod hover;
pub mod json_schema;
mod kinds;
mod markdown;
mod outline;
mod resolve;
mod rules;

pub use code_action::CodeAction;
pub use completion::{Completion, CompletionKind, CompletionList};
pub use definition::FieldAtCursor;
pub use document::{Document, DocumentKind};
pub use hover::Hover;
pub use rules::explain_rule;
