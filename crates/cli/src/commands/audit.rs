//! `audit`: evaluates the objects that the live cluster stores.

use clap::Args;
use mcpg_check::ExitStatus;

use crate::args::{ClusterArgs, SettingsArgs};
use crate::audit::StoredObjects;
use crate::error::Result;
use crate::output::ReportArgs;

#[derive(Args)]
pub(super) struct AuditArgs {
    #[command(flatten)]
    settings: SettingsArgs,
    #[command(flatten)]
    cluster: ClusterArgs,
    /// Pass even if no object in the cluster matches a rule
    #[arg(long)]
    allow_empty: bool,
    #[command(flatten)]
    pub(super) report: ReportArgs,
}

impl AuditArgs {
    pub(super) fn run(&self) -> Result<ExitStatus> {
        let (policy, _) = self.settings.load_policy()?;
        StoredObjects::list(&self.cluster.create_client(), &policy)?.audit(&policy, self.allow_empty, |report| {
            self.report.print_report(&mut self.report.select_tenant(report, self.allow_empty))
        })
    }
}
