//! The `route-acceptance` module: the routes that a gateway accepts, and the tools, plugins and tenants they may name.

mod acceptance;
mod activation;
mod chains;
mod exposure;
mod fields;
mod gateway_view;
mod servers;
mod tenancy;
mod tool_conflicts;
mod tool_owners;
mod tools;

use super::fixtures::MCPG_FIXTURES;
use crate::engine::{Module, ModuleMetadata, Rule, collect_rules};

pub use exposure::{ALLOW_EXPOSURE, is_exposure_acknowledged};

pub const TOOLS_EXPOSED: Rule = exposure::TOOLS_EXPOSED;
pub const ROUTES_CONFLICT: Rule = activation::ROUTES_CONFLICT;
/// The rules of a route that [`ROUTES_CONFLICT`] reports on the gateway that activates it.
pub const ACTIVATION_RULES: [Rule; 3] = [tool_conflicts::TOOL_CLAIMED, tool_owners::TOOL_OWNER, tools::OVERRIDES_RULE];

collect_rules!(chains, tool_conflicts, tool_owners, fields, acceptance, activation, exposure, servers, tenancy, tools);

pub static MODULE: Module = Module {
    checks: CHECKS,
    settings: &[&tool_conflicts::SHARED_TOOLS, &tool_owners::TOOL_OWNERS],
    ..Module::new("route-acceptance")
};

pub static METADATA: ModuleMetadata = ModuleMetadata {
    module: &MODULE,
    title: "Route acceptance",
    summary: "Admits a route only if its gateway accepts it, it names its own tenant, and it lists only tools that it \
              may route. Denies a change that would open a tenant's tool to every caller.",
    notes: "A route is *foreign* when it is outside its gateway's namespace. If the gateway does not accept that \
            namespace, the rules about tools and chains are skipped, so that findings do not disclose the gateway's \
            configuration. The module also checks the servers that federate into a gateway, the namespaces that a \
            gateway starts or stops accepting, and the DELETE of a route. A DELETE that cannot be checked is admitted \
            with a warning.",
    rules: RULES,
    fixtures: MCPG_FIXTURES,
};
