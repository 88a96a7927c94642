//! Detects that a file or a directory has changed since a load read it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

/// The paths that were read through an [`Overlay`](crate::Overlay), each with its state on disk before the first read.
#[derive(Debug, Default)]
pub struct ReadLog(Mutex<HashMap<PathBuf, Option<FileStamp>>>);

#[derive(Clone, Copy, Debug, PartialEq)]
struct FileStamp {
    size: u64,
    modified: Option<SystemTime>,
}

impl ReadLog {
    pub fn contains(&self, path: &Path) -> bool {
        self.lock().contains_key(path)
    }

    /// Returns whether a path was created or deleted, or has another size or modification time.
    pub fn is_outdated(&self) -> bool {
        self.lock().iter().any(|(path, stamp)| read_stamp(path) != *stamp)
    }

    pub(crate) fn record_read(&self, path: &Path) {
        let stamp = read_stamp(path);
        self.lock().entry(path.into()).or_insert(stamp);
    }

    fn lock(&self) -> MutexGuard<'_, HashMap<PathBuf, Option<FileStamp>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Returns `None` if `path` does not exist.
fn read_stamp(path: &Path) -> Option<FileStamp> {
    path.metadata().ok().map(|metadata| FileStamp { size: metadata.len(), modified: metadata.modified().ok() })
}
