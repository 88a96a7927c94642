//! The files of a chart and of its local dependencies.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use mcpg_check::{SourceFile, SourceOrigin};
use mcpg_policies::value::{Map, Value};
use serde_json::json;

use super::error::{HelmError, HelmErrorKind, HelmResult};
use super::kinds::{KindFilter, KindScanner};
use crate::error::{FileError, FileOperation};
use crate::file_system::{FileKind, FileSystem};
use crate::path::{display_path, to_relative_path};
use crate::read::decode_text;

/// What can be checked of a chart without rendering it.
#[derive(Debug, Default)]
pub(crate) struct ChartTemplates {
    /// The templates that have no template syntax, and are therefore plain YAML.
    pub(crate) plain_sources: Vec<SourceFile>,
    /// Whether the other templates can produce a matched kind.
    pub(crate) needs_rendering: bool,
}

/// Reads the templates of the chart in `chart_root`, which no HelmRelease installs. Its dependencies are not read.
pub(crate) fn read_chart_templates(
    file_system: &dyn FileSystem,
    chart_root: &Path,
    is_matched: KindFilter,
) -> Result<ChartTemplates, HelmError> {
    let read_templates = || {
        let mut chart = Chart::new(file_system);
        chart.add_directory(&Path::new(".").join(chart_root), Path::new(""), None)?;
        chart.files.retain(|path, _| !path.starts_with("charts"));
        chart.classify_templates("", is_matched)
    };
    read_templates().map_err(|kind| HelmError { chart_root: chart_root.into(), kind })
}

/// A chart as Flux's source-controller packages it.
pub(super) struct Chart<'a> {
    file_system: &'a dyn FileSystem,
    /// Maps each path in the package to the file in the repository.
    pub(super) files: BTreeMap<PathBuf, PathBuf>,
    /// The canonical directories of the dependencies that are elsewhere in the repository.
    pub(super) local_dependencies: Vec<PathBuf>,
    /// The paths in the package of the dependencies that Flux would download.
    pub(super) remote_dependencies: Vec<PathBuf>,
}

impl<'a> Chart<'a> {
    fn new(file_system: &'a dyn FileSystem) -> Self {
        Self { file_system, files: BTreeMap::new(), local_dependencies: Vec::new(), remote_dependencies: Vec::new() }
    }

    /// Lists the files of the chart in `chart_root`, none of which may be outside the canonical `source_root`.
    pub(super) fn load(file_system: &'a dyn FileSystem, chart_root: &Path, source_root: &Path) -> HelmResult<Self> {
        let mut chart = Chart::new(file_system);
        chart.add_chart(chart_root, Path::new(""), source_root, &mut Vec::new())?;
        Ok(chart)
    }

    /// Separates the plain templates from the others. `release_values` is the text of the values that a release passes.
    pub(super) fn classify_templates(
        &self,
        release_values: &str,
        is_matched: KindFilter,
    ) -> HelmResult<ChartTemplates> {
        let (mut plain_sources, mut other_sources, mut has_actions) = (Vec::new(), Vec::new(), false);
        for (path, file) in &self.files {
            let is_template = path.iter().any(|component| component == "templates");
            if is_template || path.ends_with("values.yaml") {
                let source = self.file_system.read_source(file)?.with_origin(SourceOrigin::Discovered);
                let is_manifest = is_template && is_manifest_template(path);
                // A condition can disable a dependency, so only Helm knows whether its templates are used.
                let is_plain = is_manifest && path.starts_with("templates") && !source.text().contains("{{");
                has_actions |= is_manifest && !is_plain;
                if is_plain { &mut plain_sources } else { &mut other_sources }.push(source);
            }
        }
        // An action can write a helper or a value as an object, so their kinds count too.
        let mut texts = other_sources.iter().map(SourceFile::text).chain([release_values]);
        let scanner = KindScanner::new(texts.clone(), is_matched);
        let has_archive = self.files.keys().any(|path| path.extension().is_some_and(|extension| extension == "tgz"));
        let needs_rendering = has_archive || (has_actions && texts.any(|text| scanner.has_matched_kind(text)));
        Ok(ChartTemplates { plain_sources, needs_rendering })
    }

    /// Copies the package to `directory`. An empty chart replaces each remote dependency.
    pub(super) fn write_package(&self, directory: &Path) -> io::Result<()> {
        let create_parent = |path: &Path| {
            let path = directory.join(path);
            fs::create_dir_all(path.with_file_name("")).map(|()| path)
        };
        for (path, file) in &self.files {
            fs::write(create_parent(path)?, self.file_system.read_file(file)?)?;
        }
        for path in &self.remote_dependencies {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let metadata = json!({"apiVersion": "v2", "name": name, "version": "0.0.0"});
            fs::write(create_parent(&path.join("Chart.yaml"))?, metadata.to_string())?;
        }
        Ok(())
    }

    /// Adds the chart in `chart_root` under `prefix`. `dependents` has the canonical roots of the charts that need it.
    fn add_chart(
        &mut self,
        chart_root: &Path,
        prefix: &Path,
        source_root: &Path,
        dependents: &mut Vec<PathBuf>,
    ) -> HelmResult<()> {
        let canonical_root = resolve_inside(self.file_system, chart_root, source_root)?;
        if dependents.contains(&canonical_root) {
            return Err(HelmErrorKind::DependencyCycle(chart_root.into()));
        }
        self.add_directory(chart_root, prefix, Some(source_root))?;
        let metadata_name =
            if self.files.contains_key(&prefix.join("requirements.yaml")) { "requirements.yaml" } else { "Chart.yaml" };
        let metadata = read_mapping(self.file_system, &chart_root.join(metadata_name))?;

        dependents.push(canonical_root);
        for dependency in metadata.get("dependencies").and_then(Value::as_list).unwrap_or_default() {
            // Helm reports a name that is not a file name.
            let Some(name) =
                dependency.get_str("name").filter(|name| Path::new(name).file_name() == Some(name.as_ref()))
            else {
                continue;
            };
            let dependency_prefix = prefix.join("charts").join(name);
            if self.has_dependency(&dependency_prefix) {
                continue;
            }
            match dependency.get_non_empty_str("repository").map(|url| url.strip_prefix("file://")) {
                Some(Some(path)) => {
                    let dependency_root = resolve_inside(self.file_system, &chart_root.join(path), source_root)?;
                    let display_root = if chart_root.is_absolute() {
                        dependency_root.clone()
                    } else {
                        to_relative_path(&dependency_root)
                    };
                    self.add_chart(&Path::new(".").join(display_root), &dependency_prefix, source_root, dependents)?;
                    self.local_dependencies.push(dependency_root);
                }
                Some(None) => self.remote_dependencies.push(dependency_prefix),
                None => {}
            }
        }
        dependents.pop();
        Ok(())
    }

    /// Adds the files in `directory` that `.helmignore` does not exclude. Like Helm, it follows symbolic links.
    fn add_directory(&mut self, directory: &Path, prefix: &Path, source_root: Option<&Path>) -> HelmResult<()> {
        let file_system = self.file_system;
        let ignore_patterns = read_ignore_patterns(file_system, directory);
        // Each directory has the canonical paths of its ancestors, to which a link would be a cycle.
        let mut pending_directories = vec![(PathBuf::new(), Vec::new())];
        while let Some((relative_directory, mut ancestors)) = pending_directories.pop() {
            let current_directory = directory.join(&relative_directory);
            let to_error = |cause| FileError::new(FileOperation::Read, &current_directory, cause);
            let canonical_directory = file_system.resolve_links(&current_directory).map_err(to_error)?;
            if ancestors.contains(&canonical_directory) {
                return Err(to_error(io::Error::other("it is a symbolic link to one of its ancestors")).into());
            }
            ancestors.push(canonical_directory);
            for (name, entry_kind) in file_system.list_directory(&current_directory).map_err(to_error)? {
                let (relative_path, path) = (relative_directory.join(&name), current_directory.join(&name));
                let kind = if entry_kind == FileKind::Symlink { file_system.get_kind(&path) } else { Ok(entry_kind) };
                let is_directory = matches!(kind, Ok(FileKind::Directory));
                if name == ".git" || ignore_patterns.matched(&relative_path, is_directory).is_ignore() {
                    continue;
                }
                if let Some(source_root) = source_root.filter(|_| entry_kind == FileKind::Symlink) {
                    resolve_inside(file_system, &path, source_root)?;
                }
                match kind.map_err(|cause| FileError::new(FileOperation::Read, &path, cause))? {
                    FileKind::File => _ = self.files.insert(prefix.join(relative_path), path),
                    FileKind::Directory => pending_directories.push((relative_path, ancestors.clone())),
                    FileKind::Symlink | FileKind::Special => {}
                }
            }
        }
        Ok(())
    }

    /// Returns whether the package has a chart at `prefix`, or an archive `<prefix>-<version>.tgz`.
    fn has_dependency(&self, prefix: &Path) -> bool {
        let archive_prefix = format!("{}-", display_path(prefix));
        let is_archive = |path: &PathBuf| {
            let path = display_path(path);
            let version = path.strip_prefix(&archive_prefix).and_then(|rest| rest.strip_suffix(".tgz"));
            version.is_some_and(|version| {
                version.trim_start_matches('v').starts_with(|first: char| first.is_ascii_digit())
            })
        };
        self.files.contains_key(&prefix.join("Chart.yaml"))
            || self.remote_dependencies.iter().any(|path| path == prefix)
            || self.files.keys().any(is_archive)
    }
}

/// Returns the patterns of the `.helmignore` file in `chart_root`. An invalid pattern matches nothing.
fn read_ignore_patterns(file_system: &dyn FileSystem, chart_root: &Path) -> Gitignore {
    let bytes = file_system.read_file(&chart_root.join(".helmignore")).unwrap_or_default();
    let mut builder = GitignoreBuilder::new(".");
    decode_text(&bytes).lines().for_each(|line| _ = builder.add_line(None, line));
    builder.build().unwrap_or_else(|_| Gitignore::empty())
}

/// Returns whether Helm applies the output of the template at `path`, which is then not a helper or the notes.
fn is_manifest_template(path: &Path) -> bool {
    let file_name = path.file_name().unwrap_or_default().to_string_lossy();
    !file_name.starts_with(['_', '.']) && !file_name.ends_with("NOTES.txt")
}

/// Returns the canonical form of `path`. Fails if it is outside the canonical `source_root`.
pub(super) fn resolve_inside(file_system: &dyn FileSystem, path: &Path, source_root: &Path) -> HelmResult<PathBuf> {
    let canonical_path =
        file_system.resolve_links(path).map_err(|cause| FileError::new(FileOperation::Read, path, cause))?;
    match canonical_path.starts_with(source_root) {
        true => Ok(canonical_path),
        false => Err(HelmErrorKind::OutsideRepository(path.into())),
    }
}

pub(super) fn read_mapping(file_system: &dyn FileSystem, path: &Path) -> HelmResult<Value<'static>> {
    let source = file_system.read_source(path)?;
    parse_mapping(source.text()).ok_or(HelmErrorKind::InvalidMapping(source.name))
}

/// Parses `text` as Helm parses values: an empty text is an empty mapping, and the last of two equal keys is kept.
pub(super) fn parse_mapping(text: &str) -> Option<Value<'static>> {
    let documents = mcpg_yaml::load_documents(text, 0..text.len()).ok()?.documents;
    let mapping = documents.first().map_or(Value::Map(Map::default()), Value::to_static);
    mapping.as_map().is_some().then_some(mapping)
}
