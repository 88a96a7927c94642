//! The audit of a live cluster, which `audit` reports and `waive` writes exceptions for.

use mcpg_check::{Linter, ManifestSet, Report, SourceFile};
use mcpg_loader::ClusterClient;
use mcpg_policies::Policy;
use mcpg_schema::CrdRegistry;

use crate::clock::get_current_time;
use crate::error::Result;
use crate::progress::TerminalProgress;

/// The objects of a cluster that the rules of a policy evaluate or look up.
pub(crate) struct StoredObjects(Vec<SourceFile>);

impl StoredObjects {
    pub(crate) fn list(client: &ClusterClient, policy: &Policy) -> Result<Self> {
        Ok(Self(client.list_policy_objects(policy, &TerminalProgress)?))
    }

    /// Evaluates the objects with `policy`, and passes the report to `inspect`.
    pub(crate) fn audit<T>(&self, policy: &Policy, allow_empty: bool, inspect: impl FnOnce(Report) -> T) -> T {
        // No schema is applied: stored objects passed the cluster's CRDs, which can be newer than the built-in ones.
        let manifests = ManifestSet::parse(&self.0, &CrdRegistry::default(), None);
        let linter = Linter { allow_empty, allow_no_tenants: true, ..Linter::new(policy, get_current_time()) };
        inspect(linter.run(&manifests))
    }
}
