//! The fixtures that the modules for MCPG's kinds share.

/// A cluster with two tenants and no violations, in YAML. The examples of the MCPG rules are patches on its objects.
pub(super) const MCPG_FIXTURES: &str = include_str!("mcpg_fixtures.yaml");
