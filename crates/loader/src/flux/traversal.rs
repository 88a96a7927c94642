//! Follows the Kustomizations and HelmReleases of one cluster, recursively.

use std::collections::BTreeMap;
use std::mem;
use std::path::Path;
use std::sync::Arc;

use mcpg_check::{NoteKind, Variable, Variables};
use mcpg_policies::Policy;
use rayon::prelude::*;

use super::deployment::{Deployments, Stage};
use super::index::{DeployedObject, ObjectIndex};
use super::plan::Plan;
use super::post_build::{configure_sources, has_variable_sources, parse_indexed_objects};
use super::release::LocalChart;
use super::roots::ClusterRoot;
use super::source::{Evidence, Resolution, SourceResolver};
use super::visited::VisitedOwners;
use crate::build::{Build, Footprint};
use crate::kustomize::InputReader;
use crate::options::{LoadOptions, RenderMode};
use crate::sources::CollectedSources;

/// The state of one cluster while it is loaded.
///
/// The caller alternates between loading [`list_planned_builds`](Self::list_planned_builds) and
/// [`advance`](Self::advance) until no build is planned, so that it can render the builds of all clusters together.
pub(super) struct Traversal<'a> {
    pub(super) root: ClusterRoot,
    /// The files that the cluster's Kustomizations and HelmReleases deploy.
    pub(super) footprint: Footprint,
    reader: &'a InputReader<'a>,
    policy: Option<&'a Policy>,
    mode: RenderMode,
    default_namespace: Option<&'a str>,
    /// The variables of the project file.
    variables: Variables,
    deployments: Deployments,
    index: ObjectIndex,
    resolver: SourceResolver<'a>,
    /// The Kustomizations and HelmReleases that have been found, but not followed.
    pending_kustomizations: Vec<DeployedObject>,
    pending_releases: Vec<DeployedObject>,
    visited: VisitedOwners,
    /// The errors and notes about objects that deploy nothing.
    unfollowed: CollectedSources,
}

impl<'a> Traversal<'a> {
    /// `builds` are the cluster's own manifests. `variables` are those that the project file defines for it.
    pub(super) fn new(
        root: ClusterRoot,
        builds: Vec<Build>,
        variables: &BTreeMap<String, String>,
        options: LoadOptions<'a>,
        reader: &'a InputReader<'a>,
    ) -> Self {
        let repository = reader.workspace.find_repository(&root.directory);
        let to_variable = |value: &String| Arc::new(Variable { value: Some(value.clone()), ..Variable::default() });
        Self {
            resolver: SourceResolver::new(options.project, repository, &root.directory, root.is_conventional),
            root,
            footprint: Footprint::default(),
            reader,
            policy: options.policy,
            mode: options.mode,
            default_namespace: options.default_namespace,
            variables: variables.iter().map(|(name, value)| (name.clone(), to_variable(value))).collect(),
            deployments: Deployments::new(builds),
            index: ObjectIndex::default(),
            pending_kustomizations: Vec::new(),
            pending_releases: Vec::new(),
            visited: VisitedOwners::default(),
            unfollowed: CollectedSources::default(),
        }
    }

    pub(super) fn list_planned_builds(&self) -> impl Iterator<Item = &Build> {
        self.deployments.list_planned_builds()
    }

    /// Stores the sources of the planned builds, and follows objects until there are new builds or nothing is left.
    pub(super) fn advance(&mut self, loaded: Vec<CollectedSources>) {
        self.deployments.store_sources(loaded);
        // Each step is taken only if the previous ones, which assume less, make no progress.
        loop {
            while self.index_complete_deployments() {}
            let has_progress = self.follow_kustomizations(Evidence::Declared)
                || self.index_incomplete_deployments()
                || self.follow_kustomizations(Evidence::Inferred)
                || self.follow_releases();
            if !has_progress || self.list_planned_builds().next().is_some() {
                break;
            }
        }
    }

    /// Returns the root's builds that are part of the cluster's state as they are.
    pub(super) fn list_own_builds(&self) -> impl Iterator<Item = &Build> {
        let own = self.deployments.iter().filter(|deployment| deployment.owner.is_none() && !deployment.is_superseded);
        own.filter_map(|deployment| deployment.build.as_ref())
    }

    /// Returns whether a Kustomization deploys a directory of this repository, or fails to.
    pub(super) fn has_local_kustomization(&self) -> bool {
        self.deployments.iter().any(|deployment| deployment.kustomization().is_some())
            || !self.unfollowed.errors.is_empty()
    }

    /// Returns the sources of the cluster under `None`, and those that it deploys to others under their `kubeConfig`.
    pub(super) fn into_sources(self) -> BTreeMap<Option<Arc<str>>, CollectedSources> {
        let mut sources = BTreeMap::from([(None, self.unfollowed)]);
        for mut deployment in self.deployments.into_current() {
            // A source of variables can have been found after the deployment was indexed.
            configure_sources(&mut deployment, &self.index, &self.variables);
            let destination = deployment.owner.as_ref().and_then(DeployedObject::get_target_destination);
            sources.entry(destination).or_default().append(deployment.collected);
        }
        sources
    }

    /// Indexes the loaded deployments whose sources of variables have all been found. Returns whether there was one.
    fn index_complete_deployments(&mut self) -> bool {
        let has_sources = |kustomization| has_variable_sources(kustomization, &self.index);
        let mut indexes = self.deployments.list_loaded_indexes();
        indexes.retain(|&index| self.deployments[index].kustomization().is_none_or(has_sources));
        self.index_deployments(&indexes)
    }

    /// Indexes the remaining loaded deployments. Returns whether there was one.
    fn index_incomplete_deployments(&mut self) -> bool {
        let indexes = self.deployments.list_loaded_indexes();
        // A Kustomization often deploys the ConfigMap with its own variables, or those of a sibling.
        for object in
            self.parse_deployments(&indexes).into_iter().filter(|object| object.manifest().gvk().group.is_empty())
        {
            self.index.insert(object);
        }
        self.index_deployments(&indexes)
    }

    fn index_deployments(&mut self, indexes: &[usize]) -> bool {
        for object in self.parse_deployments(indexes) {
            match object.kind() {
                "Kustomization" => self.pending_kustomizations.push(object.clone()),
                "HelmRelease" => self.pending_releases.push(object.clone()),
                // Only the Flux Operator can evaluate its templates.
                "ResourceSet" => self.unfollowed.notes.add(NoteKind::NotRendered, object.manifest().object_ref()),
                _ => {}
            }
            self.resolver.record_object(&object);
            self.index.insert(object);
        }
        indexes.iter().for_each(|&index| self.deployments[index].stage = Stage::Indexed);
        !indexes.is_empty()
    }

    /// Returns the objects to index of the deployments at `indexes`, with the variables that are known so far.
    fn parse_deployments(&mut self, indexes: &[usize]) -> Vec<DeployedObject> {
        indexes.iter().for_each(|&index| configure_sources(&mut self.deployments[index], &self.index, &self.variables));
        let parse_deployment = |&index: &usize| {
            parse_indexed_objects(&self.deployments[index], index, self.default_namespace, &self.reader.workspace.cache)
        };
        indexes.par_iter().flat_map_iter(parse_deployment).collect()
    }

    /// Plans the builds of the pending Kustomizations whose source is resolved. Returns whether there was one.
    fn follow_kustomizations(&mut self, evidence: Evidence) -> bool {
        let mut resolved = Vec::new();
        for kustomization in mem::take(&mut self.pending_kustomizations) {
            let key = kustomization.find_reference("spec.sourceRef");
            match key.map_or(Some(Resolution::Foreign), |key| self.resolver.resolve(&key, &self.index, evidence)) {
                Some(resolution) => resolved.push((kustomization, resolution)),
                None => self.pending_kustomizations.push(kustomization),
            }
        }
        let has_progress = !resolved.is_empty();
        let mut plans: Vec<_> = (resolved.into_par_iter())
            .map(|(kustomization, resolution)| (Plan::new(&kustomization, &resolution, self.reader), kustomization))
            .collect();

        // A Kustomization in the root's files counts only if no other one deploys its file, which could change it. The
        // one that deploys its own file comes first, and then those that are nearest to the root.
        let deploys_itself = |plan: &Plan, kustomization: &DeployedObject| match plan {
            Plan::Build { footprint, .. } => {
                self.deployments.get_root_path(kustomization).is_some_and(|path| footprint.contains(path))
            }
            _ => false,
        };
        let mut order: Vec<_> = (plans.iter().enumerate())
            .map(|(position, (plan, kustomization))| {
                let depth = self.deployments.get_root_path(kustomization).map(|path| path.components().count());
                (!deploys_itself(plan, kustomization), depth, position)
            })
            .collect();
        order.sort_unstable();
        for (is_deployed_by_other, _, position) in order {
            let (plan, kustomization) = &mut plans[position];
            let parent = &mut self.deployments[kustomization.deployment_index];
            let is_followed = !is_deployed_by_other || parent.has_children || !parent.is_superseded;
            parent.has_children |= is_followed && is_deployed_by_other;
            if let Plan::Build { footprint, directory, .. } = &*plan {
                self.deployments.supersede_root_builds(footprint, directory);
            }
            if is_followed {
                self.add_plan(kustomization, mem::replace(plan, Plan::Skip));
            }
        }
        let deployments = &self.deployments;
        let is_current = |object: &DeployedObject| {
            let deployment = &deployments[object.deployment_index];
            !deployment.is_superseded || deployment.has_children
        };
        self.pending_kustomizations.retain(is_current);
        has_progress
    }

    fn add_plan(&mut self, kustomization: &DeployedObject, plan: Plan) {
        if matches!(plan, Plan::Foreign | Plan::Build { is_partial: true, .. }) {
            let source = kustomization.find_reference("spec.sourceRef").map(|key| format!(" ({})", key.id));
            let name = kustomization.manifest().object_ref();
            self.unfollowed.notes.add(NoteKind::ForeignSource, format_args!("{name}{}", source.unwrap_or_default()));
        }
        match plan {
            Plan::Build { build, directory, footprint, .. } => {
                if self.admit_owner(kustomization, &directory, "spec.path") {
                    self.footprint.extend(&footprint);
                    self.deployments.add_kustomization(kustomization.clone(), directory, build);
                }
            }
            Plan::Error(field, cause) => self.unfollowed.errors.push(kustomization.build_error(field, cause)),
            Plan::Foreign | Plan::Skip => {}
        }
    }

    /// Returns whether `owner`, which deploys `directory`, is followed. Records an error at `field` for a cycle.
    fn admit_owner(&mut self, owner: &DeployedObject, directory: &Path, field: &str) -> bool {
        let ancestors = self.deployments.list_ancestors(owner);
        self.visited.visit_owner(owner, directory, &ancestors, &self.root.directory).unwrap_or_else(|cause| {
            self.unfollowed.errors.push(owner.build_error(field, cause));
            false
        })
    }

    /// Renders the charts of the pending HelmReleases. Returns whether there was one.
    fn follow_releases(&mut self) -> bool {
        let mut releases = mem::take(&mut self.pending_releases);
        releases.retain(|release| !self.deployments[release.deployment_index].is_superseded);
        let mut charts = Vec::new();
        for release in releases {
            let name = release.manifest().object_ref();
            match LocalChart::find(&release, &mut self.resolver, &self.index) {
                Ok(None) => self.unfollowed.notes.add(NoteKind::RemoteChart, name),
                Err(cause) => self.unfollowed.errors.push(release.build_error("spec.chart.spec.chart", cause)),
                Ok(Some(chart)) if self.reader.workspace.matches_exclude_pattern(&chart.root, true) => {}
                Ok(Some(_)) if self.mode == RenderMode::Verbatim => {
                    self.unfollowed.notes.add(NoteKind::NotRendered, name)
                }
                Ok(Some(chart)) if self.admit_owner(&release, &chart.root, "spec.chart") => {
                    charts.push((release, chart))
                }
                Ok(Some(_)) => {}
            }
        }
        let render_chart =
            |(release, chart): &(_, LocalChart)| chart.render(release, &self.index, self.reader.workspace, self.policy);
        let outputs: Vec<_> = charts.par_iter().map(render_chart).collect();
        let has_progress = !charts.is_empty();
        for ((release, chart), (collected, dependency_roots)) in charts.into_iter().zip(outputs) {
            self.footprint.chart_roots.extend(dependency_roots.into_iter().chain([chart.root.clone()]));
            self.deployments.add_release(release, chart.root, collected);
        }
        has_progress
    }
}
