//! The `revocation-format` module: validates revocation lists, and normalizes their hashes.

mod entries;
mod list;
mod removals;

use super::fixtures::MCPG_FIXTURES;
use crate::engine::{Module, ModuleMetadata, Rule, collect_rules};

pub const HASH_REMOVED: Rule = removals::HASH_REMOVED;

// `list` runs first, so that findings about entries cannot exhaust the finding limit before its findings are added.
collect_rules!(list, entries, removals);

pub static MODULE: Module = Module { checks: CHECKS, mutating: true, ..Module::new("revocation-format") };

pub static METADATA: ModuleMetadata = ModuleMetadata {
    module: &MODULE,
    title: "Revocation list format",
    summary: "Checks revocation lists, and rewrites their hashes to lowercase without surrounding whitespace.",
    notes: "It makes no lookup, so a lookup failure cannot block a revocation.",
    rules: RULES,
    fixtures: MCPG_FIXTURES,
};
