//! Divides the files under a set of paths into clusters, and the manifests that no cluster deploys.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use mcpg_check::NoteKind;
use rayon::prelude::*;

use super::cluster::{Cluster, Clusters};
use super::roots::{ClusterRoot, derive_cluster_names, find_cluster_roots};
use super::selection::{LoadedRoot, partition_roots, remove_deployed_roots};
use super::traversal::Traversal;
use super::undeployed::group_undeployed;
use crate::artifact::Artifact;
use crate::build::{Build, BuildPlanner, Footprint};
use crate::discovery::{DiscoveredFile, WalkResult, discover_files, has_yaml_extension};
use crate::editable::EditableFiles;
use crate::file_system::FileSystem;
use crate::kustomize::{InputReader, KustomizationGraph};
use crate::load::BuildLoader;
use crate::options::LoadOptions;
use crate::path::get_parent_directory;
use crate::project::ClusterConfig;
use crate::repository::IgnorePatterns;
use crate::sources::{CollectError, CollectedSources};
use crate::workspace::Workspace;

/// Loads the clusters under the paths of one walk.
pub(crate) struct ClusterFinder<'a> {
    options: LoadOptions<'a>,
    reader: &'a InputReader<'a>,
    planner: BuildPlanner<'a>,
    loader: BuildLoader<'a>,
    walk: &'a WalkResult,
    /// The canonical paths that the walk has skipped.
    skipped_paths: &'a [PathBuf],
    unassigned: CollectedSources,
}

impl<'a> ClusterFinder<'a> {
    pub(crate) fn new(
        options: LoadOptions<'a>,
        reader: &'a InputReader<'a>,
        walk: &'a WalkResult,
        skipped_paths: &'a [PathBuf],
    ) -> Self {
        let (planner, loader) = (BuildPlanner::new(reader), BuildLoader::new(options, reader));
        Self { options, reader, planner, loader, walk, skipped_paths, unassigned: CollectedSources::default() }
    }

    pub(crate) fn load_clusters(self) -> Clusters {
        let builds = self.planner.plan_walk(self.walk);
        let editable_files = EditableFiles::new(self.walk, &builds, self.reader.workspace);
        let mut result = self.load_builds(builds);
        let groups = result.clusters.iter_mut().map(|cluster| &mut cluster.collected).chain(&mut result.undeployed);
        editable_files.mark_sources(groups.flat_map(|collected| &mut collected.sources).collect());
        result
    }

    /// Groups `builds`, which are those of the walk, into clusters.
    fn load_builds(mut self, builds: Vec<Build>) -> Clusters {
        let configured = self.load_configured_roots();
        let discovered = self.load_discovered_roots(&builds, &configured);
        let (clusters, other_roots) = match configured.is_empty() {
            true => partition_roots(discovered),
            false => (configured, discovered),
        };
        self.report_unknown_clusters(&clusters);
        if clusters.is_empty() {
            let cluster = self.load_single_cluster(builds);
            let input_files = cluster.input_files.clone();
            return Clusters {
                clusters: vec![cluster],
                undeployed: Vec::new(),
                unassigned: self.unassigned,
                input_files,
            };
        }

        let mut footprint = Footprint::default();
        clusters.iter().chain(&other_roots).for_each(|root| footprint.extend(&root.footprint));
        let mut undeployed: Vec<_> =
            other_roots.into_iter().flat_map(|root| root.traversal.into_sources().into_values()).collect();
        undeployed.extend(self.load_remaining_builds(&builds, &footprint));
        let clusters = clusters.into_iter().flat_map(|root| self.build_clusters(root)).collect();
        footprint.add_builds(&builds);
        let undeployed = group_undeployed(undeployed, self.options.default_namespace, &self.reader.workspace.cache);
        Clusters { clusters, undeployed, unassigned: self.unassigned, input_files: footprint.inputs }
    }

    /// Loads all `builds` as one cluster. Its Flux objects can still name charts, and content that is not checked.
    fn load_single_cluster(&mut self, builds: Vec<Build>) -> Cluster {
        let workspace = self.reader.workspace;
        let has_flux_object = |file| workspace.read_source(file).is_ok_and(|source| source.text().contains("fluxcd."));
        let (charts, builds): (Vec<_>, Vec<_>) =
            builds.into_iter().partition(|build| matches!(build, Build::Chart { .. }));
        let mut footprint = Footprint::default();
        footprint.add_builds(&builds);
        let mut collected: CollectedSources = match self.walk.roots.first() {
            Some(path) if builds.iter().flat_map(Build::list_resources).any(has_flux_object) => {
                let root = ClusterRoot::new(get_directory(workspace.file_system(), path).into(), false);
                let traversal = Traversal::new(root, builds, &BTreeMap::new(), self.options, self.reader);
                let LoadedRoot { traversal, .. } = self.run_traversals(vec![(String::new(), traversal)]).remove(0);
                footprint.extend(&traversal.footprint);
                traversal.into_sources().into_values().collect()
            }
            _ => self.loader.load_builds(&builds.iter().collect::<Vec<_>>()).into_iter().collect(),
        };
        let charts: Vec<_> = charts.iter().filter(|chart| !footprint.contains(chart.canonical_path())).collect();
        collected.append(self.loader.load_builds(&charts).into_iter().collect());
        Cluster { collected, input_files: footprint.inputs, ..Cluster::default() }
    }

    /// Loads the clusters of the project file that have a path at or below one of the walked paths.
    fn load_configured_roots(&mut self) -> Vec<LoadedRoot<'a>> {
        let file_system = self.reader.workspace.file_system();
        let mut traversals = Vec::new();
        for (name, ClusterConfig { paths, variables, .. }) in &self.options.project.clusters {
            // A missing path is selected with its nearest existing ancestor, so that it is reported.
            let canonical_paths: Vec<_> =
                paths.iter().filter_map(|path| file_system.canonicalize_nearest(path)).collect();
            if !canonical_paths.iter().any(|path| self.is_walked(path)) {
                continue;
            }
            let paths: Vec<_> = paths.iter().map(PathBuf::as_path).collect();
            let mut walk = discover_files(file_system, &paths, self.skipped_paths);
            self.unassigned.errors.extend(walk.errors.drain(..).map(CollectError::File));
            let root = ClusterRoot::new(get_directory(file_system, &canonical_paths[0]).into(), true);
            let builds = self.plan_own_builds(&root, walk.files.iter().collect(), &walk.roots);
            traversals.push((name.clone(), Traversal::new(root, builds, variables, self.options, self.reader)));
        }
        self.run_traversals(traversals)
    }

    /// Loads the roots among `builds` that are not part of `configured` or of each other.
    fn load_discovered_roots(&mut self, builds: &[Build], configured: &[LoadedRoot]) -> Vec<LoadedRoot<'a>> {
        let all_roots = find_cluster_roots(builds, self.reader.workspace, |build| self.is_ignored(build));
        // Each file belongs to the nearest root that contains it.
        let mut files_by_root: HashMap<_, _> =
            all_roots.iter().map(|root| (root.directory.clone(), Vec::new())).collect();
        for file in &self.walk.files {
            let directory = file.canonical_path.ancestors().find(|directory| files_by_root.contains_key(*directory));
            if let Some(files) = directory.and_then(|directory| files_by_root.get_mut(directory)) {
                files.push(file);
            }
        }
        let mut footprint = Footprint::default();
        configured.iter().for_each(|root| footprint.extend(&root.footprint));

        // The roots that are most likely to be clusters are loaded first, which makes most of the others unnecessary.
        let get_rank = |root: &ClusterRoot| (root.is_referenced, !root.is_conventional);
        let (mut remaining, mut loaded) = (all_roots, Vec::<LoadedRoot>::new());
        loop {
            remaining.retain(|root| !root.is_part_of(&footprint) && !root.wraps_part_of(&footprint));
            let Some(rank) = remaining.iter().map(get_rank).min() else { break };
            let roots: Vec<_> = remaining.extract_if(.., |root| get_rank(root) == rank).collect();
            let directories: Vec<_> = (loaded.iter().map(|root| &root.traversal.root).chain(&roots))
                .map(|root| root.directory.as_path())
                .collect();
            let names = derive_cluster_names(&directories).split_off(loaded.len());
            let create_traversal = |(name, root): (String, ClusterRoot)| {
                let files = files_by_root.remove(&root.directory).unwrap_or_default();
                self.create_discovered_traversal(name, root, files)
            };
            let traversals = names.into_iter().zip(roots).map(create_traversal).collect();
            for root in self.run_traversals(traversals) {
                footprint.extend(&root.footprint);
                loaded.push(root);
            }
        }
        remove_deployed_roots(loaded)
    }

    /// Returns the name and the traversal of `root`, whose own manifests are among `files`.
    fn create_discovered_traversal(
        &self,
        derived_name: String,
        root: ClusterRoot,
        files: Vec<&DiscoveredFile>,
    ) -> (String, Traversal<'a>) {
        let walked_directories = Vec::from_iter(self.is_walked(&root.directory).then(|| root.directory.clone()));
        let builds = self.plan_own_builds(&root, files, &walked_directories);
        // The derived name is shorter than the configured one if only some of the clusters are checked.
        let configs = &self.options.project.clusters;
        let configured_names =
            configs.keys().filter(|name| configs[*name].paths.is_empty() && root.directory.ends_with(name));
        let name = configured_names.chain([&derived_name]).max_by_key(|name| name.len()).cloned().unwrap_or_default();
        let variables = configs.get(&name).map(|config| config.variables.clone()).unwrap_or_default();
        (name, Traversal::new(root, builds, &variables, self.options, self.reader))
    }

    /// Returns the builds of a cluster's own `files`, and of the hidden ones below `directories`, which Flux deploys
    /// too.
    fn plan_own_builds(&self, root: &ClusterRoot, files: Vec<&DiscoveredFile>, directories: &[PathBuf]) -> Vec<Build> {
        let hidden_files: Vec<_> = directories.iter().flat_map(|directory| self.list_hidden_files(directory)).collect();
        let mut builds = self.planner.plan_builds(&files.into_iter().chain(&hidden_files).collect::<Vec<_>>());
        builds.retain(|build| !self.is_ignored(build));

        let mut footprint = Footprint::default();
        footprint.add_builds(builds.iter().filter(|build| build.graph().is_some()));
        let is_unreferenced = |build: &Build| match build {
            Build::File(file) => !file.is_explicit && footprint.is_unreferenced(&file.canonical_path),
            _ => get_parent_directory(build.canonical_path())
                .parent()
                .is_some_and(|parent| footprint.is_unreferenced(parent)),
        };
        // A Kustomization that the kustomization beside it omits is applied by other means, if it is the only one.
        let keeps_seeds = root.seeds.iter().all(is_unreferenced);
        let is_seed = |build: &Build| root.seeds.iter().any(|seed| seed.canonical_path() == build.canonical_path());
        builds.retain(|build| !is_unreferenced(build) || keeps_seeds && is_seed(build));
        builds
    }

    /// Returns the YAML files in the hidden directories below `directory`, unless that is the root of a repository.
    fn list_hidden_files(&self, directory: &Path) -> Vec<DiscoveredFile> {
        let workspace = self.reader.workspace;
        let repository = workspace.find_repository(directory);
        if directory == repository.root {
            return Vec::new();
        }
        let (artifact, relative_directory) =
            (create_default_artifact(workspace, directory), repository.strip_root(directory));
        let is_hidden = |path: &PathBuf| {
            let directories = path.strip_prefix(relative_directory).ok().and_then(Path::parent);
            directories.into_iter().flatten().any(|name| name.as_encoded_bytes().starts_with(b"."))
        };
        (artifact.list_files(relative_directory).into_iter())
            .filter(|path| has_yaml_extension(path) && is_hidden(path))
            .filter_map(|path| artifact.find_file(&path))
            .filter(|file| !self.skipped_paths.iter().any(|skipped_path| file.starts_with(skipped_path)))
            .map(|file| DiscoveredFile {
                display_path: workspace.to_display_path(&file),
                canonical_path: file,
                is_explicit: false,
            })
            .collect()
    }

    /// Runs `traversals` in lockstep, so that their builds share processes.
    fn run_traversals(&mut self, mut traversals: Vec<(String, Traversal<'a>)>) -> Vec<LoadedRoot<'a>> {
        loop {
            let builds: Vec<_> = traversals.iter().flat_map(|(_, traversal)| traversal.list_planned_builds()).collect();
            if builds.is_empty() {
                break;
            }
            let mut outputs = self.loader.load_builds(&builds).into_iter();
            let take_outputs =
                |traversal: &Traversal| outputs.by_ref().take(traversal.list_planned_builds().count()).collect();
            let outputs: Vec<Vec<_>> = traversals.iter().map(|(_, traversal)| traversal).map(take_outputs).collect();
            traversals.par_iter_mut().zip(outputs).for_each(|((_, traversal), outputs)| traversal.advance(outputs));
        }
        let finish = |(name, traversal): (String, Traversal<'a>)| {
            let mut footprint = Footprint::default();
            footprint.add_builds(traversal.list_own_builds());
            footprint.extend(&traversal.footprint);
            LoadedRoot { name, traversal, footprint }
        };
        traversals.into_iter().map(finish).collect()
    }

    /// Loads the `builds` that are not in `footprint`, and counts those that a cluster leaves out.
    fn load_remaining_builds(&mut self, builds: &[Build], footprint: &Footprint) -> Vec<CollectedSources> {
        let workspace = self.reader.workspace;
        let is_remaining = |path: &Path| !footprint.contains(path) && !workspace.is_excluded(path);
        let (mut remaining, mut seen_files) = (Vec::new(), HashSet::new());
        for build in builds.iter().filter(|build| is_remaining(build.canonical_path())) {
            let is_explicit = matches!(build, Build::File(DiscoveredFile { is_explicit: true, .. }));
            let is_component = build.graph().is_some_and(KustomizationGraph::is_component);
            if is_component
                || self.is_ignored(build)
                || !is_explicit && footprint.is_unreferenced(build.canonical_path())
            {
                self.unassigned.notes.add(NoteKind::NotDeployed, workspace.format_path(build.canonical_path()));
            } else if build.graph().is_some_and(KustomizationGraph::is_complete_resource_list) {
                // A list of resources adds nothing to those that a cluster deploys, or that another list has.
                let files =
                    build.list_resources().into_iter().filter(|&file| is_remaining(file) && seen_files.insert(file));
                remaining.extend(files.map(|file| {
                    let display_path = workspace.to_display_path(file);
                    Build::File(DiscoveredFile { display_path, canonical_path: file.into(), is_explicit: true })
                }));
            } else {
                remaining.push(build.clone());
            }
        }
        self.loader.load_builds(&remaining.iter().collect::<Vec<_>>())
    }

    /// Returns the cluster of `root`, followed by those that it deploys to with a `kubeConfig`.
    fn build_clusters(&self, LoadedRoot { name, traversal, footprint }: LoadedRoot) -> Vec<Cluster> {
        let to_cluster = |(destination, collected): (Option<_>, _)| {
            let name = destination.map_or_else(|| name.clone(), |destination| format!("{name}/{destination}"));
            let context_paths = self.options.project.clusters.get(&name).map(|config| config.context_paths.clone());
            let input_files = footprint.inputs.clone();
            Cluster { name: Some(name), collected, context_paths: context_paths.unwrap_or_default(), input_files }
        };
        traversal.into_sources().into_iter().map(to_cluster).collect()
    }

    /// Reports the entries of the project file that have no effect on a check of the whole project.
    fn report_unknown_clusters(&mut self, clusters: &[LoadedRoot]) {
        let project = self.options.project;
        let directory = self.reader.workspace.file_system().canonicalize(&Path::new(".").join(&project.directory));
        if !directory.is_ok_and(|directory| self.is_walked(&directory)) {
            return;
        }
        let known_names: Vec<_> = clusters.iter().map(|root| root.name.clone()).collect();
        let is_known = |name: &str| {
            let is_cluster_or_destination =
                |known: &String| name.strip_prefix(known).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'));
            known_names.iter().any(is_cluster_or_destination)
        };
        for name in project.clusters.keys().filter(|name| !is_known(name)) {
            self.unassigned
                .errors
                .push(CollectError::UnknownCluster { name: name.clone(), known_names: known_names.clone() });
        }
    }

    fn is_walked(&self, path: &Path) -> bool {
        self.walk.roots.iter().any(|root| path.starts_with(root))
    }

    /// Returns whether Git or `.sourceignore` ignores `build`, and the caller did not name its file.
    fn is_ignored(&self, build: &Build) -> bool {
        let (workspace, path) = (self.reader.workspace, build.canonical_path());
        let relative_path = workspace.find_repository(path).strip_root(path);
        !self.walk.roots.iter().any(|root| root == path)
            && create_default_artifact(workspace, path).is_ignored(relative_path, matches!(build, Build::Chart { .. }))
    }
}

/// Returns the artifact of a source without an `ignore` field, for the repository that contains `path`.
fn create_default_artifact(workspace: &Workspace, path: &Path) -> Artifact {
    Artifact::Source {
        repository: workspace.find_repository(path),
        base_directory: PathBuf::new(),
        ignore: IgnorePatterns::default(),
    }
}

fn get_directory<'p>(file_system: &dyn FileSystem, path: &'p Path) -> &'p Path {
    if file_system.is_directory(path) { path } else { get_parent_directory(path) }
}
