//! The deployments of one cluster: which object owns each, and which of the root's builds remain.

use std::collections::BTreeMap;
use std::iter;
use std::ops::{Bound, Index, IndexMut};
use std::path::{Path, PathBuf};

use super::index::DeployedObject;
use crate::build::{Build, Footprint};
use crate::sources::{CollectError, CollectedSources};

/// The objects that one Kustomization or HelmRelease deploys, or one of the root's builds.
pub(super) struct Deployment {
    /// The Kustomization or HelmRelease.
    pub(super) owner: Option<DeployedObject>,
    /// The canonical path of the directory or the chart that `owner` deploys.
    directory: Option<PathBuf>,
    /// `None` for a HelmRelease.
    pub(super) build: Option<Build>,
    pub(super) collected: CollectedSources,
    pub(super) stage: Stage,
    /// Whether this is one of the root's builds, and a Kustomization deploys its files.
    pub(super) is_superseded: bool,
    /// Whether one of its Kustomizations has been followed.
    pub(super) has_children: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stage {
    Planned,
    /// The sources are loaded, and wait for the variables of `postBuild.substituteFrom`.
    Loaded,
    Indexed,
}

/// Deployments by [index](DeployedObject::deployment_index), starting with one for each of the root's builds.
pub(super) struct Deployments {
    items: Vec<Deployment>,
    /// The index of each of the root's builds, by its canonical path.
    root_indexes: BTreeMap<PathBuf, usize>,
}

impl Deployment {
    fn new(owner: Option<DeployedObject>, directory: Option<PathBuf>, build: Option<Build>) -> Self {
        let collected = CollectedSources::default();
        Self { owner, directory, build, collected, stage: Stage::Planned, is_superseded: false, has_children: false }
    }

    pub(super) fn kustomization(&self) -> Option<&DeployedObject> {
        self.owner.as_ref().filter(|_| self.build.is_some())
    }
}

impl Deployments {
    pub(super) fn new(root_builds: Vec<Build>) -> Self {
        Self {
            root_indexes: root_builds.iter().map(|build| build.canonical_path().into()).zip(0..).collect(),
            items: root_builds.into_iter().map(|build| Deployment::new(None, None, Some(build))).collect(),
        }
    }

    /// Adds the planned `build` of `kustomization`, which deploys `directory`.
    pub(super) fn add_kustomization(&mut self, kustomization: DeployedObject, directory: PathBuf, build: Build) {
        self.items.push(Deployment::new(Some(kustomization), Some(directory), Some(build)));
    }

    /// Adds the output of the chart at `chart_root`, which `release` installs.
    pub(super) fn add_release(&mut self, release: DeployedObject, chart_root: PathBuf, collected: CollectedSources) {
        let deployment = Deployment::new(Some(release), Some(chart_root), None);
        self.items.push(Deployment { collected, stage: Stage::Loaded, ..deployment });
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Deployment> {
        self.items.iter()
    }

    /// Returns the deployments that are not superseded.
    pub(super) fn into_current(self) -> impl Iterator<Item = Deployment> {
        self.items.into_iter().filter(|deployment| !deployment.is_superseded)
    }

    pub(super) fn list_planned_builds(&self) -> impl Iterator<Item = &Build> {
        let planned = self.iter().filter(|deployment| deployment.stage == Stage::Planned);
        planned.filter_map(|deployment| deployment.build.as_ref())
    }

    /// Stores `loaded`, which has the sources of each planned build.
    pub(super) fn store_sources(&mut self, loaded: Vec<CollectedSources>) {
        let planned = self.items.iter_mut().filter(|deployment| deployment.stage == Stage::Planned);
        for (deployment, mut collected) in planned.zip(loaded) {
            for error in &mut collected.errors {
                if let (CollectError::Render { deployer, .. }, Some(owner)) = (error, &deployment.owner) {
                    *deployer = owner.locate_field("spec.path");
                }
            }
            (deployment.collected, deployment.stage) = (collected, Stage::Loaded);
        }
    }

    pub(super) fn list_loaded_indexes(&self) -> Vec<usize> {
        (0..self.items.len()).filter(|&index| self.items[index].stage == Stage::Loaded).collect()
    }

    /// Returns the owners through which `object` is deployed, innermost first, each with the directory that it deploys.
    pub(super) fn list_ancestors(&self, object: &DeployedObject) -> Vec<(&DeployedObject, &Path)> {
        let get_parent = |deployment: &&Deployment| Some(&self[deployment.owner.as_ref()?.deployment_index]);
        iter::successors(Some(&self[object.deployment_index]), get_parent)
            .filter_map(|deployment| Some((deployment.owner.as_ref()?, deployment.directory.as_deref()?)))
            .collect()
    }

    /// Returns the canonical path of the root's build that declares `object`, or `None` if another object deploys it.
    pub(super) fn get_root_path(&self, object: &DeployedObject) -> Option<&Path> {
        let deployment = &self[object.deployment_index];
        deployment.build.as_ref().filter(|_| deployment.owner.is_none()).map(Build::canonical_path)
    }

    /// Marks the root's builds that a Kustomization with `footprint` deploys, or leaves out of its `directory`.
    pub(super) fn supersede_root_builds(&mut self, footprint: &Footprint, directory: &Path) {
        for &index in footprint.inputs.iter().filter_map(|path| self.root_indexes.get(path)) {
            self.items[index].is_superseded = true;
        }
        for directory in footprint.kustomization_directories.iter().map(PathBuf::as_path).chain([directory]) {
            let entries = self.root_indexes.range::<Path, _>((Bound::Included(directory), Bound::Unbounded));
            for (_, &index) in entries.take_while(|(path, _)| path.starts_with(directory)) {
                let deployment = &mut self.items[index];
                deployment.is_superseded |= !deployment.has_children;
            }
        }
    }
}

impl Index<usize> for Deployments {
    type Output = Deployment;

    fn index(&self, index: usize) -> &Deployment {
        &self.items[index]
    }
}

impl IndexMut<usize> for Deployments {
    fn index_mut(&mut self, index: usize) -> &mut Deployment {
        &mut self.items[index]
    }
}
