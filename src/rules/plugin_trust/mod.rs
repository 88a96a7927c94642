//! The `plugin-trust` module: the sources of plugins and servers, and their verification.

mod descriptor;
mod images;
mod mirror_ref;
mod mirror_spec;
mod revocations;
mod signatures;

use super::fixtures::MCPG_FIXTURES;
use crate::engine::{Module, ModuleMetadata, collect_rules};

collect_rules!(descriptor, images, mirror_ref, mirror_spec, revocations, signatures);

pub static MODULE: Module =
    Module { checks: CHECKS, settings: &[&mirror_ref::AIR_GAPPED], ..Module::new("plugin-trust") };

pub static METADATA: ModuleMetadata = ModuleMetadata {
    module: &MODULE,
    title: "Plugin and server trust",
    summary: "Requires plugins and servers to be pinned or signed, to have valid names, to be available through their \
              mirror, and not to be revoked.",
    notes: "An image is *pinned* when it has an `@sha256:` digest. A plugin is *revoked* when its status marks it as \
            revoked, or when its `status.resolvedDigest` is in the list `cluster-default`.",
    rules: RULES,
    fixtures: MCPG_FIXTURES,
};
