//! Boundary and edge cases of the rules.
//!
//! The basic valid and invalid test of each rule is the example in its definition, which the artifact tests run.

#![cfg(test)]

mod certificates;
mod cluster_config;
mod default_metadata;
mod engine;
mod exceptions;
mod exposure_property;
mod flux_sources;
mod gateway_spec;
mod plugin_set;
mod plugin_trust;
mod quota_caps;
mod revocation_format;
mod route_acceptance;
mod settings;
mod stored_sizes;
mod support;
mod tenant_allowlist;
mod tenant_boundary;
mod tenant_isolation;
mod tool_exposure;
