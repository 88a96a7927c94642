//! Lists the keys and the values that can be written at an offset.

mod candidates;
mod insertion;
mod list;

pub use candidates::CompletionKind;
pub use list::{Completion, CompletionList};
