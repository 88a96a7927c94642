//! Finds the directories at which a cluster can start, without rendering anything.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::slice;

use mcpg_check::is_flux_kustomization;
use rayon::prelude::*;

use super::index::BOOTSTRAP_NAME;
use super::source::normalize_path;
use crate::build::{Build, Footprint};
use crate::path::{display_path, get_parent_directory};
use crate::workspace::Workspace;

/// The directory that Flux's documentation puts the clusters in.
const CLUSTERS_DIRECTORY_NAME: &str = "clusters";

/// A directory with Flux Kustomizations. Every path is canonical.
#[derive(Clone, Debug, Default)]
pub(super) struct ClusterRoot {
    pub(super) directory: PathBuf,
    /// Whether it is below a `clusters` directory, or has the Kustomization that `flux bootstrap` writes.
    pub(super) is_conventional: bool,
    /// Whether the `path` of a Kustomization elsewhere contains it, so that it is probably not a cluster.
    pub(super) is_referenced: bool,
    /// The builds that declare the Kustomizations.
    pub(super) seeds: Vec<Build>,
    /// The files of `seeds` that declare them.
    declaring_files: Vec<PathBuf>,
    /// The `path` of each Kustomization, if that is relative to the root of the repository.
    deployed_directories: Vec<PathBuf>,
    /// Whether it is a cluster even if it is inside another root.
    is_separate: bool,
}

impl ClusterRoot {
    pub(super) fn new(directory: PathBuf, is_conventional: bool) -> Self {
        Self { directory, is_conventional, ..Self::default() }
    }

    /// Returns whether the builds with `footprint` deploy all the Kustomizations, or leave them out.
    pub(super) fn is_part_of(&self, footprint: &Footprint) -> bool {
        let is_covered = |path| footprint.contains(path) || !self.is_conventional && footprint.is_unreferenced(path);
        !self.seeds.is_empty() && self.seeds.iter().map(Build::canonical_path).all(is_covered)
    }

    /// Returns whether it only wraps Kustomizations that the builds with `footprint` deploy, as a bootstrap script
    /// does.
    pub(super) fn wraps_part_of(&self, footprint: &Footprint) -> bool {
        !self.is_conventional && self.declaring_files.iter().all(|file| footprint.contains(file))
    }

    fn merge(&mut self, other: Self) {
        self.is_conventional |= other.is_conventional;
        self.is_separate |= other.is_separate;
        self.seeds.extend(other.seeds);
        self.declaring_files.extend(other.declaring_files);
        self.deployed_directories.extend(other.deployed_directories);
    }
}

/// Returns the directories in which `builds` declare Flux Kustomizations, in order. It skips the ignored builds.
///
/// A directory without a kustomization deploys everything below it, so it includes the roots there.
pub(super) fn find_cluster_roots(
    builds: &[Build],
    workspace: &Workspace,
    is_ignored: impl Fn(&Build) -> bool,
) -> Vec<ClusterRoot> {
    let mut seeds: Vec<_> = builds.par_iter().filter_map(|build| read_seed(build, workspace)).collect();
    seeds.retain(|seed| !seed.seeds.iter().any(&is_ignored));
    let mut roots_by_directory = BTreeMap::<_, ClusterRoot>::new();
    for seed in seeds {
        let root = roots_by_directory.entry(seed.directory.clone());
        root.or_insert_with(|| ClusterRoot::new(seed.directory.clone(), false)).merge(seed);
    }
    let mut roots = Vec::<ClusterRoot>::new();
    let mut indexes_by_directory = HashMap::<PathBuf, usize>::new();
    for root in roots_by_directory.into_values() {
        match root.directory.ancestors().find_map(|directory| indexes_by_directory.get(directory)) {
            Some(&index) if !root.is_separate => roots[index].merge(ClusterRoot { is_conventional: false, ..root }),
            _ => {
                indexes_by_directory.insert(root.directory.clone(), roots.len());
                roots.push(root);
            }
        }
    }
    let mut deployers = BTreeMap::<_, Vec<_>>::new();
    for (index, root) in roots.iter().enumerate() {
        root.deployed_directories
            .iter()
            .for_each(|directory| deployers.entry(directory.clone()).or_default().push(index));
    }
    for (index, root) in roots.iter_mut().enumerate() {
        let mut indexes = root.directory.ancestors().filter_map(|directory| deployers.get(directory)).flatten();
        root.is_referenced = indexes.any(|&deployer_index| deployer_index != index);
    }
    roots
}

/// Returns the root that only `build` belongs to, or `None` if it has no Flux Kustomization.
fn read_seed(build: &Build, workspace: &Workspace) -> Option<ClusterRoot> {
    if build.graph().is_some_and(|graph| graph.is_component()) {
        return None;
    }
    let (mut seed, mut paths, mut has_bootstrap_name) = (ClusterRoot::default(), Vec::new(), false);
    for file in build.list_resources().into_iter().filter(|file| !workspace.is_excluded(file)) {
        let Ok(source) = workspace.read_source(file) else { continue };
        if !source.text().contains("kustomize.toolkit.fluxcd.io/v") {
            continue;
        }
        let manifests = workspace.cache.parse_manifests(slice::from_ref(&source), None);
        for kustomization in manifests.objects().iter().filter(|object| is_flux_kustomization(object)) {
            seed.declaring_files.push(file.into());
            has_bootstrap_name |= kustomization.object_ref().name == BOOTSTRAP_NAME;
            paths.extend(kustomization.value.get_str("spec.path").and_then(normalize_path));
        }
    }
    // The Kustomizations of a cluster can be in the files that an invalid kustomization fails to include.
    let is_invalid =
        build.graph().is_some_and(|graph| graph.error.is_some()) && !workspace.is_excluded(build.canonical_path());
    if seed.declaring_files.is_empty() && !is_invalid {
        return None;
    }

    let repository = workspace.find_repository(build.canonical_path());
    let mut directory = get_parent_directory(build.canonical_path());
    if directory.ends_with(BOOTSTRAP_NAME) && directory != repository.root {
        directory = get_parent_directory(directory);
    }
    let is_clusters_directory = |path: &Path| path.ends_with(CLUSTERS_DIRECTORY_NAME);
    let mut ancestors = repository.strip_root(directory).ancestors().skip(1);
    let is_conventional = has_bootstrap_name || ancestors.any(is_clusters_directory);
    if seed.declaring_files.is_empty() && !is_conventional {
        return None;
    }
    paths.retain(|path| !path.as_os_str().is_empty());
    Some(ClusterRoot {
        directory: directory.into(),
        is_conventional,
        is_separate: has_bootstrap_name || directory.parent().is_some_and(is_clusters_directory),
        seeds: vec![build.clone()],
        deployed_directories: paths.iter().map(|path| repository.root.join(path)).collect(),
        ..seed
    })
}

/// Returns a name for each of `directories`: its last component, with as many more as it takes to be unique.
pub(super) fn derive_cluster_names(directories: &[&Path]) -> Vec<String> {
    fn list_suffixes(directory: &Path) -> impl Iterator<Item = &Path> {
        directory.ancestors().skip(1).filter_map(|ancestor| directory.strip_prefix(ancestor).ok())
    }

    let mut suffix_counts = HashMap::<_, usize>::new();
    for suffix in directories.iter().flat_map(|directory| list_suffixes(directory)) {
        *suffix_counts.entry(suffix).or_default() += 1;
    }
    let find_unique_suffix = |directory| list_suffixes(directory).find(|suffix| suffix_counts[suffix] == 1);
    directories.iter().map(|&directory| display_path(find_unique_suffix(directory).unwrap_or(directory))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cluster_name_is_shortest_unique_suffix() {
        let directories = ["/r/clusters/dev/01", "/r/clusters/prod/01", "/r/clusters/edge"].map(Path::new);
        assert_eq!(derive_cluster_names(&directories), ["dev/01", "prod/01", "edge"]);
    }
}
