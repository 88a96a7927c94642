//! Runs the CLI on files that describe a case.

use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use anyhow::{Context, Result};
use mcpg_check::{ManifestSet, SourceFile};
use mcpg_fixtures::AdmissionCase;
use mcpg_schema::CrdRegistry;
use mcpg_testbed::{repository_path, run_command};
use serde_json::{Value, json};

pub(crate) static CLI_PATH: LazyLock<PathBuf> = LazyLock::new(|| build_cli().expect("the CLI builds"));

/// Builds the CLI from the current source, and returns the path of its executable.
///
/// Cargo builds a binary automatically only for the tests of the same package.
fn build_cli() -> Result<PathBuf> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--locked", "--package=mcpg-policy", "--message-format=json-render-diagnostics"]);
    // `cargo test` sets these for this package. Some build scripts watch them, and would cause a rebuild.
    for (name, _) in std::env::vars_os() {
        if ["CARGO_PKG_", "CARGO_MANIFEST_"].iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
            cargo.env_remove(name);
        }
    }
    let stdout = run_command(cargo.current_dir(repository_path("")), "")?.expect_success()?;
    let messages = stdout.lines().map(serde_json::from_str).collect::<Result<Vec<Value>, _>>()?;
    let executable = messages.iter().find_map(|message| message["executable"].as_str());
    Ok(executable.context("cargo reported no executable for mcpg-policy")?.into())
}

/// Returns `case` as the API server passes it to a webhook, or `None` if one of its objects violates its schema.
pub(crate) fn apply_crd_defaults(case: &AdmissionCase) -> Option<AdmissionCase> {
    let schemas = CrdRegistry::built_in();
    let apply_defaults = |object: &Value| {
        let sources = [SourceFile::new("", object.to_string())];
        let manifests = ManifestSet::parse(&sources, &schemas, None);
        manifests.objects().first().filter(|object| object.is_schema_valid()).map(|object| json!(object.value))
    };
    Some(AdmissionCase {
        object: apply_defaults(&case.object)?,
        old_object: match &case.old_object {
            Some(old_object) => Some(apply_defaults(old_object)?),
            None => None,
        },
        other_objects: case.other_objects.iter().map(apply_defaults).collect::<Option<_>>()?,
        settings: case.settings.clone(),
    })
}
