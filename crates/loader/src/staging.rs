//! The temporary directories in which kustomize and Helm run.

use std::io;
use std::path::Path;

use tempfile::TempDir;

use crate::interrupt::InterruptGuard;

/// A directory that is removed when it is dropped, even if the process receives SIGINT or SIGTERM before that.
pub(crate) struct StagingDirectory {
    directory: TempDir,
    /// It is declared last, so that it is dropped after `directory`.
    _guard: InterruptGuard,
}

impl StagingDirectory {
    pub(crate) fn create() -> io::Result<Self> {
        let guard = InterruptGuard::new()?;
        Ok(Self { directory: tempfile::tempdir()?, _guard: guard })
    }

    pub(crate) fn path(&self) -> &Path {
        self.directory.path()
    }
}
