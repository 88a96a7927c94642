//! Finds the misspelled fields that change the result of a lookup.
//!
//! A stored object is not checked, so nothing else reports such a field, and a misspelled limit would read as no limit.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use mcpg_policies::display::find_near_miss;
use mcpg_policies::registry;
use mcpg_policies::store::{ErasedIndex, IndexBucket, LookupError, ObjectStore};
use mcpg_policies::value::{CursorState, FieldPath, Opaque, PathSegment, Value, track_opaque_reads};
use mcpg_schema::{SchemaError, SchemaErrorKind};

use super::lookup_tracking::record_lookup;
use super::probe::to_owned_key;
use crate::error::{InputError, InputErrorKind};
use crate::manifest::Manifest;

/// An unknown field of a stored object, whose name resembles one that an index reads.
pub(super) struct MisspelledField<'a> {
    pub(super) object: &'a Manifest<'a>,
    pub(super) path: &'a FieldPath,
    expected_name: &'a str,
    is_looked_up: AtomicBool,
}

impl MisspelledField<'_> {
    pub(super) fn to_error(&self) -> InputError {
        InputError::new(InputErrorKind::MisspelledField {
            object: self.object.object_ref().to_string(),
            path: self.path.clone(),
            expected_name: self.expected_name.into(),
        })
    }
}

/// The address of an index, and a key. `None` stands for every key.
type Lookup = (usize, Option<Vec<String>>);

/// The misspelled fields of the stored objects, and the lookups that they affect.
#[derive(Default)]
pub(super) struct MisspelledFields<'a> {
    fields: Vec<MisspelledField<'a>>,
    field_indexes_by_lookup: HashMap<Lookup, Vec<usize>>,
}

impl<'a> MisspelledFields<'a> {
    /// Finds the fields in `stored_objects`. An unknown field that a cluster has stored is newer than the schema.
    pub(super) fn new(stored_objects: &[&'a Manifest<'a>]) -> Self {
        let mut misspelled_fields = MisspelledFields::default();
        for &object in stored_objects.iter().filter(|object| object.is_authored()) {
            for SchemaError { path, kind } in &object.schema_errors {
                if let SchemaErrorKind::UnknownField { suggestion: Some(name) } = kind
                    && let Some(PathSegment::Key(key)) = path.segments().last()
                    && find_near_miss(key, [name.as_str()]).is_some()
                {
                    misspelled_fields.add_field(object, path, name);
                }
            }
        }
        misspelled_fields
    }

    pub(super) fn is_empty(&self) -> bool {
        self.fields.is_empty()
    }

    /// Returns the fields that a lookup in an [`ObservedStore`] would have read if they were spelled correctly.
    pub(super) fn iter_looked_up(&self) -> impl Iterator<Item = &MisspelledField<'a>> {
        self.fields.iter().filter(|field| field.is_looked_up.load(Ordering::Relaxed))
    }

    fn add_field(&mut self, object: &'a Manifest<'a>, path: &'a FieldPath, expected_name: &'a str) {
        let Some((_, parent_segments)) = path.segments().split_last() else { return };
        let expected_path: FieldPath =
            parent_segments.iter().cloned().chain([PathSegment::Key(expected_name.into())]).collect();
        let mut corrected = object.value.clone();
        corrected.set(&expected_path, Value::Opaque(Arc::new(Opaque::unknown())));
        for &index in registry::indexes().iter().filter(|index| index.resource.matches(&object.gvk())) {
            let mut keys = Vec::new();
            let ((), key_reads) = track_opaque_reads(|| {
                index
                    .visit_keys(CursorState::default().root(&corrected), &mut |key| keys.push(Some(to_owned_key(key))));
            });
            if !key_reads.is_empty() {
                keys = vec![None];
            } else if !index.fields.iter().any(|field| is_overlapping(field, &expected_path)) {
                continue;
            }
            for key in keys {
                self.field_indexes_by_lookup.entry((get_address(index), key)).or_default().push(self.fields.len());
            }
        }
        self.fields.push(MisspelledField { object, path, expected_name, is_looked_up: AtomicBool::new(false) });
    }
}

/// A store that records which misspelled fields its lookups affect.
pub(super) struct ObservedStore<'a, S> {
    pub(super) store: S,
    pub(super) misspelled_fields: MisspelledFields<'a>,
}

impl<S: ObjectStore> ObjectStore for ObservedStore<'_, S> {
    fn lookup(&self, index: &'static ErasedIndex, key: &[&str]) -> Result<Arc<IndexBucket>, LookupError> {
        record_lookup(index, key);
        let MisspelledFields { fields, field_indexes_by_lookup } = &self.misspelled_fields;
        if !field_indexes_by_lookup.is_empty() {
            let lookups = [None, Some(to_owned_key(key))].map(|key| (get_address(index), key));
            for field_indexes in lookups.iter().filter_map(|lookup| field_indexes_by_lookup.get(lookup)) {
                field_indexes
                    .iter()
                    .for_each(|&field_index| fields[field_index].is_looked_up.store(true, Ordering::Relaxed));
            }
        }
        self.store.lookup(index, key)
    }
}

/// Returns whether `path` is the field at `dotted_path`, its ancestor or its descendant. List indexes are ignored.
fn is_overlapping(dotted_path: &str, path: &FieldPath) -> bool {
    let keys =
        path.segments().iter().filter_map(|segment| if let PathSegment::Key(key) = segment { Some(key) } else { None });
    keys.zip(dotted_path.split('.')).all(|(key, expected)| key == expected)
}

fn get_address(index: &ErasedIndex) -> usize {
    std::ptr::from_ref(index).addr()
}
