//! Collects what a set of paths deploys: discovers files and clusters, renders kustomizations and reads the rest.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use mcpg_check::{ManifestSet, NoteKind, SourceFile};
use mcpg_schema::CrdRegistry;

use crate::build::BuildPlanner;
use crate::discovery::{WalkResult, discover_files};
use crate::editable::mark_uneditable;
use crate::file_system::{Disk, FileSystem};
use crate::flux::{Cluster, ClusterFinder, Clusters};
use crate::kustomize::InputReader;
use crate::load::BuildLoader;
use crate::options::LoadOptions;
use crate::path::is_stdin;
use crate::project::{PROJECT_FILE_NAMES, Project};
use crate::read::read_source;
use crate::sources::{CollectError, CollectedSources};
use crate::workspace::Workspace;

/// The current state of the checked clusters.
#[derive(Debug, Default)]
pub struct Context {
    /// The result for each group of context paths.
    groups: Vec<Vec<Cluster>>,
}

/// Collects the sources under `paths`, each of which is a file, a directory, or `-` for standard input.
///
/// No Flux object is followed. A file that a kustomization uses is not returned separately. An error does not stop the
/// collection of other sources.
pub fn collect_sources(paths: &[PathBuf], options: LoadOptions) -> CollectedSources {
    let (walk, workspace, mut collected) =
        walk_paths(options.create_file_system(), paths, &[], options, HashSet::new());
    let reader = InputReader::new(&workspace, options.policy);
    let builds = BuildPlanner::new(&reader).plan_walk(&walk);
    collected.append(BuildLoader::new(options, &reader).load_builds(&Vec::from_iter(&builds)).into_iter().collect());
    collected.append(read_stdin(paths));
    collected
}

/// Finds the clusters under `paths`, and collects what Flux deploys to each.
///
/// A file or directory below one of `paths` is skipped if it is in `context_paths`, unless a cluster deploys it. An
/// error does not stop the collection of other sources.
pub fn collect_clusters(paths: &[PathBuf], context_paths: &[PathBuf], options: LoadOptions) -> Clusters {
    load_clusters(options.create_file_system(), paths, context_paths, HashSet::new(), options)
}

/// Collects the clusters under `context_paths`, without the objects of the files in `checked`.
///
/// A checked file in its own context would be its own old object, and would inherit every violation. `checked_paths`
/// are the paths that `checked` was collected from.
pub fn collect_context(
    context_paths: &[PathBuf],
    checked_paths: &[PathBuf],
    checked: &Clusters,
    options: LoadOptions,
) -> Result<Context, Vec<CollectError>> {
    // A file that is not to be checked can still be context.
    let project = Project { exclude: Vec::new(), ..options.project.clone() };
    let load_paths = |paths: &[PathBuf]| {
        let is_directory_of_project = |path: &PathBuf| {
            let project_directory = Disk.canonicalize(&Path::new(".").join(&project.directory)).ok();
            Disk.canonicalize(path).ok() == project_directory
        };
        let project = if paths.iter().any(is_directory_of_project) { options.project } else { &project };
        load_clusters(
            options.create_file_system(),
            paths,
            checked_paths,
            checked.input_files.clone(),
            LoadOptions { project, ..options },
        )
    };
    let (stdin_paths, paths): (Vec<_>, Vec<_>) = context_paths.iter().cloned().partition(|path| is_stdin(path));
    let mut groups = vec![load_paths(&paths)];
    // A path without a cluster, such as a snapshot, would be left out as undeployed.
    if paths.len() > 1 && groups[0].clusters[0].name.is_some() {
        groups = paths.chunks(1).map(load_paths).collect();
    }
    groups.push(load_paths(&stdin_paths));

    let mut errors = Vec::new();
    for Clusters { clusters, unassigned, .. } in &mut groups {
        errors.append(&mut unassigned.errors);
        clusters.iter_mut().for_each(|cluster| errors.append(&mut cluster.collected.errors));
    }
    if errors.is_empty() {
        Ok(Context { groups: groups.into_iter().map(|group| group.clusters).collect() })
    } else {
        Err(errors)
    }
}

impl Context {
    /// Adds a note to `checked` if it is only a part of the files that Flux deploys to a cluster of the context.
    /// Its files then get no fixes, because a patch of that cluster can set any field.
    pub fn add_deployment_notes(&self, checked: &mut Cluster) {
        let clusters = self.groups.iter().flatten().filter(|_| checked.name.is_none());
        for cluster in clusters.filter(|cluster| !cluster.input_files.is_disjoint(&checked.input_files)) {
            if let Some(name) = &cluster.name {
                checked.collected.notes.add(NoteKind::DeployedByContext, name);
                checked.collected.sources.iter_mut().for_each(mark_uneditable);
            }
        }
    }

    /// Returns the current state of `checked`. Among several clusters, that is the one with the same name, or else
    /// those that deploy one of its files, or else all.
    pub fn select_sources(&self, checked: &Cluster) -> Vec<SourceFile> {
        let criteria: [&dyn Fn(&&Cluster) -> bool; 3] = [
            &|cluster| cluster.name == checked.name,
            &|cluster| !cluster.input_files.is_disjoint(&checked.input_files),
            &|_| true,
        ];
        let select_clusters = |clusters| {
            let selections =
                criteria.iter().map(|criterion| <[_]>::iter(clusters).filter(criterion).collect::<Vec<_>>());
            selections.into_iter().find(|selection| !selection.is_empty()).unwrap_or_default()
        };
        let clusters = self.groups.iter().map(Vec::as_slice).flat_map(select_clusters);
        clusters.flat_map(|cluster| cluster.collected.sources.iter().cloned()).collect()
    }
}

/// Collects the clusters under `paths` of `file_system`, without the objects of `excluded_files`.
pub(crate) fn load_clusters(
    file_system: Arc<dyn FileSystem>,
    paths: &[PathBuf],
    skipped_paths: &[PathBuf],
    excluded_files: HashSet<PathBuf>,
    options: LoadOptions,
) -> Clusters {
    let (walk, workspace, mut unassigned) = walk_paths(file_system, paths, skipped_paths, options, excluded_files);
    let reader = InputReader::new(&workspace, options.policy);
    let skipped_paths = workspace.file_system().canonicalize_existing(skipped_paths);
    let mut result = ClusterFinder::new(options, &reader, &walk, &skipped_paths).load_clusters();
    unassigned.append(result.unassigned);
    result.unassigned = unassigned;

    let stdin = read_stdin(paths);
    match &mut result.clusters[..] {
        [Cluster { name: None, collected, .. }] => collected.append(stdin),
        _ => result.undeployed.push(stdin),
    }
    result.undeployed.retain(|collected| !collected.is_empty());

    // Each URL is reported with one of the files that reference it, so that its errors are equal.
    let mut files_by_url = HashMap::new();
    for error in result.clusters.iter_mut().flat_map(|cluster| &mut cluster.collected.errors) {
        if let CollectError::RemoteResource { kustomization, url } = error {
            kustomization.clone_from(files_by_url.entry(url.clone()).or_insert_with(|| kustomization.clone()));
        }
    }
    result
}

/// Returns the files under `paths`, and the errors and the notes of the walk.
fn walk_paths(
    file_system: Arc<dyn FileSystem>,
    paths: &[PathBuf],
    skipped_paths: &[PathBuf],
    options: LoadOptions,
    excluded_files: HashSet<PathBuf>,
) -> (WalkResult, Workspace, CollectedSources) {
    let paths: Vec<_> = paths.iter().map(PathBuf::as_path).filter(|path| !is_stdin(path)).collect();
    let mut walk = discover_files(&*file_system, &paths, skipped_paths);
    walk.files.retain(|file| !PROJECT_FILE_NAMES.iter().any(|file_name| file.canonical_path.ends_with(file_name)));
    let workspace = Workspace::new(file_system, &paths, &walk, options, excluded_files);
    let is_excluded_directory = |path: &PathBuf| {
        workspace.file_system().canonicalize(path).is_ok_and(|path| workspace.matches_exclude_pattern(&path, true))
    };
    walk.chart_roots.retain(|chart_root| !is_excluded_directory(&Path::new(".").join(chart_root).join("templates")));

    let mut collected = CollectedSources::default();
    let errors = walk.errors.drain(..).filter(|error| !is_excluded_directory(&error.path));
    collected.errors.extend(errors.map(CollectError::File));
    for file in walk.files.iter().filter(|file| workspace.matches_exclude_pattern(&file.canonical_path, false)) {
        collected.notes.add(NoteKind::Excluded, workspace.format_path(&file.canonical_path));
    }
    (walk, workspace, collected)
}

/// Reads standard input if it is one of `paths`. It has no repository, so its Flux objects are not followed.
fn read_stdin(paths: &[PathBuf]) -> CollectedSources {
    let mut collected = CollectedSources::default();
    let Some(path) = paths.iter().find(|path| is_stdin(path)) else { return collected };
    collected.add_result(read_source(path));
    if collected.sources.iter().any(|source| source.text().contains(".toolkit.fluxcd.io/v")) {
        for object in ManifestSet::parse(&collected.sources, &CrdRegistry::default(), None).objects() {
            let gvk = object.gvk();
            if gvk.group.ends_with(".toolkit.fluxcd.io") && ["Kustomization", "HelmRelease"].contains(&gvk.kind) {
                collected.notes.add(NoteKind::NotRendered, object.object_ref());
            }
        }
    }
    collected
}
