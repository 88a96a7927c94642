//! The graph of objects and the references between them, and the audience of each tool.
//!
//! Each kind defines its references in [`model`](crate::model), with the accessors that its rules use. This module
//! resolves them over a set of objects, for the questions that no single admission request asks.

mod access_builder;
mod artifact;
mod audience;
mod callers;
mod cluster_access;
mod edge;
mod gateway_access;
mod image;
mod plugin_uses;
mod resource_graph;

pub use artifact::Artifact;
pub use audience::{Audience, GatewayTools};
pub use callers::Callers;
pub use cluster_access::{ClusterAccess, UnreadableObject};
pub use edge::Edge;
pub use gateway_access::{CallersChange, GatewayAccess, ToolAccess, ToolPattern};
pub use plugin_uses::{PLUGIN_USER_RESOURCES, PluginUse, UseStatus, Via};
pub use resource_graph::{GraphNode, ResourceGraph};

pub use crate::model::reference::{ObjectKey, Target};

#[cfg(test)]
mod plugin_use_tests;
#[cfg(test)]
mod tests;
