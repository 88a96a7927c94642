//! The check that the three panes describe.

use std::collections::HashSet;

use mcpg_check::{ChangeSet, ClusterUpdate, Linter, ManifestSet, ObjectRef, Report};

/// A change to the stored objects of `linter`.
pub(crate) struct PaneCheck<'a> {
    pub(crate) linter: Linter<'a>,
    pub(crate) manifests: &'a ManifestSet<'a>,
    /// The stored objects that are marked as deleted.
    pub(crate) deleted_refs: HashSet<ObjectRef<'a>>,
}

impl<'a> PaneCheck<'a> {
    /// Returns the change with the stored objects as its base.
    pub(crate) fn plan_update(&self) -> ClusterUpdate<'a> {
        self.linter.plan_update(self.manifests, &self.deleted_refs)
    }

    /// Evaluates the change. As in the CLI, only a deletion needs a base.
    pub(crate) fn run(&self) -> (Report<'a>, ChangeSet<'a>) {
        if self.deleted_refs.is_empty() {
            let change_set = self.linter.plan_changes(self.manifests);
            (self.linter.run_plan(self.manifests, &change_set), change_set)
        } else {
            let update = self.plan_update();
            (self.linter.run_update(&update), update.change_set)
        }
    }
}
