//! The path and contents of a generated file.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;

use crate::paths::repository_root;

/// The comment that marks generated content.
pub(super) const NOTICE: &str = "Generated from the declarations in src/ by `make generate`. Do not edit.";

pub(super) struct GeneratedFile {
    /// Relative to the repository root.
    pub(super) path: PathBuf,
    pub(super) contents: String,
}

impl GeneratedFile {
    pub(super) fn new(path: impl Into<PathBuf>, contents: String) -> Self {
        GeneratedFile { path: path.into(), contents }
    }

    /// Returns a file that consists of [`NOTICE`] and `markdown`.
    pub(super) fn from_markdown(path: impl Into<PathBuf>, markdown: &str) -> Self {
        GeneratedFile::new(path, format!("<!-- {NOTICE} -->\n{markdown}"))
    }

    /// Returns a file that consists of [`NOTICE`] and `yaml`.
    pub(super) fn from_yaml(path: impl Into<PathBuf>, yaml: &str) -> Self {
        GeneratedFile::new(path, format!("# {NOTICE}\n{yaml}"))
    }

    /// Returns whether the file on disk is missing or has other contents.
    pub(super) fn is_stale(&self) -> bool {
        !fs::read_to_string(repository_root().join(&self.path)).is_ok_and(|contents| contents == self.contents)
    }

    pub(super) fn write(&self) -> Result<()> {
        let path = repository_root().join(&self.path);
        path.parent().map(fs::create_dir_all).transpose()?;
        Ok(fs::write(path, &self.contents)?)
    }
}
