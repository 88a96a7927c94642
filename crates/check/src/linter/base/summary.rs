//! Counts the changed objects, and lists the changes of access.

use std::collections::{BTreeSet, HashSet};

use mcpg_policies::graph::{GraphNode, ObjectKey, Target};
use mcpg_policies::model::{gateway, plugin_set};

use super::pairing::{BaseDiff, DiffEntry};
use crate::access::{AccessChange, AccessState, affects_access};
use crate::comparison::{ChangeKind, Comparison};
use crate::linter::change_set::ChangeSet;
use crate::manifest::Manifest;
use crate::note::{NoteKind, Notes};
use crate::parallel;

/// Returns what `change_set` changes relative to the base, and adds what could not be compared to `notes`.
pub(in crate::linter) fn summarize_changes<'a>(
    change_set: &'a ChangeSet<'a>,
    diff: &'a BaseDiff<'a>,
    notes: &mut Notes,
) -> Comparison {
    let (mut comparison, mut affected) = (Comparison::default(), AffectedGateways::default());
    for DiffEntry { kind, subject, base_version } in diff.iter_entries(change_set) {
        comparison.counts.add(kind);
        if kind != ChangeKind::Unchanged && affects_access(&subject.object.gvk()) {
            let old_object = base_version.map(|version| version.object).or(subject.old_object);
            old_object.into_iter().chain([subject.object]).for_each(|object| affected.add_object(object));
        }
    }
    for error in diff.base.errors.iter().filter(|error| !change_set.errors.contains(error)) {
        let location = error.locations.first().map(|location| format!(" ({location})")).unwrap_or_default();
        notes.add(NoteKind::BaseError, format_args!("{}{location}", error.kind));
    }
    if !diff.is_deployed {
        return comparison;
    }
    comparison.is_access_incomplete = !diff.is_base_complete() || !change_set.errors.is_empty();
    // An object that could not be loaded would look deleted.
    if affected.is_empty() || !change_set.errors.is_empty() {
        return comparison;
    }

    let compute_access = |state: &ChangeSet<'a>| {
        AccessState::new(state.iter_final_objects().map(|(object, _)| object), |key| affected.contains(key))
    };
    let (before, after) = parallel::join(|| compute_access(&diff.base), || compute_access(change_set));
    comparison.access_changes = AccessChange::list(&before, &after);
    for change in AccessChange::list_widened_by_replacement(&before, &after) {
        notes.add(NoteKind::ReplacedGateway, change);
    }
    for (_, gap) in before.gaps.iter().chain(&after.gaps) {
        notes.add(NoteKind::UnknownAccess, gap);
        comparison.is_access_incomplete = true;
    }
    for name in
        affected.names.iter().filter(|&name| !before.gateways.contains_key(name) && !after.gateways.contains_key(name))
    {
        notes.add(NoteKind::MissingGateway, name);
        comparison.is_access_incomplete = true;
    }
    comparison
}

/// The gateways whose access the changed objects can affect.
#[derive(Default)]
struct AffectedGateways<'a> {
    /// Each is `namespace/name`.
    names: BTreeSet<String>,
    /// Any gateway in the namespace of a plugin set can use it.
    plugin_set_namespaces: HashSet<Option<&'a str>>,
}

impl<'a> AffectedGateways<'a> {
    fn add_object(&mut self, object: &'a Manifest<'a>) {
        let Some(node) = GraphNode::new(0, &object.value) else { return };
        if *node.key.resource == plugin_set::RESOURCE {
            self.plugin_set_namespaces.insert(node.key.namespace);
        }
        let targets = node.edges().iter().filter_map(|edge| match edge.target() {
            Target::Object(key) => Some(key),
            Target::PluginId(_) | Target::InlinePlugin(_) => None,
        });
        let gateways = targets.chain([node.key]).filter(|key| *key.resource == gateway::RESOURCE);
        self.names.extend(gateways.map(ObjectKey::format_name));
    }

    fn contains(&self, gateway: ObjectKey) -> bool {
        self.plugin_set_namespaces.contains(&gateway.namespace) || self.names.contains(&gateway.format_name())
    }

    fn is_empty(&self) -> bool {
        self.names.is_empty() && self.plugin_set_namespaces.is_empty()
    }
}
