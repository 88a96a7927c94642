//! Pairs each checked object with its version in the base.

use std::collections::{HashMap, HashSet, VecDeque};

use super::unlisted::find_unlisted_objects;
use crate::comparison::ChangeKind;
use crate::flux::list_synced_objects;
use crate::linter::change_set::{Change, ChangeSet};
use crate::manifest::Manifest;
use crate::manifest_set::ManifestSet;
use crate::note::NoteKind;
use crate::parallel;

/// The difference between the base and the checked files.
pub(in crate::linter) struct BaseDiff<'a> {
    /// The base, as a change to the same context as the checked files.
    pub(in crate::linter) base: ChangeSet<'a>,
    /// For each change of the checked files, its kind and the index of its version in `base.changes`.
    pairs: Vec<(ChangeKind, Option<usize>)>,
    /// Indexes into `base.changes`.
    deleted_indexes: Vec<usize>,
    /// Whether a cluster has the objects. If not, a change to one affects no other.
    pub(super) is_deployed: bool,
}

/// One object, in the checked files or in the base.
#[derive(Clone, Copy)]
pub(super) struct DiffEntry<'a> {
    pub(super) kind: ChangeKind,
    /// The checked version, or that of the base for a deleted object.
    pub(super) subject: &'a Change<'a>,
    /// The version of the base. `None` for a created object.
    pub(super) base_version: Option<&'a Change<'a>>,
}

impl<'a> BaseDiff<'a> {
    /// Compares the change set `base` of `base_manifests` with the `change_set` of `manifests`, and makes the latter
    /// relative to the base.
    pub(in crate::linter) fn new(
        base_manifests: &'a ManifestSet<'a>,
        base: ChangeSet<'a>,
        manifests: &'a ManifestSet<'a>,
        change_set: &mut ChangeSet<'a>,
        is_deployed: bool,
    ) -> Self {
        let unlisted_refs = find_unlisted_objects(base_manifests, manifests);
        for change in change_set.changes.extract_if(.., |change| unlisted_refs.contains(&change.object.object_ref())) {
            change_set.notes.add(NoteKind::Unlisted, change.object.object_ref());
        }

        // Objects without a name, and the versions that several Kustomizations deploy, are paired in order.
        let mut unpaired_indexes = HashMap::<_, VecDeque<_>>::with_capacity(base.changes.len());
        for (index, change) in base.changes.iter().enumerate() {
            unpaired_indexes.entry(change.object.object_ref()).or_default().push_back(index);
        }
        let take_index = |change: &Change<'a>| unpaired_indexes.get_mut(&change.object.object_ref())?.pop_front();
        let base_indexes: Vec<_> = change_set.changes.iter().map(take_index).collect();
        let pairs = parallel::map(change_set.changes.iter().zip(base_indexes).collect(), |(change, base_index)| {
            (classify_write(change, base_index.map(|index| &base.changes[index])), base_index)
        });

        let mut deleted_indexes: Vec<_> = unpaired_indexes.into_values().flatten().collect();
        // An object that could not be loaded would look deleted.
        if !change_set.errors.is_empty() || !is_deployed {
            deleted_indexes.clear();
        } else if !deleted_indexes.is_empty() {
            let authored = manifests.objects().iter().filter(|object| object.is_authored());
            let synced_refs = authored.clone().filter_map(list_synced_objects).flatten();
            let remaining_refs: HashSet<_> = authored
                .map(Manifest::object_ref)
                .filter(|object_ref| !unlisted_refs.contains(object_ref))
                .chain(synced_refs)
                .collect();
            deleted_indexes.retain(|&index| !remaining_refs.contains(&base.changes[index].object.object_ref()));
            deleted_indexes.sort_unstable();
        }

        for (index, &(kind, base_index)) in pairs.iter().enumerate() {
            if let (ChangeKind::Updated, Some(base_index)) = (kind, base_index) {
                change_set.validate_as_update(index, manifests, base.changes[base_index].value());
            }
        }
        let diff = BaseDiff { base, pairs, deleted_indexes, is_deployed };
        let written =
            change_set.changes.iter().zip(&diff.pairs).filter(|(_, (kind, _))| *kind != ChangeKind::Unchanged);
        let written: Vec<_> = written.map(|(change, _)| change.object).collect();
        change_set.set_modifications(&written, &Vec::from_iter(diff.iter_deleted()));
        diff
    }

    pub(in crate::linter) fn iter_deleted(&self) -> impl Iterator<Item = &'a Manifest<'a>> {
        self.deleted_indexes.iter().map(|&index| self.base.changes[index].object)
    }

    /// Returns the kind of each of the [entries](Self::iter_entries).
    pub(in crate::linter) fn iter_change_kinds(&self) -> impl Iterator<Item = ChangeKind> {
        self.pairs.iter().map(|&(kind, _)| kind).chain(self.deleted_indexes.iter().map(|_| ChangeKind::Deleted))
    }

    /// Returns whether the whole base was loaded. A violation in a partial state can be the effect of what is missing.
    pub(super) fn is_base_complete(&self) -> bool {
        self.base.errors.is_empty()
    }

    /// Returns an entry for each change of `change_set`, followed by the deleted objects.
    pub(super) fn iter_entries(&'a self, change_set: &'a ChangeSet<'a>) -> impl Iterator<Item = DiffEntry<'a>> {
        let writes = change_set.changes.iter().zip(&self.pairs).map(|(subject, &(kind, base_index))| DiffEntry {
            kind,
            subject,
            base_version: base_index.map(|index| &self.base.changes[index]),
        });
        let deleted = self.deleted_indexes.iter().map(|&index| &self.base.changes[index]);
        writes.chain(deleted.map(|subject| DiffEntry {
            kind: ChangeKind::Deleted,
            subject,
            base_version: Some(subject),
        }))
    }
}

fn classify_write(change: &Change, base_version: Option<&Change>) -> ChangeKind {
    let Some(base_version) = base_version else { return ChangeKind::Created };
    // A pruned field, or an expression that could not be substituted, is only in the errors.
    let is_unchanged = change.value().semantic_eq(base_version.value())
        && change.validation.errors == base_version.validation.errors
        && change.object.get_substitution_errors() == base_version.object.get_substitution_errors();
    if is_unchanged { ChangeKind::Unchanged } else { ChangeKind::Updated }
}
