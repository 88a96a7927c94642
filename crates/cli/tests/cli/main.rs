//! End-to-end tests of the `mcpg-policy` binary.

mod action;
mod check;
mod cluster;
mod compatibility;
mod context_guards;
mod doctor;
mod example_fleet;
mod explain;
mod export;
mod flux_clusters;
mod flux_rendering;
mod flux_support;
mod flux_values;
mod formats;
mod kustomize;
mod parsing;
mod policy_test;
mod project;
mod request;
mod revoke;
mod schemas;
mod snapshots;
mod support;
mod unknown_fields;
mod unknown_values;
mod uses;
