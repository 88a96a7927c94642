//! Canonical paths, which identify files, and display paths, which reports show.

use std::path::{Component, MAIN_SEPARATOR, Path, PathBuf};
use std::sync::LazyLock;

/// Returns whether `path` is `-`, which stands for standard input.
pub fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Formats `path` for a report: with `/` as the separator, and without a leading `./`. The result is not escaped.
pub fn display_path(path: &Path) -> String {
    let normalized: PathBuf = path.components().filter(|component| *component != Component::CurDir).collect();
    if normalized.as_os_str().is_empty() {
        return ".".into();
    }
    normalized.to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

/// Returns the canonical working directory as of the first call, or `None` if it does not exist.
pub(crate) fn get_working_directory() -> Option<&'static Path> {
    static WORKING_DIRECTORY: LazyLock<Option<PathBuf>> = LazyLock::new(|| Path::new(".").canonicalize().ok());
    WORKING_DIRECTORY.as_deref()
}

/// Returns the directory that contains `file`, or `file` itself if it is a file system root.
pub(crate) fn get_parent_directory(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

/// Returns the canonical `path` relative to the working directory, or `path` itself if that does not exist.
pub(crate) fn to_relative_path(path: &Path) -> PathBuf {
    get_working_directory().and_then(|directory| pathdiff::diff_paths(path, directory)).unwrap_or_else(|| path.into())
}

/// Returns the root of the Git checkout that contains the canonical `path`.
pub(crate) fn find_checkout_root(path: &Path) -> Option<&Path> {
    path.ancestors().find(|directory| directory.join(".git").exists())
}

/// Joins `reference` to the relative path `directory`, and resolves `.` and `..` without file system access.
///
/// Returns `None` if `reference` is absolute, or leaves the root that `directory` is relative to.
pub(crate) fn join_lexically(directory: &Path, reference: impl AsRef<Path>) -> Option<PathBuf> {
    let mut path = directory.to_path_buf();
    for component in reference.as_ref().components() {
        match component {
            Component::CurDir => {}
            Component::Normal(name) => path.push(name),
            Component::ParentDir if path.pop() => {}
            Component::ParentDir | Component::RootDir | Component::Prefix(_) => return None,
        }
    }
    Some(path)
}
