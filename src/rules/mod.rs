//! The rules: one directory for each module, with one file for each topic.

mod allowed_values;
pub mod certificates;
pub mod cluster_config;
pub mod custom_rules;
pub mod default_metadata;
mod field_checks;
mod fixes;
mod fixtures;
pub mod flux_sources;
pub mod gateway_spec;
pub mod mcpg_all;
mod namespace_owner;
pub mod plugin_set;
pub mod plugin_trust;
pub mod quota_caps;
pub mod revocation_format;
pub mod route_acceptance;
pub mod tenant_allowlist;
pub mod tenant_boundary;
pub mod tenant_isolation;
mod trusted_registries;

pub use allowed_values::{ALLOWED_VALUES, AllowedValues};
