//! The units in which manifests are loaded, and their selection among the discovered files.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use crate::artifact::Artifact;
use crate::cache::Cache;
use crate::discovery::{DiscoveredFile, WalkResult, has_yaml_extension, is_kustomization_file};
use crate::kustomize::{GraphRoot, InputReader, KustomizationGraph};
use crate::path::get_parent_directory;

/// A set of manifests that is loaded as a whole.
#[derive(Clone, Debug)]
pub(crate) enum Build {
    /// A file that no kustomization uses.
    File(DiscoveredFile),
    Kustomization(Arc<KustomizationBuild>),
    /// A chart that no HelmRelease installs. `root` is as reached from the path that the caller passed.
    Chart {
        root: PathBuf,
        canonical_root: PathBuf,
    },
}

#[derive(Debug)]
pub(crate) struct KustomizationBuild {
    /// The canonical path of the kustomization file, or of the directory for which Flux generates one.
    pub(crate) canonical_path: PathBuf,
    pub(crate) graph: KustomizationGraph,
    /// The `targetNamespace` of the Flux Kustomization.
    pub(crate) namespace: Option<String>,
}

impl Build {
    /// Returns the canonical path of the file or the directory that the build starts at.
    pub(crate) fn canonical_path(&self) -> &Path {
        match self {
            Self::File(file) => &file.canonical_path,
            Self::Kustomization(build) => &build.canonical_path,
            Self::Chart { canonical_root, .. } => canonical_root,
        }
    }

    pub(crate) fn graph(&self) -> Option<&KustomizationGraph> {
        if let Self::Kustomization(build) = self { Some(&build.graph) } else { None }
    }

    /// Returns the canonical paths of the files that declare objects.
    pub(crate) fn list_resources(&self) -> Vec<&Path> {
        match self {
            Self::File(file) => vec![&file.canonical_path],
            Self::Kustomization(build) => build.graph.list_resources().map(PathBuf::as_path).collect(),
            Self::Chart { .. } => Vec::new(),
        }
    }
}

/// The files and directories that a set of builds uses. Every path is canonical.
#[derive(Debug, Default)]
pub(crate) struct Footprint {
    pub(crate) inputs: HashSet<PathBuf>,
    /// The directories that have one of the kustomizations.
    pub(crate) kustomization_directories: HashSet<PathBuf>,
    /// The directories for which Flux generates a kustomization.
    pub(crate) scanned_directories: HashSet<PathBuf>,
    pub(crate) chart_roots: HashSet<PathBuf>,
}

impl Footprint {
    pub(crate) fn add_builds<'b>(&mut self, builds: impl IntoIterator<Item = &'b Build>) {
        for build in builds {
            let Some(graph) = build.graph() else {
                self.inputs.insert(build.canonical_path().into());
                continue;
            };
            self.inputs.extend(graph.list_inputs().cloned());
            self.kustomization_directories
                .extend(graph.list_kustomizations().map(|file| get_parent_directory(file).into()));
        }
    }

    pub(crate) fn extend(&mut self, other: &Self) {
        self.inputs.extend(other.inputs.iter().cloned());
        self.kustomization_directories.extend(other.kustomization_directories.iter().cloned());
        self.scanned_directories.extend(other.scanned_directories.iter().cloned());
        self.chart_roots.extend(other.chart_roots.iter().cloned());
    }

    /// Returns whether `path` is an input, or belongs to one of the charts.
    pub(crate) fn contains(&self, path: &Path) -> bool {
        self.inputs.contains(path) || path.ancestors().any(|directory| self.chart_roots.contains(directory))
    }

    /// Returns whether `path` is not an input, although it is below the directory of one of the kustomizations.
    pub(crate) fn is_unreferenced(&self, path: &Path) -> bool {
        let is_decided_by = |directory: &Path| {
            self.kustomization_directories.contains(directory)
                || self.scanned_directories.contains(directory) && has_yaml_extension(path)
        };
        !self.contains(path) && path.ancestors().any(is_decided_by)
    }
}

/// Selects builds, and follows the references of each kustomization once.
pub(crate) struct BuildPlanner<'a> {
    reader: &'a InputReader<'a>,
    /// `None` for a manifest that has the name of a kustomization.
    kustomizations: Cache<PathBuf, Option<Arc<KustomizationBuild>>>,
}

impl<'a> BuildPlanner<'a> {
    pub(crate) fn new(reader: &'a InputReader<'a>) -> Self {
        Self { reader, kustomizations: Cache::default() }
    }

    /// Returns the builds of all that `walk` has found.
    pub(crate) fn plan_walk(&self, walk: &WalkResult) -> Vec<Build> {
        let to_chart = |root: &PathBuf| {
            let canonical_root = self.reader.workspace.file_system().resolve_links(&Path::new(".").join(root));
            Build::Chart { root: root.clone(), canonical_root: canonical_root.unwrap_or_else(|_| root.clone()) }
        };
        walk.chart_roots.iter().map(to_chart).chain(self.plan_builds(&walk.files.iter().collect::<Vec<_>>())).collect()
    }

    /// Returns the kustomizations among `files` that no other includes, followed by the files that none of them uses.
    pub(crate) fn plan_builds(&self, files: &[&DiscoveredFile]) -> Vec<Build> {
        let kustomizations: Vec<_> = (files.par_iter())
            .filter(|file| is_kustomization_file(&file.canonical_path))
            .filter_map(|file| self.plan_kustomization(&file.canonical_path))
            .collect();
        let inputs: HashSet<_> = kustomizations.iter().flat_map(|build| build.graph.list_inputs()).collect();
        let standalone_files = files.iter().filter(|file| !inputs.contains(&file.canonical_path));
        let roots = find_roots(&kustomizations).into_iter().cloned().map(Build::Kustomization);
        roots.chain(standalone_files.map(|&file| Build::File(file.clone()))).collect()
    }

    fn plan_kustomization(&self, file: &Path) -> Option<Arc<KustomizationBuild>> {
        self.kustomizations.get_or_insert_with(file, || {
            let content = self.reader.read_kustomization(file);
            if content.as_ref().is_ok_and(|content| content.is_manifest) {
                return None;
            }
            let repository = self.reader.workspace.find_repository(file);
            let directory = repository.strip_root(get_parent_directory(file)).into();
            let root = GraphRoot { directory, canonical_path: Some(file.into()), content };
            let graph = KustomizationGraph::build(&Artifact::Checkout(repository), root, self.reader);
            Some(Arc::new(KustomizationBuild { canonical_path: file.into(), graph, namespace: None }))
        })
    }
}

/// Returns the kustomizations that no other includes, and then one member of each cycle that none of those reaches.
fn find_roots(builds: &[Arc<KustomizationBuild>]) -> Vec<&Arc<KustomizationBuild>> {
    fn list_included(build: &Arc<KustomizationBuild>) -> impl Iterator<Item = &PathBuf> {
        build.graph.list_kustomizations().skip(usize::from(!build.graph.includes_root))
    }

    let included: HashSet<_> = builds.iter().flat_map(list_included).collect();
    let (mut roots, non_roots): (Vec<_>, Vec<_>) =
        builds.iter().partition(|build| !included.contains(&build.canonical_path));
    let mut reachable: HashSet<_> = roots.iter().copied().flat_map(list_included).collect();
    for build in non_roots.into_iter().filter(|build| build.graph.includes_root) {
        if reachable.insert(&build.canonical_path) {
            reachable.extend(list_included(build));
            roots.push(build);
        }
    }
    roots
}
