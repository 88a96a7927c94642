//! Decides whether a base is a directory or a revision, and which directory of the work tree it stands for.

use std::ffi::OsStr;
use std::io;
use std::path::{Component, Path, PathBuf};

use super::commit_tree::CommitTree;
use super::error::BaseError;
use super::merge_base::{find_merge_base, resolve_commit};
use super::mount::{DirectoryTree, Mount};
use crate::error::{FileError, FileOperation};
use crate::file_system::{Disk, FileSystem};
use crate::git::{GitError, read_git_line};
use crate::path::{find_checkout_root, get_working_directory, is_stdin};

/// Returns the view of `base` for the checked `paths`, and the canonical path of `base` if it is a directory.
pub(super) fn mount_base(base: &OsStr, paths: &[PathBuf]) -> Result<(Mount, Option<PathBuf>), BaseError> {
    if paths.iter().any(|path| is_stdin(path)) {
        return Err(BaseError::StandardInput);
    }
    let locations: Vec<_> = paths.iter().map(|path| locate_path(path)).collect::<Result<_, _>>()?;
    let common_directory = find_common_directory(&locations);
    let checkout_root = find_checkout_root(common_directory).or_else(|| find_checkout_root(locations.first()?));
    let (base_path, revision) = (Path::new(base), base.to_string_lossy());

    // No revision starts with `.`, `..` or `/`.
    let is_explicit_directory =
        base_path.components().next().is_some_and(|first| !matches!(first, Component::Normal(_)));
    if is_explicit_directory || base_path.is_dir() {
        let to_error = |cause| FileError::new(FileOperation::Read, base_path, cause);
        let directory = Disk.resolve_links(base_path).map_err(to_error)?;
        if let Some(checkout_root) = checkout_root.filter(|_| !is_explicit_directory) {
            ensure_unambiguous(&revision, &directory, checkout_root)?;
        }
        let root = find_corresponding_directory(&directory, common_directory).map_err(to_error)?.into();
        return Ok((Mount { root, tree: Box::new(DirectoryTree(directory.clone())) }, Some(directory)));
    }

    let Some(checkout_root) = checkout_root else {
        return Err(BaseError::NoCheckout { base: revision.into(), path: paths.first().cloned().unwrap_or_default() });
    };
    let root = find_superproject(checkout_root)?;
    // Such a path would be the same in the base, and would inherit every violation.
    if let Some((path, _)) = paths.iter().zip(&locations).find(|(_, location)| !location.starts_with(root)) {
        return Err(BaseError::OutsideRoot { path: path.clone(), root: root.into() });
    }
    let tree = CommitTree::list(root, &find_merge_base(root, &revision)?)?;
    Ok((Mount { root: root.into(), tree: Box::new(tree) }, None))
}

/// Fails if the `name` of the canonical `directory` can be meant as a revision of the checkout at `root`.
///
/// If git cannot answer, no revision can be the base either.
fn ensure_unambiguous(name: &str, directory: &Path, root: &Path) -> Result<(), BaseError> {
    if matches!(resolve_commit(root, name), Ok(Some(_))) {
        return Err(BaseError::Ambiguous(name.into()));
    }
    // A repository can have a directory and a branch for each environment, and a clone in CI has only one branch.
    let pathspec = format!(":(literal){}", directory.display());
    match read_git_line(root, &["ls-files", "--error-unmatch", "--", &pathspec]) {
        Ok(Some(_)) => Err(BaseError::TrackedDirectory(name.into())),
        Ok(None) | Err(_) => Ok(()),
    }
}

/// Returns the canonical form of `path`, or of its nearest ancestor if the work tree has deleted it.
fn locate_path(path: &Path) -> Result<PathBuf, FileError> {
    Disk.canonicalize_nearest(path)
        .ok_or_else(|| FileError::new(FileOperation::Read, path, io::ErrorKind::NotFound.into()))
}

/// Returns the innermost directory that contains all the canonical `paths`.
fn find_common_directory(paths: &[PathBuf]) -> &Path {
    let mut ancestors = paths.first().into_iter().flat_map(|path| path.ancestors());
    let is_common = |ancestor: &&Path| ancestor.is_dir() && paths.iter().all(|path| path.starts_with(ancestor));
    ancestors.find(is_common).unwrap_or(Path::new(""))
}

/// Returns `checked_directory` or the ancestor of it that `base_directory` is a version of.
///
/// That is the root of the checkout if both have one, and otherwise the innermost with the most names in common.
fn find_corresponding_directory<'p>(base_directory: &Path, checked_directory: &'p Path) -> io::Result<&'p Path> {
    let base_entries = Disk.list_directory(base_directory)?;
    let checkout_root = find_checkout_root(checked_directory);
    if let Some(root) = checkout_root.filter(|_| base_entries.contains_key(OsStr::new(".git"))) {
        return Ok(root);
    }
    let count_missing_names =
        |directory: &&Path| base_entries.keys().filter(|name| !Disk.has_entry(&directory.join(name))).count();
    let candidates = checked_directory
        .ancestors()
        .take_while(|ancestor| checkout_root.is_none_or(|root| ancestor.starts_with(root)));
    // A few common names, such as README.md, must not hide the checked directory.
    let is_plausible = |ancestor: &&Path| {
        checked_directory.strip_prefix(ancestor).is_ok_and(|path| Disk.exists(&base_directory.join(path)))
            || count_missing_names(ancestor) == 0
    };
    Ok(candidates.filter(is_plausible).min_by_key(count_missing_names).unwrap_or(checked_directory))
}

/// Returns the checkout whose revisions the user means: `root`, unless that is a submodule, and the working directory
/// is outside it.
fn find_superproject(mut root: &Path) -> Result<&Path, GitError> {
    while get_working_directory().is_some_and(|directory| !directory.starts_with(root))
        && let Some(outer_root) = root.parent().and_then(find_checkout_root)
        && read_git_line(root, &["rev-parse", "--show-superproject-working-tree"])?.is_some_and(|line| !line.is_empty())
    {
        root = outer_root;
    }
    Ok(root)
}
