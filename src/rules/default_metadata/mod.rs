//! The `default-metadata` module: adds default labels and annotations.

mod defaults;
mod settings;

use crate::engine::{Module, ModuleMetadata};

pub static MODULE: Module = Module {
    checks: &[defaults::CHECKS],
    mutating: true,
    reads_labels: true,
    settings: &[&settings::LABELS, &settings::ANNOTATIONS],
    validate_settings: settings::validate_settings,
    ..Module::new("default-metadata")
};

pub static METADATA: ModuleMetadata = ModuleMetadata {
    module: &MODULE,
    title: "Default metadata",
    summary: "Adds default labels and annotations to objects of any kind. An object's own values take precedence.",
    notes: "It runs on CREATE, and on an UPDATE that changes labels, annotations or anything outside `metadata` and \
            `status`. With no settings it does nothing.",
    rules: &[defaults::METADATA, &[defaults::SCOPE_METADATA], settings::METADATA],
    fixtures: include_str!("fixtures.yaml"),
};
