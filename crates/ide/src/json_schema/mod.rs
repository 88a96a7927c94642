//! JSON Schemas (draft 7) of the documents, for other editors and validators. They are generated from the same
//! definitions that validate the documents.

mod annotation;
mod builders;
mod files;
mod manifests;
mod settings;

pub use builders::{
    DRAFT_7_URI, build_array_schema, build_map_schema, build_non_blank_string_schema, build_object_schema,
    with_description,
};
pub use files::generate_files;
pub use settings::build_keys_schema;
