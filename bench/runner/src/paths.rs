//! The files that the benchmark reads and writes.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use mcpg_testbed::repository_path;

/// Creates the directory for built baselines and generated inputs, and returns its canonical path.
pub(crate) fn create_output_directory() -> Result<PathBuf> {
    let directory = repository_path("target/bench");
    fs::create_dir_all(&directory)?;
    Ok(fs::canonicalize(directory)?)
}

/// Returns the path to which `make build` writes `module`.
pub(crate) fn module_path(module: &str) -> PathBuf {
    repository_path(format!("dist/{module}.wasm"))
}
