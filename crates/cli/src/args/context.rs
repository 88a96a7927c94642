//! `--context` and `--cluster`: the current state of the cluster.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::slice;

use clap::Args;
use mcpg_loader::{ClusterClient, Clusters, CollectedSources, ListTarget, LoadOptions, Project, collect_clusters};
use mcpg_policies::graph::PLUGIN_USER_RESOURCES;
use mcpg_policies::model::{mirror, tenant};
use mcpg_policies::{Policy, Settings};

use super::cluster::ClusterArgs;
use crate::error::Result;
use crate::progress::TerminalProgress;

/// The sources of each Flux cluster. The key `None` has all others, including those of the live cluster.
pub(crate) type SourcesByCluster = BTreeMap<Option<String>, CollectedSources>;

#[derive(Args, Clone)]
pub(crate) struct ContextArgs {
    /// The current state of the cluster, as manifests or a snapshot. It is looked up but not checked. Can be repeated
    #[arg(long = "context", value_name = "PATH", id = "context")]
    pub(crate) paths: Vec<PathBuf>,
    /// Read the context from the live cluster with kubectl
    #[arg(long = "cluster")]
    use_cluster: bool,
    #[command(flatten)]
    pub(crate) cluster: ClusterArgs,
}

impl ContextArgs {
    /// Returns the client of the live cluster, or `None` without `--cluster`.
    pub(crate) fn create_live_client(&self) -> Option<ClusterClient> {
        self.use_cluster.then(|| self.cluster.create_client())
    }

    /// Loads the objects that can load a plugin. Without `--context`, they are those of the live cluster.
    ///
    /// Each path is loaded on its own, a directory with its project file. Its errors are part of the result.
    pub(crate) fn load_plugin_sources(&self) -> Result<SourcesByCluster> {
        let mut sources = SourcesByCluster::new();
        if self.use_cluster || self.paths.is_empty() {
            let resources = PLUGIN_USER_RESOURCES.into_iter().chain([&mirror::RESOURCE, &tenant::RESOURCE]);
            let targets: Vec<_> = resources.filter_map(ListTarget::from_resource).collect();
            sources.entry(None).or_default().sources =
                self.cluster.create_client().list_objects(&targets, &TerminalProgress)?;
        }
        // With a policy, a kustomization that has no kind of a built-in rule is not rendered.
        let policy = Policy::new([], Settings::default());
        for path in &self.paths {
            let project = if path.is_dir() { Project::discover(path)? } else { Project::default() };
            let options = LoadOptions { policy: Some(&policy), ..LoadOptions::new(&project, &TerminalProgress) };
            let Clusters { clusters, undeployed, unassigned, .. } =
                collect_clusters(slice::from_ref(path), &[], options);
            let deployed = clusters.into_iter().map(|cluster| (cluster.name, cluster.collected));
            for (name, collected) in deployed.chain(undeployed.into_iter().chain([unassigned]).map(|part| (None, part)))
            {
                sources.entry(name).or_default().append(collected);
            }
        }
        Ok(sources)
    }

    pub(crate) fn is_specified(&self) -> bool {
        self.use_cluster || !self.paths.is_empty()
    }
}
