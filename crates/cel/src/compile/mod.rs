//! Compiles the text of an expression to a program with bounded cost and depth.

mod ast;
mod compiler;
mod error;
pub mod limits;
mod lower;
mod macros;
mod source;

pub(crate) use compiler::{Compiler, MAX_ERROR_COUNT, parse_expression};
pub(crate) use error::Location;
pub use lower::function_names;
pub(crate) use macros::expand_macro;
pub(crate) use source::{is_identifier_byte, mask_strings_and_comments};
