//! The `tenant-allowlist` module: the plugins that a tenant may load.

mod inline_plugins;
mod set_entries;

use super::fixtures::MCPG_FIXTURES;
use super::trusted_registries::TRUSTED_REGISTRIES;
use crate::engine::{Module, ModuleMetadata, collect_rules};

collect_rules!(inline_plugins, set_entries);

pub static MODULE: Module =
    Module { checks: CHECKS, settings: &[&TRUSTED_REGISTRIES], ..Module::new("tenant-allowlist") };

pub static METADATA: ModuleMetadata = ModuleMetadata {
    module: &MODULE,
    title: "Tenant plugin allowlist",
    summary: "Restricts each tenant's plugin sets and gateways to the plugins that its MCPGTenant allows.",
    notes: "A matcher in `allowedPlugins` allows a plugin if its `name` is `*`, the `MCPGPlugin`'s name or the \
            plugin's id, or if the image starts with its `registryPrefix`. An empty list allows nothing. A namespace \
            that no tenant lists is not restricted. If several tenants list it, each of them must allow the plugin.",
    rules: RULES,
    fixtures: MCPG_FIXTURES,
};
