//! The `plugin-set` module: the entries and capability grants of a plugin set.

mod entries;
mod grants;

use super::fixtures::MCPG_FIXTURES;
use crate::engine::{Module, ModuleMetadata, collect_rules};

collect_rules!(entries, grants);

pub static MODULE: Module =
    Module { checks: CHECKS, settings: &[&grants::REQUIRED_CAPABILITIES], ..Module::new("plugin-set") };

pub static METADATA: ModuleMetadata = ModuleMetadata {
    module: &MODULE,
    title: "Plugin set entries and grants",
    summary: "Requires the entries of a plugin set to be unique and to match their plugins, and its grants to be \
              valid.",
    notes: "No rule checks whether a plugin or a set is Ready, because a status can be stale or never be written.",
    rules: RULES,
    fixtures: MCPG_FIXTURES,
};
