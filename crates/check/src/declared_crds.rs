//! Registers the CRDs that are among a set of objects.

use std::collections::HashSet;
use std::sync::Arc;

use mcpg_policies::value::Value;
use mcpg_schema::{Crd, CrdRegistry};

use crate::manifest::Manifest;
use crate::note::{NoteKind, Notes};

/// Returns `crds` with each CRD in `objects` that defines the kind of another one, which takes precedence.
///
/// `build_crd` returns `None` for an incomplete CRD, such as a patch for one, which is added to `notes` instead.
pub(crate) fn add_declared_crds<'m>(
    crds: &CrdRegistry,
    objects: impl Iterator<Item = &'m Manifest<'m>> + Clone,
    notes: &mut Notes,
    mut build_crd: impl FnMut(&Value) -> Option<Arc<Crd>>,
) -> CrdRegistry {
    let mut crds = crds.clone();
    let definitions: Vec<_> = objects.clone().filter(|object| object.is_crd()).collect();
    if definitions.is_empty() {
        return crds;
    }
    // A repository can vendor hundreds of CRDs, so only the schemas that it uses are built.
    let used_kinds: HashSet<_> = objects.map(Manifest::gvk).map(|gvk| (gvk.group, gvk.kind)).collect();
    let is_used = |definition: &&Manifest| {
        let get_str = |path| definition.value.get_str(path);
        get_str("spec.group").zip(get_str("spec.names.kind")).is_some_and(|kind| used_kinds.contains(&kind))
    };
    for definition in definitions.into_iter().filter(is_used) {
        match build_crd(&definition.value) {
            Some(crd) => crds.insert(crd),
            None => {
                let name = definition.object_ref();
                notes.add(NoteKind::Schema, format_args!("{name} (a served version has no schema)"));
            }
        }
    }
    crds
}
