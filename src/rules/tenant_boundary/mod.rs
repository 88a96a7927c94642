//! The `tenant-boundary` module: the spec of an MCPGTenant, and overlaps between tenants.

mod identity;
mod limits;
mod namespaces;

use super::fixtures::MCPG_FIXTURES;
use crate::engine::{Module, ModuleMetadata, collect_rules};

collect_rules!(limits, identity, namespaces);

pub static MODULE: Module = Module { checks: CHECKS, ..Module::new("tenant-boundary") };

pub static METADATA: ModuleMetadata = ModuleMetadata {
    module: &MODULE,
    title: "Tenant boundary",
    summary: "Requires tenants to be well formed, and each namespace to belong to at most one tenant.",
    notes: "A tenant may list namespaces that do not exist yet.",
    rules: RULES,
    fixtures: MCPG_FIXTURES,
};
