//! The structure of a YAML document that is being edited.
//!
//! [`mcpg_yaml`] rejects an incomplete document, which is what an editor has while its user types. This parser accepts
//! any text. It nests keys by their indentation, so an error affects only the lines that are indented below it.

mod lexer;
mod parser;
mod scope;
mod tree;

pub(crate) use lexer::Scalar;
pub(crate) use parser::parse_outline;
pub(crate) use scope::find_document_range;
pub(crate) use tree::{Node, Outline};
