//! `--crds` and `--crds-from-cluster`: the schemas that are applied to objects before the rules.

use std::path::PathBuf;

use clap::Args;
use mcpg_loader::{load_cluster_crds, load_crds};
use mcpg_schema::CrdRegistry;

use super::cluster::ClusterArgs;
use crate::error::Result;
use crate::progress::TerminalProgress;

#[derive(Args, Clone)]
pub(crate) struct CrdArgs {
    /// CRDs that replace or extend the built-in MCPG CRDs. Can be repeated
    #[arg(long = "crds", value_name = "FILE|URL")]
    paths_or_urls: Vec<PathBuf>,
    /// Use every CRD that is installed in the cluster
    #[arg(long)]
    crds_from_cluster: bool,
}

impl CrdArgs {
    /// Loads the built-in CRDs, then those of `cluster`, then each `--crds`. A later CRD replaces an earlier one.
    pub(crate) fn load_registry(&self, cluster: &ClusterArgs) -> Result<CrdRegistry> {
        let mut registry = CrdRegistry::built_in();
        if self.crds_from_cluster {
            load_cluster_crds(&mut registry, &cluster.create_client(), &TerminalProgress)?;
        }
        for path_or_url in &self.paths_or_urls {
            load_crds(&mut registry, path_or_url, &TerminalProgress)?;
        }
        Ok(registry)
    }
}
