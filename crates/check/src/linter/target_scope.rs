//! The role of a manifest set in a check of several clusters.

use crate::note::Notes;

/// Describes the manifests of [`Linter::run_target`](crate::Linter::run_target).
#[derive(Clone, Copy, Debug)]
pub struct TargetScope<'a> {
    /// `None` for the only cluster, and for manifests that no cluster deploys.
    pub cluster_name: Option<&'a str>,
    /// Whether only the base has the cluster.
    pub is_removed: bool,
    /// The content that was intentionally not loaded.
    pub notes: &'a Notes,
    /// The number of objects that were not loaded, because they cannot affect a check.
    pub skipped_count: usize,
}
