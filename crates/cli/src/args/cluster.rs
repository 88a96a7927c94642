//! `--kube-context`.

use clap::Args;
use mcpg_loader::ClusterClient;

#[derive(Args, Clone)]
pub(crate) struct ClusterArgs {
    /// The kubeconfig context to use instead of the current context
    #[arg(long, value_name = "NAME")]
    kube_context: Option<String>,
}

impl ClusterArgs {
    pub(crate) fn create_client(&self) -> ClusterClient {
        ClusterClient::new(self.kube_context.clone())
    }
}
