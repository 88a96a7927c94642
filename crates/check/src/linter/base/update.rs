//! A change whose base is the cluster itself, and not an earlier version of the checked files.

use std::collections::HashSet;

use super::pairing::BaseDiff;
use crate::linter::change_set::ChangeSet;
use crate::manifest_set::ManifestSet;
use crate::object_ref::ObjectRef;

/// Applies manifests to the stored objects, and deletes some of those.
///
/// It equals a check with the stored objects as the context, and with a base that has those that are replaced or deleted.
pub struct ClusterUpdate<'a> {
    pub change_set: ChangeSet<'a>,
    pub(in crate::linter) manifests: &'a ManifestSet<'a>,
    pub(in crate::linter) diff: BaseDiff<'a>,
}

impl<'a> ClusterUpdate<'a> {
    /// `change_set` applies `manifests` to the stored objects, and `base` applies nothing to them.
    pub(in crate::linter) fn new(
        manifests: &'a ManifestSet<'a>,
        mut change_set: ChangeSet<'a>,
        mut base: ChangeSet<'a>,
        deleted_refs: &HashSet<ObjectRef>,
    ) -> Self {
        // The object of a snapshot lacks values, which only its role as the context's version accounts for.
        let replaced = change_set.replaced.iter().filter(|object| object.is_authored());
        let replaced_refs: HashSet<_> = replaced.map(|object| object.object_ref()).collect();
        base.rewrite_stored_objects(|object| {
            let object_ref = object.object_ref();
            replaced_refs.contains(&object_ref) || deleted_refs.contains(&object_ref)
        });
        let diff = BaseDiff::new(ManifestSet::empty(), base, manifests, &mut change_set, true);
        ClusterUpdate { change_set, manifests, diff }
    }
}
