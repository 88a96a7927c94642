//! Finds the files under a set of paths that can contain manifests.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use crate::error::{FileError, FileOperation};
use crate::file_system::{FileKind, FileSystem};

const MANIFEST_EXTENSIONS: [&str; 3] = ["yaml", "yml", "json"];
/// The file names that kustomize recognizes, in order of precedence.
pub(crate) const KUSTOMIZATION_FILE_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

/// The result of [`discover_files`].
#[derive(Debug, Default)]
pub(crate) struct WalkResult {
    /// Each file once, ordered by the path that contains it and then by name.
    pub(crate) files: Vec<DiscoveredFile>,
    /// The root directories of Helm charts. Their templates are not in `files`.
    pub(crate) chart_roots: BTreeSet<PathBuf>,
    /// The canonical paths of the symbolic links among `files` that were found in a directory.
    pub(crate) links: Vec<PathBuf>,
    /// The canonical form of the paths that were walked.
    pub(crate) roots: Vec<PathBuf>,
    pub(crate) errors: Vec<FileError>,
}

#[derive(Clone, Debug)]
pub(crate) struct DiscoveredFile {
    /// The path as reached from the path that the caller passed.
    pub(crate) display_path: PathBuf,
    /// The result of [`FileSystem::canonicalize`], which is equal for two paths to the same file.
    pub(crate) canonical_path: PathBuf,
    /// Whether the caller passed this file, rather than a directory that contains it.
    pub(crate) is_explicit: bool,
}

/// Walks each of `paths`, and skips the entries below them that are in `excluded_paths`.
///
/// A file in `paths` is always included. In a directory, only manifest candidates are included, hidden directories
/// are skipped, symbolic links to directories are not followed, and ignore files such as `.gitignore` have no effect.
pub(crate) fn discover_files(file_system: &dyn FileSystem, paths: &[&Path], excluded_paths: &[PathBuf]) -> WalkResult {
    let excluded_paths = file_system.canonicalize_existing(excluded_paths);
    let mut walker = Walker { file_system, excluded_paths, result: WalkResult::default() };
    paths.iter().for_each(|path| walker.walk_root(path));
    let mut result = walker.result;
    let mut seen_paths = HashSet::with_capacity(result.files.len());
    result.files.retain(|file| seen_paths.insert(file.canonical_path.clone().into_os_string()));
    result
}

pub(crate) fn is_kustomization_file(path: &Path) -> bool {
    path.file_name().is_some_and(|file_name| KUSTOMIZATION_FILE_NAMES.iter().any(|expected| file_name == *expected))
}

/// Returns whether Flux deploys a file with the name of `path`, and it is not the metadata file or lock of an editor.
pub(crate) fn has_yaml_extension(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "yaml" || extension == "yml")
        && !matches!(path.file_name().unwrap_or_default().as_encoded_bytes(), [b'.', b'_' | b'#', ..])
}

/// The state of a depth-first walk.
struct Walker<'a> {
    file_system: &'a dyn FileSystem,
    /// Canonical paths.
    excluded_paths: Vec<PathBuf>,
    result: WalkResult,
}

impl Walker<'_> {
    fn walk_root(&mut self, path: &Path) {
        let canonical_path = match self.file_system.canonicalize(path) {
            Ok(canonical_path) => canonical_path,
            Err(cause) => return self.result.errors.push(FileError::new(FileOperation::Read, path, cause)),
        };
        if let Some(chart_root) = path.ancestors().find_map(|directory| self.find_chart_root(directory)) {
            self.result.chart_roots.insert(chart_root.into());
            return;
        }
        self.result.roots.push(canonical_path.clone());
        if self.file_system.is_directory(&canonical_path) {
            self.walk_directory(path, &canonical_path);
        } else {
            self.result.files.push(DiscoveredFile { display_path: path.into(), canonical_path, is_explicit: true });
        }
    }

    /// Follows no link to a directory, so the canonical path of an entry is `canonical_directory` and its name.
    fn walk_directory(&mut self, directory: &Path, canonical_directory: &Path) {
        let entries = match self.file_system.list_directory(directory) {
            Ok(entries) => entries,
            Err(cause) => return self.result.errors.push(FileError::new(FileOperation::Read, directory, cause)),
        };
        for (name, kind) in entries {
            let (display_path, canonical_path) = (directory.join(&name), canonical_directory.join(&name));
            if is_ignored(name.as_encoded_bytes(), kind) || self.excluded_paths.contains(&canonical_path) {
                continue;
            }
            if kind == FileKind::Directory {
                match self.find_chart_root(&display_path) {
                    Some(chart_root) => _ = self.result.chart_roots.insert(chart_root.into()),
                    None => self.walk_directory(&display_path, &canonical_path),
                }
            } else if self.is_manifest_candidate(&display_path, kind) {
                self.result.links.extend((kind == FileKind::Symlink).then(|| canonical_path.clone()));
                self.result.files.push(DiscoveredFile { display_path, canonical_path, is_explicit: false });
            }
        }
    }

    /// Returns the root of the Helm chart whose `templates` directory is `directory`, or `None` if there is none.
    fn find_chart_root<'p>(&self, directory: &'p Path) -> Option<&'p Path> {
        let has_metadata =
            |root: &&Path| matches!(self.file_system.get_kind(&root.join("Chart.yaml")), Ok(FileKind::File));
        directory.parent().filter(|_| directory.ends_with("templates")).filter(has_metadata)
    }

    /// Returns whether `path` is a file, or a link to a file, with the name of a manifest or a kustomization.
    fn is_manifest_candidate(&self, path: &Path, kind: FileKind) -> bool {
        let has_manifest_extension = (path.extension()).is_some_and(|extension| {
            MANIFEST_EXTENSIONS.iter().any(|expected| extension.eq_ignore_ascii_case(expected))
        });
        // A dangling link counts as a file, so that the attempt to read it reports an error.
        let is_file =
            || kind == FileKind::File || matches!(self.file_system.get_kind(path), Ok(FileKind::File) | Err(_));
        (has_manifest_extension || is_kustomization_file(path)) && is_file()
    }
}

/// Returns whether the entry `name` is a hidden directory, a macOS `._` metadata file or an Emacs `.#` lock file.
fn is_ignored(name: &[u8], kind: FileKind) -> bool {
    match name {
        [b'.', b'_' | b'#', ..] => true,
        [b'.', ..] => kind == FileKind::Directory,
        _ => false,
    }
}
