//! The interface through which a caller observes long operations.

/// An operation that can take long enough to show to a user.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Task<'a> {
    /// Has one step for each kustomization.
    RenderKustomizations { count: usize },
    /// Has one step for each kind.
    ListObjects { kind_count: usize },
    /// Has no steps.
    DownloadCrds,
    /// Has no steps.
    HashFile,
    /// Has no steps. It starts once the work tree is loaded.
    LoadBase,
    /// Has no steps.
    ParseManifests,
    /// Has no steps. The `index` of a cluster is less than `cluster_count`.
    CheckTarget { cluster_name: Option<&'a str>, index: usize, cluster_count: usize },
}

/// Observes the tasks that this crate runs.
pub trait Progress {
    /// Called when `task` starts. The returned value is dropped when the task ends, even if it fails.
    fn start_task(&self, task: Task) -> Box<dyn TaskProgress>;
}

/// Observes one running [`Task`].
pub trait TaskProgress: Sync {
    /// Called once for each completed step, from any thread.
    fn complete_step(&self);
}

/// A [`Progress`] that ignores every task.
#[derive(Clone, Copy, Debug)]
pub struct NoProgress;

impl Progress for NoProgress {
    fn start_task(&self, _: Task) -> Box<dyn TaskProgress> {
        Box::new(NoProgress)
    }
}

impl TaskProgress for NoProgress {
    fn complete_step(&self) {}
}
