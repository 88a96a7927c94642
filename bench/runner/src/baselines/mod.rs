//! The implementations that the modules are compared with. Their sources are in `bench/`.

mod modules;
mod rego;

pub(crate) use modules::{BaselineModule, all_context_aware_resources, lookup_only_case, lookup_only_settings};
pub(crate) use rego::{RegoDocuments, RegoPolicy};
