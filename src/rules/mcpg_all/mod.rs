//! The `mcpg-all` module: the nine modules for MCPG's kinds, bundled into one.

use super::fixtures::MCPG_FIXTURES;
use crate::engine::{Module, ModuleMetadata};

pub static MODULE: Module = Module {
    includes: &[
        &super::tenant_allowlist::MODULE,
        &super::route_acceptance::MODULE,
        &super::quota_caps::MODULE,
        &super::revocation_format::MODULE,
        &super::tenant_boundary::MODULE,
        &super::plugin_trust::MODULE,
        &super::plugin_set::MODULE,
        &super::gateway_spec::MODULE,
        &super::tenant_isolation::MODULE,
    ],
    ..Module::new("mcpg-all")
};

pub static METADATA: ModuleMetadata = ModuleMetadata {
    module: &MODULE,
    title: "All MCPG policies",
    summary: "Runs every rule for MCPG's nine kinds in one webhook call.",
    notes: "It reports exactly the findings of the nine individual modules, but parses the request once and lists each \
            kind at most once. It never mutates: to normalize hashes, also run `revocation-format`.",
    rules: &[],
    fixtures: MCPG_FIXTURES,
};
