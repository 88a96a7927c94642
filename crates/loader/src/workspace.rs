//! The files under the paths of one check, and the repositories that contain them.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use mcpg_check::SourceFile;

use crate::cache::Cache;
use crate::discovery::WalkResult;
use crate::error::FileError;
use crate::file_system::FileSystem;
use crate::load_cache::LoadCache;
use crate::options::LoadOptions;
use crate::path::{display_path, find_checkout_root, get_parent_directory, get_working_directory, to_relative_path};
use crate::repository::{IgnorePatterns, Repository};

/// Reads each file once, and decides how reports name it and whether it is excluded. Every path is canonical.
pub(crate) struct Workspace {
    file_system: Arc<dyn FileSystem>,
    pub(crate) cache: LoadCache,
    walk_roots: Vec<PathBuf>,
    /// The path of each discovered file, as reached from the path that the caller passed.
    display_paths: HashMap<PathBuf, PathBuf>,
    /// Whether other files are named relative to the working directory.
    has_relative_paths: bool,
    project_directory: PathBuf,
    exclude_patterns: IgnorePatterns,
    excluded_files: HashSet<PathBuf>,
    repositories: Cache<PathBuf, Arc<Repository>>,
    sources: Cache<PathBuf, Arc<SourceFile>>,
}

impl Workspace {
    /// `walk` is the result of walking `paths`. `excluded_files` are excluded in addition to what the project excludes.
    pub(crate) fn new(
        file_system: Arc<dyn FileSystem>,
        paths: &[&Path],
        walk: &WalkResult,
        LoadOptions { project, cache, .. }: LoadOptions,
        excluded_files: HashSet<PathBuf>,
    ) -> Self {
        let project_directory = Path::new(".").join(&project.directory);
        Self {
            cache: cache.cloned().unwrap_or_default(),
            walk_roots: walk.roots.clone(),
            display_paths: (walk.files.iter())
                .map(|file| (file.canonical_path.clone(), file.display_path.clone()))
                .collect(),
            has_relative_paths: paths.iter().any(|path| path.is_relative()),
            project_directory: file_system.resolve_links(&project_directory).unwrap_or(project_directory),
            exclude_patterns: IgnorePatterns::parse(project.exclude.iter().map(String::as_str)),
            excluded_files,
            repositories: Cache::default(),
            sources: Cache::default(),
            file_system,
        }
    }

    pub(crate) fn file_system(&self) -> &dyn FileSystem {
        &*self.file_system
    }

    pub(crate) fn read_source(&self, file: &Path) -> Result<Arc<SourceFile>, FileError> {
        self.sources
            .get_or_try_insert_with(file, || self.file_system.read_source(&self.to_display_path(file)).map(Arc::new))
    }

    /// Returns the form of `path` that reports use.
    pub(crate) fn to_display_path(&self, path: &Path) -> PathBuf {
        match self.display_paths.get(path) {
            Some(display_path) => display_path.clone(),
            // The prefix distinguishes a file with the name `-` from standard input.
            None if self.has_relative_paths => Path::new(".").join(to_relative_path(path)),
            None => path.into(),
        }
    }

    /// Formats `path` for a report. The result is not escaped.
    pub(crate) fn format_path(&self, path: &Path) -> String {
        display_path(&self.to_display_path(path))
    }

    /// Returns whether the objects that `file` declares are left out of the result.
    pub(crate) fn is_excluded(&self, file: &Path) -> bool {
        self.excluded_files.contains(file) || self.matches_exclude_pattern(file, false)
    }

    pub(crate) fn matches_exclude_pattern(&self, path: &Path, is_directory: bool) -> bool {
        !self.exclude_patterns.is_empty()
            && path
                .strip_prefix(&self.project_directory)
                .is_ok_and(|relative_path| self.exclude_patterns.match_path(relative_path, is_directory) == Some(true))
    }

    /// Returns the Git checkout that contains `path`.
    ///
    /// Outside a checkout, returns the outermost of the walked paths and the working directory that contains `path`,
    /// or else the directory of `path`.
    pub(crate) fn find_repository(&self, path: &Path) -> Arc<Repository> {
        let directory = if self.file_system.is_directory(path) { path } else { get_parent_directory(path) };
        let is_fallback_root = |ancestor: &&Path| {
            self.walk_roots.iter().any(|root| root == ancestor) || get_working_directory() == Some(ancestor)
        };
        let root = find_checkout_root(directory)
            .or_else(|| directory.ancestors().filter(is_fallback_root).last())
            .unwrap_or(directory);
        let create_repository = || Repository::new(Arc::clone(&self.file_system), root, &self.walk_roots);
        self.repositories.get_or_insert_with(root, || Arc::new(create_repository()))
    }
}
