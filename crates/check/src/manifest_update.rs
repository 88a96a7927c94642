//! Updates a manifest set, and parses only the sources that have changed.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::{mem, slice};

use mcpg_schema::{Crd, CrdRegistry};

use crate::declared_crds::add_declared_crds;
use crate::manifest::{Manifest, Revision};
use crate::manifest_set::{ManifestSet, UpdateState, is_excluded};
use crate::note::Notes;
use crate::parallel;
use crate::parse::parse_source;
use crate::source::SourceFile;

/// The result of parsing one source, including its excluded objects.
type Part = ManifestSet<'static>;

impl ManifestSet<'static> {
    /// Makes this set equal to the result of [`parse`](Self::parse).
    ///
    /// A source that the previous update had is not parsed again, unless the CRD of one of its objects has changed. An
    /// unchanged object keeps its result in a [`ResultCache`](crate::ResultCache), even if its source has changed.
    pub fn update(&mut self, sources: &[SourceFile], crds: &CrdRegistry, default_namespace: Option<&str>) {
        let mut previous = mem::take(self);
        if previous.update_state.default_namespace.as_deref() != default_namespace {
            previous = Self::default();
        }
        let previous_crds = if previous.sources.is_empty() { crds.clone() } else { previous.crds.clone() };
        let previous_definitions = mem::take(&mut previous.update_state.declared_crds);
        let (reused_parts, mut replaced_parts) = select_parts(previous.into_parts(), sources);
        let parts = parallel::map(sources.iter().zip(reused_parts).collect(), |(source, part)| {
            part.unwrap_or_else(|| parse_part(source, &previous_crds, default_namespace))
        });

        // The CRDs depend on all objects, so they are known only after each source has been parsed.
        let (mut declared_crds, mut crd_notes) = (Vec::new(), Notes::default());
        let objects = parts.iter().flat_map(|part| &part.objects);
        let crds = add_declared_crds(crds, objects, &mut crd_notes, |definition| {
            let (value, crd) = match previous_definitions.iter().find(|(value, _)| value == definition) {
                Some(entry) => entry.clone(),
                None => (definition.to_static(), Arc::new(Crd::from_object(definition)?)),
            };
            declared_crds.push((value, Arc::clone(&crd)));
            Some(crd)
        });
        let has_same_crds = crds.ptr_eq(&previous_crds);
        let results = parallel::map(sources.iter().zip(parts).collect(), |(source, part)| {
            let has_current_crd = |object: &Manifest| object.has_crd(crds.find_crd(&object.gvk()));
            match has_same_crds || part.objects.iter().all(has_current_crd) {
                true => (part, None),
                false => (parse_part(source, &crds, default_namespace), Some(part)),
            }
        });
        let (mut parts, outdated_parts): (Vec<_>, Vec<_>) = results.into_iter().unzip();
        replaced_parts.extend(outdated_parts.into_iter().flatten());
        assign_revisions(&mut parts, &replaced_parts);

        let default_namespace = default_namespace.map(String::from);
        let update_state = UpdateState { parts: Vec::new(), declared_crds, default_namespace };
        *self = ManifestSet { sources: sources.to_vec().into(), crds, update_state, ..Self::default() };
        self.objects.reserve(parts.iter().map(|part| part.objects.len()).sum());
        parts.into_iter().for_each(|part| self.add_part(part));
        self.notes.extend(&crd_notes);
    }

    /// Moves the objects of `part` to this set, except the excluded ones.
    fn add_part(&mut self, mut part: Part) {
        let source_index = self.update_state.parts.len();
        // The pattern is exhaustive, so that a new field cannot be left out.
        let ManifestSet {
            sources,
            objects,
            incomplete_objects,
            errors,
            notes,
            exported_kinds,
            skipped_count,
            crds: _,
            update_state: _,
        } = &mut part;
        let set_source_index = |object| Manifest { source_index, ..object };
        self.objects.extend(objects.extract_if(.., |object| !is_excluded(object, &sources[0])).map(set_source_index));
        objects.shrink_to_fit();
        self.incomplete_objects.extend(incomplete_objects.iter().cloned().map(set_source_index));
        self.errors.extend_from_slice(errors);
        self.notes.extend(notes);
        self.skipped_count += *skipped_count;
        if let Some(kinds) = exported_kinds {
            self.exported_kinds.get_or_insert_default().0.extend_from_slice(&kinds.0);
        }
        self.update_state.parts.push(part);
    }

    /// Reverses [`add_part`](Self::add_part). The objects that were added by other means are dropped.
    fn into_parts(self) -> Vec<Part> {
        let mut parts = self.update_state.parts;
        for object in self.objects {
            if let Some(part) = parts.get_mut(object.source_index) {
                part.objects.push(object);
            }
        }
        parts
    }
}

/// Returns the item of `parts` for each of `sources` that has one, and the remaining items.
fn select_parts(parts: Vec<Part>, sources: &[SourceFile]) -> (Vec<Option<Part>>, Vec<Part>) {
    let mut parts_by_name = HashMap::<_, Vec<_>>::with_capacity(parts.len());
    for part in parts {
        parts_by_name.entry(part.sources[0].name.clone()).or_default().push(part);
    }
    let take_part = |source: &SourceFile| {
        let candidates = parts_by_name.get_mut(&source.name)?;
        let index = candidates.iter().position(|part| part.sources[0] == *source)?;
        Some(candidates.swap_remove(index))
    };
    let selected_parts = sources.iter().map(take_part).collect();
    (selected_parts, parts_by_name.into_values().flatten().collect())
}

fn parse_part(source: &SourceFile, crds: &CrdRegistry, default_namespace: Option<&str>) -> Part {
    let mut part = ManifestSet::from_unprepared_items(slice::from_ref(source), vec![parse_source(source)]);
    part.crds = crds.clone();
    part.prepare_objects(default_namespace);
    part.into_owned()
}

/// Gives each new object of `parts` the revision of an equivalent one in `replaced_parts`, or else a new revision.
fn assign_revisions(parts: &mut [Part], replaced_parts: &[Part]) {
    static NEXT_REVISION: AtomicU64 = AtomicU64::new(0);

    let replaced_objects = replaced_parts.iter().flat_map(|part| &part.objects);
    let mut objects_by_ref: HashMap<_, _> =
        replaced_objects.map(|object| (object.object_ref().to_string(), object)).collect();
    for object in parts.iter_mut().flat_map(|part| &mut part.objects).filter(|object| object.revision.is_none()) {
        let replaced = objects_by_ref.remove(&object.object_ref().to_string());
        let revision = replaced.filter(|replaced| is_equivalent(replaced, object)).and_then(|object| object.revision);
        object.revision = revision.or_else(|| Some(Revision(NEXT_REVISION.fetch_add(1, Ordering::Relaxed))));
    }
}

/// Returns whether both objects are certain to have the same findings, and the same effect on other objects.
fn is_equivalent(first: &Manifest, second: &Manifest) -> bool {
    let is_determined_by_value = |object: &&Manifest| {
        object.is_authored()
            && object.is_schema_valid()
            && !object.has_unknown_values()
            && object.get_substitution_errors().is_empty()
    };
    [first, second].iter().all(is_determined_by_value)
        && first.value == second.value
        && first.has_crd(second.crd.as_ref())
}
