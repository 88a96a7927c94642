//! Locations in the repository.

use std::path::{Path, PathBuf};

pub(crate) fn repository_root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is a subdirectory of the repository")
}

/// Returns the directory of the crate and the generated files of `module_name`, relative to the repository root.
pub(crate) fn module_directory(module_name: &str) -> PathBuf {
    Path::new("policies").join(module_name)
}
