//! The files of this repository, and temporary directories.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::TempDir;

/// Returns the absolute form of `path`, which is relative to the repository root.
pub fn repository_path(path: impl AsRef<Path>) -> PathBuf {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2);
    root.expect("this crate is two directories below the repository root").join(path)
}

/// Returns the `*.yaml` files in `directory`, which is relative to the repository root, sorted by name.
pub fn list_yaml_files(directory: &str) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(repository_path(directory)).with_context(|| format!("cannot list {directory}"))?;
    let mut files = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    files.retain(|file| file.extension().is_some_and(|extension| extension == "yaml"));
    files.sort();
    Ok(files)
}

/// Concatenates the files that [`list_yaml_files`] returns for `directory` into one YAML stream.
pub fn read_yaml_directory(directory: &str) -> Result<String> {
    Ok(list_yaml_files(directory)?.iter().map(fs::read_to_string).collect::<Result<Vec<_>, _>>()?.join("\n---\n"))
}

/// Creates a temporary directory that only its owner can access, for private keys and tokens.
pub(crate) fn create_private_directory() -> Result<TempDir> {
    Ok(tempfile::Builder::new().prefix("mcpg-testbed-").permissions(Permissions::from_mode(0o700)).tempdir()?)
}
