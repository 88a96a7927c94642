//! Finds the fields that custom rules read, and that the schemas of their kinds do not have.
//!
//! Each expression is interpreted with schemas in place of values. No module calls this, so none links it.

mod analyzer;
mod position;
mod reads;
mod schema;
mod shape;
mod traversal;

pub use reads::UnknownField;
pub use schema::{Field, FieldSchema, KindSchema, SchemaResolver, TypeSelector};
pub use traversal::find_unknown_fields;
