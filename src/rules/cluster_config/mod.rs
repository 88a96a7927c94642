//! The `cluster-config` module: kustodian's Cluster files.

mod fields;
mod secrets;
mod source;
mod templates;

use crate::engine::{Module, ModuleMetadata, collect_rules};

collect_rules!(source, fields, secrets, templates);

pub static MODULE: Module = Module { checks: CHECKS, ..Module::new("cluster-config") };

pub static METADATA: ModuleMetadata = ModuleMetadata {
    module: &MODULE,
    title: "Cluster definitions",
    summary: "Checks kustodian's Cluster files for values that its schema rejects, and for fields that it silently \
              ignores.",
    notes: "A Cluster is a file for kustodian's CLI and has no CRD, so there is nothing to bind this module to. Run it \
            with `mcpg-policy check`, the playground or `kwctl run`. It accepts schema 2.0.0 and the later format, \
            whose `secrets` list is not checked. With a later release, ignore `cluster.domain.present`.",
    rules: RULES,
    fixtures: include_str!("fixtures.yaml"),
};
