//! Texts that replace files on disk, such as the unsaved documents of an editor.

use std::collections::BTreeMap;
use std::io;
use std::path::{self, Path, PathBuf};
use std::sync::Arc;

use crate::file_system::{DirectoryEntries, Disk, FileKind, FileSystem};
use crate::read::ensure_within_size_limit;
use crate::read_log::ReadLog;

/// The disk, with the texts of some files replaced. Such a file and its directories need not exist.
#[derive(Clone, Debug, Default)]
pub struct Overlay {
    /// The keys are the results of [`resolve_path`].
    texts: BTreeMap<PathBuf, Arc<str>>,
    read_log: Option<Arc<ReadLog>>,
}

impl Overlay {
    /// Creates an overlay without any text, which records in `read_log` the paths that it reads from disk.
    pub fn with_read_log(read_log: Arc<ReadLog>) -> Self {
        Self { texts: BTreeMap::new(), read_log: Some(read_log) }
    }

    /// Replaces the text of the file at `path`, and of every symbolic link to it.
    pub fn insert(&mut self, path: &Path, text: impl Into<Arc<str>>) {
        self.texts.insert(resolve_path(path), text.into());
    }

    fn record_read(&self, path: &Path) {
        self.read_log.iter().for_each(|read_log| read_log.record_read(path));
    }

    fn find_text(&self, path: &Path) -> Option<&Arc<str>> {
        // Resolving a path takes a system call for each of its components.
        let may_match = |file: &PathBuf| file.file_name() == path.file_name();
        let is_candidate = !self.texts.is_empty() && (self.texts.keys().any(may_match) || path.is_symlink());
        is_candidate.then(|| self.texts.get(&resolve_path(path)))?
    }

    /// Returns the kind of `path` if it is a replaced file or one of the directories of such a file.
    fn find_kind(&self, path: &Path) -> Option<FileKind> {
        let path = resolve_path(path);
        let file = self.texts.keys().find(|file| file.starts_with(&path))?;
        Some(if *file == path { FileKind::File } else { FileKind::Directory })
    }
}

impl FileSystem for Overlay {
    fn resolve_links(&self, path: &Path) -> io::Result<PathBuf> {
        Disk.resolve_links(path).or_else(|error| self.find_kind(path).map(|_| resolve_path(path)).ok_or(error))
    }

    fn get_kind(&self, path: &Path) -> io::Result<FileKind> {
        Disk.get_kind(path).inspect_err(|_| self.record_read(path)).or_else(|error| self.find_kind(path).ok_or(error))
    }

    fn has_entry(&self, path: &Path) -> bool {
        Disk.has_entry(path) || self.find_kind(path).is_some()
    }

    fn list_directory(&self, path: &Path) -> io::Result<DirectoryEntries> {
        self.record_read(path);
        let mut entries = Disk.list_directory(path).or_else(|error| match self.find_kind(path) {
            Some(FileKind::Directory) => Ok(DirectoryEntries::new()),
            _ => Err(error),
        })?;
        let directory = resolve_path(path);
        for relative_path in self.texts.keys().filter_map(|file| file.strip_prefix(&directory).ok()) {
            let mut names = relative_path.iter();
            if let Some(name) = names.next() {
                let kind = if names.next().is_some() { FileKind::Directory } else { FileKind::File };
                entries.entry(name.into()).or_insert(kind);
            }
        }
        Ok(entries)
    }

    fn read_file(&self, path: &Path) -> io::Result<Vec<u8>> {
        let Some(text) = self.find_text(path) else {
            self.record_read(path);
            return Disk.read_file(path);
        };
        ensure_within_size_limit(text.len() as u64)?;
        Ok(text.as_bytes().into())
    }

    fn list_ignored_paths(&self, checkout_root: &Path) -> Vec<PathBuf> {
        Disk.list_ignored_paths(checkout_root)
    }
}

/// Returns the absolute form of `path`, in which the symbolic links of the part that exists are resolved.
pub fn resolve_path(path: &Path) -> PathBuf {
    let path = path::absolute(path).unwrap_or_else(|_| path.into());
    let resolve_below = |ancestor: &Path| {
        let mut resolved_path = Disk.resolve_links(ancestor).ok()?;
        resolved_path.extend(path.strip_prefix(ancestor).ok()?);
        Some(resolved_path)
    };
    path.ancestors().find_map(resolve_below).unwrap_or(path)
}
