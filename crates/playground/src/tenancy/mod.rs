//! The data of the Tenancy tab: a summary of each tenant, and the subgraph that the diagram shows.

mod graph;
mod hierarchy;
mod node_id;
mod quotas;
mod selection;
mod tenant_summary;

pub(crate) use graph::TenancyGraph;
pub(crate) use hierarchy::GraphInput;
