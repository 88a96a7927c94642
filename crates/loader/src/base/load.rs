//! Loads the checked paths as they are in the base.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::error::BaseError;
use super::mount::Mount;
use super::selection::mount_base;
use crate::collect::load_clusters;
use crate::file_system::{Disk, FileSystem};
use crate::flux::Clusters;
use crate::options::LoadOptions;
use crate::path::{display_path, is_stdin};
use crate::project::{PROJECT_FILE_NAMES, Project, ProjectError};
use crate::sources::CollectError;

/// The old state of a work tree. It is read in place: neither the work tree nor the Git directory is modified.
#[derive(Debug)]
pub(crate) struct Base {
    mount: Arc<Mount>,
    /// The canonical path of the base, if it is a directory.
    directory: Option<PathBuf>,
    /// The checked paths that the base has.
    paths: Vec<PathBuf>,
    project: Project,
    project_errors: Vec<ProjectError>,
}

impl Base {
    /// Opens the old state of the checked `paths`.
    ///
    /// `base` is a directory, or a revision whose merge base with the work tree is used. `exclude` has the patterns
    /// that are added to those of the base's project file.
    pub(crate) fn open(base: &OsStr, paths: &[PathBuf], exclude: &[String]) -> Result<Self, BaseError> {
        let (mount, directory) = mount_base(base, paths)?;
        let project = Project::discover_in(&mount, paths.first().map_or(Path::new("."), PathBuf::as_path));
        let (mut project, project_errors) = match project {
            Ok(project) => (project, Vec::new()),
            Err(errors) => (Project::default(), errors),
        };
        project.exclude.extend_from_slice(exclude);
        let paths = paths.iter().filter(|path| !is_absent(&mount, path)).cloned().collect();
        Ok(Self { mount: Arc::new(mount), directory, paths, project, project_errors })
    }

    /// Returns the canonical path of the base if it is a directory. It can be below a checked path.
    pub(crate) fn directory(&self) -> Option<&Path> {
        self.directory.as_deref()
    }

    /// Returns whether the base has `path`, and the work tree does not.
    pub(crate) fn is_deleted(&self, path: &Path) -> bool {
        is_absent(&Disk, path) && !is_absent(&*self.mount, path)
    }

    /// Like [`collect_clusters`](crate::collect_clusters), with the base's project in place of that of `options`.
    pub(crate) fn collect_clusters(&self, context_paths: &[PathBuf], options: LoadOptions) -> Clusters {
        let context_paths: Vec<_> = context_paths.iter().chain(self.project.list_context_paths()).cloned().collect();
        let options = LoadOptions { project: &self.project, ..options };
        let file_system = Arc::clone(&self.mount);
        let mut clusters = load_clusters(file_system, &self.paths, &context_paths, Default::default(), options);
        clusters.unassigned.errors.extend(self.project_errors.iter().cloned().map(CollectError::Project));
        clusters
    }

    /// Returns the names of the project files and of the file at `settings_path` that the work tree has added, changed
    /// or deleted. `project` is that of the work tree.
    pub(crate) fn list_changed_configuration(
        &self,
        project: &Project,
        settings_path: Option<&Path>,
    ) -> BTreeSet<String> {
        let project_files = [project, &self.project]
            .into_iter()
            .flat_map(|project| PROJECT_FILE_NAMES.map(|file_name| project.directory.join(file_name)));
        let is_mounted = |path: &&Path| {
            !is_stdin(path) && Disk.canonicalize(path).is_ok_and(|path| path.starts_with(&self.mount.root))
        };
        let is_changed = |path: &PathBuf| {
            let sources = [Disk.read_source(path).ok(), self.mount.read_source(path).ok()];
            let [text, base_text] = sources.each_ref().map(|source| source.as_ref().map(|source| source.text()));
            text.map(|text| text.lines().collect::<Vec<_>>()) != base_text.map(|text| text.lines().collect())
        };
        let files = project_files.chain(settings_path.filter(is_mounted).map(PathBuf::from));
        files.filter(is_changed).map(|path| display_path(&path)).collect()
    }
}

/// Returns whether `file_system` has no entry at `path`, as opposed to one that cannot be read.
fn is_absent(file_system: &dyn FileSystem, path: &Path) -> bool {
    let is_missing = |error: io::Error| matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory);
    file_system.get_kind(path).is_err_and(is_missing) && !file_system.has_entry(path)
}
