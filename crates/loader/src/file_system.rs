//! The interface through which manifests are read, so that the work tree and its base are loaded by the same code.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fmt::Debug;
use std::path::{Path, PathBuf};
use std::{fs, io};

use mcpg_check::SourceFile;

use crate::error::FileError;
use crate::git::list_ignored_paths;
use crate::path::{display_path, is_stdin};
use crate::read::{STDIN_NAME, decode_source, read_file};

/// The type of a directory entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FileKind {
    File,
    Directory,
    Symlink,
    /// A pipe, a socket or a device.
    Special,
}

/// The entries of a directory, by name. Symbolic links are not followed.
pub(crate) type DirectoryEntries = BTreeMap<OsString, FileKind>;

/// A read-only file system. A relative path starts at the working directory.
pub(crate) trait FileSystem: Debug + Send + Sync {
    /// Returns the absolute form of `path`, with every symbolic link resolved.
    fn resolve_links(&self, path: &Path) -> io::Result<PathBuf>;

    /// Returns the kind of `path`, or of its target if it is a symbolic link.
    fn get_kind(&self, path: &Path) -> io::Result<FileKind>;

    /// Returns whether `path` exists, even as a dangling symbolic link.
    fn has_entry(&self, path: &Path) -> bool;

    fn list_directory(&self, path: &Path) -> io::Result<DirectoryEntries>;

    /// Fails if the file is larger than 256 MiB.
    fn read_file(&self, path: &Path) -> io::Result<Vec<u8>>;

    /// Returns the files and directories that Git ignores in the checkout at `checkout_root`, relative to that.
    fn list_ignored_paths(&self, checkout_root: &Path) -> Vec<PathBuf>;

    fn exists(&self, path: &Path) -> bool {
        self.get_kind(path).is_ok()
    }

    fn is_directory(&self, path: &Path) -> bool {
        self.get_kind(path).is_ok_and(|kind| kind == FileKind::Directory)
    }

    /// Returns the absolute form of `path`, with the symbolic links to directories resolved.
    ///
    /// A symbolic link to a file is not resolved: kustomize identifies a file by the name of the link, and the link
    /// that a shell creates for `<(…)` has no target path.
    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        match (self.get_kind(path)?, path.parent(), path.file_name()) {
            (FileKind::File | FileKind::Special, Some(directory), Some(file_name)) => {
                Ok(self.resolve_links(&Path::new(".").join(directory))?.join(file_name))
            }
            _ => self.resolve_links(path),
        }
    }

    /// Applies [`canonicalize`](Self::canonicalize) to each of `paths`, and omits those that do not exist.
    fn canonicalize_existing(&self, paths: &[PathBuf]) -> Vec<PathBuf> {
        paths.iter().filter_map(|path| self.canonicalize(path).ok()).collect()
    }

    /// Returns the canonical form of `path`, or else of its nearest ancestor that exists.
    fn canonicalize_nearest(&self, path: &Path) -> Option<PathBuf> {
        path.ancestors().find_map(|path| self.canonicalize(&Path::new(".").join(path)).ok())
    }

    fn read_source(&self, path: &Path) -> Result<SourceFile, FileError> {
        decode_source(display_path(path), self.read_file(path))
    }
}

/// The file system of the operating system.
#[derive(Debug)]
pub(crate) struct Disk;

impl FileSystem for Disk {
    fn resolve_links(&self, path: &Path) -> io::Result<PathBuf> {
        path.canonicalize()
    }

    fn get_kind(&self, path: &Path) -> io::Result<FileKind> {
        Ok(path.metadata()?.file_type().into())
    }

    fn has_entry(&self, path: &Path) -> bool {
        path.symlink_metadata().is_ok()
    }

    fn list_directory(&self, path: &Path) -> io::Result<DirectoryEntries> {
        let convert_entry = |entry: fs::DirEntry| Ok((entry.file_name(), entry.file_type()?.into()));
        fs::read_dir(path)?.map(|entry| convert_entry(entry?)).collect()
    }

    fn read_file(&self, path: &Path) -> io::Result<Vec<u8>> {
        read_file(path)
    }

    fn list_ignored_paths(&self, checkout_root: &Path) -> Vec<PathBuf> {
        list_ignored_paths(checkout_root)
    }
}

impl From<fs::FileType> for FileKind {
    fn from(file_type: fs::FileType) -> Self {
        match file_type {
            _ if file_type.is_file() => Self::File,
            _ if file_type.is_dir() => Self::Directory,
            _ if file_type.is_symlink() => Self::Symlink,
            _ => Self::Special,
        }
    }
}

/// Returns whether `source` was read from `path`, which can be `-` for standard input.
pub fn is_source_at(source: &SourceFile, path: &Path) -> bool {
    if is_stdin(path) {
        return source.name == STDIN_NAME;
    }
    let canonical_paths = [Path::new(&source.name), path].map(|path| Disk.canonicalize(path));
    matches!(canonical_paths, [Ok(source_path), Ok(path)] if source_path == path)
}
