//! The files that a build can read: a repository, less what a Flux source ignores, or a copy of parts of it.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use crate::file_system::FileKind;
use crate::repository::{IgnorePatterns, Repository};

/// The YAML files that Flux leaves out of an artifact, unless the source or the repository has patterns of its own.
const DEFAULT_IGNORE_PATTERNS: [&str; 12] = [
    ".github/",
    ".circleci/",
    ".travis.yml",
    ".gitlab-ci.yml",
    "appveyor.yml",
    ".drone.yml",
    "cloudbuild.yaml",
    "codeship-services.yml",
    "codeship-steps.yml",
    ".goreleaser.yml",
    ".sops.yaml",
    ".flux.yaml",
];

/// A read-only file tree. Its paths are relative and normalized, and the empty path is its root.
#[derive(Debug)]
pub(crate) enum Artifact {
    /// Every file of a repository.
    Checkout(Arc<Repository>),
    /// The files that a Flux source fetches from a repository.
    Source {
        repository: Arc<Repository>,
        /// The directory that the source is built from. Paths in the source's consumers are relative to it.
        base_directory: PathBuf,
        /// The source's `ignore` field.
        ignore: IgnorePatterns,
    },
    /// Files that an ArtifactGenerator copied, each with the canonical path of its original.
    Generated(BTreeMap<PathBuf, PathBuf>),
}

/// A file or a directory of an [`Artifact`].
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Entry {
    /// Contains the canonical path of the file on disk.
    File(PathBuf),
    /// Contains the path in the artifact, with symbolic links resolved.
    Directory(PathBuf),
}

/// Why a path cannot be read from a repository.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum PathError {
    #[error("which does not exist")]
    Missing,
    #[error("which has no files")]
    Empty,
    #[error("which Git or the Flux source ignores")]
    Ignored,
    #[error("a path outside its repository")]
    OutsideRepository,
}

impl Artifact {
    /// Returns the directory that the `path` of a Flux Kustomization is relative to.
    pub(crate) fn base_directory(&self) -> &Path {
        match self {
            Self::Source { base_directory, .. } => base_directory,
            Self::Checkout(_) | Self::Generated(_) => Path::new(""),
        }
    }

    pub(crate) fn get_entry(&self, path: &Path) -> Result<Entry, PathError> {
        let repository = match self {
            Self::Checkout(repository) | Self::Source { repository, .. } => repository,
            Self::Generated(files) => {
                return match iterate_files(files, path).next() {
                    Some((file, disk_path)) if file == path => Ok(Entry::File(disk_path.clone())),
                    Some(_) => Ok(Entry::Directory(path.into())),
                    None => Err(PathError::Missing),
                };
            }
        };
        let (file_system, disk_path) = (&repository.file_system, repository.root.join(path));
        let link_target = file_system.resolve_links(&disk_path).map_err(|_| PathError::Missing)?;
        let target_path = link_target.strip_prefix(&repository.root).map_err(|_| PathError::OutsideRepository)?;
        let is_directory = file_system.is_directory(&link_target);
        if self.is_ignored(path, is_directory) && !(is_directory && self.has_files(path)) {
            return Err(PathError::Ignored);
        }
        Ok(match is_directory {
            true => Entry::Directory(target_path.into()),
            false if link_target == disk_path => Entry::File(disk_path),
            false => Entry::File(file_system.canonicalize(&disk_path).map_err(|_| PathError::Missing)?),
        })
    }

    /// Returns the canonical path on disk of the file at `path`, or `None` if the artifact has no such file.
    pub(crate) fn find_file(&self, path: &Path) -> Option<PathBuf> {
        if let Ok(Entry::File(disk_path)) = self.get_entry(path) { Some(disk_path) } else { None }
    }

    /// Returns the path of each child of `directory` that is not ignored, and whether it is a directory, in order.
    ///
    /// A symbolic link counts as a file. A directory can be empty, because all its files are ignored.
    pub(crate) fn list_directory(&self, directory: &Path) -> BTreeSet<(PathBuf, bool)> {
        match self {
            Self::Generated(files) => iterate_files(files, directory)
                .filter_map(|(file, _)| {
                    let child = directory.join(file.strip_prefix(directory).ok()?.components().next()?);
                    let is_directory = child != *file;
                    Some((child, is_directory))
                })
                .collect(),
            Self::Checkout(repository) | Self::Source { repository, .. } => {
                let entries = repository.file_system.list_directory(&repository.root.join(directory));
                (entries.into_iter().flatten())
                    .map(|(name, kind)| (directory.join(name), kind == FileKind::Directory))
                    .filter(|(path, is_directory)| match is_directory {
                        true => !repository.is_ignored_by_git(path),
                        false => !self.is_ignored(path, false),
                    })
                    .collect()
            }
        }
    }

    /// Returns the path of each file below `directory`, in order.
    pub(crate) fn list_files(&self, directory: &Path) -> Vec<PathBuf> {
        let children = self.list_directory(directory).into_iter();
        children
            .flat_map(|(path, is_directory)| if is_directory { self.list_files(&path) } else { vec![path] })
            .collect()
    }

    /// Returns whether a Flux source leaves `path` out of its artifact.
    pub(crate) fn is_ignored(&self, path: &Path, is_directory: bool) -> bool {
        static DEFAULT_PATTERNS: LazyLock<IgnorePatterns> =
            LazyLock::new(|| IgnorePatterns::parse(DEFAULT_IGNORE_PATTERNS));

        let Self::Source { repository, base_directory, ignore } = self else { return false };
        let match_below = |patterns: &IgnorePatterns, directory: &Path| {
            let relative_path = path.strip_prefix(directory).ok().filter(|path| !path.as_os_str().is_empty())?;
            patterns.match_path(relative_path, is_directory)
        };
        if repository.is_ignored_by_git(path) {
            return true;
        }
        let mut has_patterns = !ignore.is_empty();
        let decision = match_below(ignore, base_directory).or_else(|| {
            path.ancestors().skip(1).find_map(|directory| {
                let patterns = repository.get_source_ignore(directory);
                has_patterns |= !patterns.is_empty();
                match_below(&patterns, directory)
            })
        });
        decision.unwrap_or_else(|| !has_patterns && match_below(&DEFAULT_PATTERNS, base_directory) == Some(true))
    }

    pub(crate) fn has_files(&self, directory: &Path) -> bool {
        self.list_directory(directory).iter().any(|(path, is_directory)| !is_directory || self.has_files(path))
    }
}

/// Returns the entries of `files` at or below `path`.
fn iterate_files<'f>(
    files: &'f BTreeMap<PathBuf, PathBuf>,
    path: &Path,
) -> impl Iterator<Item = (&'f PathBuf, &'f PathBuf)> {
    files
        .range::<Path, _>((Bound::Included(path), Bound::Unbounded))
        .take_while(move |(file, _)| file.starts_with(path))
}
