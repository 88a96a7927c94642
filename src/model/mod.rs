//! One file for each kind: its [`ApiResource`], accessors for the fields that several rules read, its indexes, and its
//! references to other objects.
//!
//! An index is named `<PROJECTION>_BY_<KEY>`, or `BY_<KEY>` if it has no projection.

pub mod certificate;
pub mod dependency_graph;
pub mod flux_source;
pub mod gateway;
pub mod gateway_config;
pub mod governance;
pub mod helm_release;
pub mod issuer;
pub mod kustodian_cluster;
pub mod kustomization;
pub mod label_selector;
pub mod listed_size;
mod mcpg;
pub mod mcpg_cluster;
pub mod mirror;
pub mod namespace;
pub mod object_copy;
pub mod plugin;
pub mod plugin_set;
pub mod public_name;
pub mod reference;
pub mod revocation_list;
pub mod route;
pub mod secret_mount;
pub mod server;
pub mod tenant;
pub mod tool_catalog;

use crate::store::ApiResource;

/// The resources of MCPG's API group.
pub const MCPG_RESOURCES: [&ApiResource; 9] = [
    &gateway::RESOURCE,
    &mcpg_cluster::RESOURCE,
    &mirror::RESOURCE,
    &plugin::RESOURCE,
    &plugin_set::RESOURCE,
    &revocation_list::RESOURCE,
    &route::RESOURCE,
    &server::RESOURCE,
    &tenant::RESOURCE,
];
