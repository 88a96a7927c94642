//! The object stores of a probe.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use mcpg_policies::registry;
use mcpg_policies::store::{ErasedIndex, IndexBucket, IndexTable, LookupError, ObjectStore};
use mcpg_policies::value::{Opaque, Value};

use super::dependency::Dependency;
use super::index_analysis::IndexAnalysis;
use crate::linter::lookup_tracking::record_lookup;
use crate::manifest::Manifest;
use crate::resources::find_indexed_resource;
use crate::unknown::{UnknownField, is_identity_path};

/// Replaces an unknown name or namespace in a probe. No check runs on an object in which they are opaque.
pub(super) const SUBSTITUTE_NAME: &str = "unknown-name";

/// The value that a probe assumes for every unknown integer.
#[derive(Clone, Copy)]
pub(super) enum IntegerBound {
    Min,
    Max,
}

impl IntegerBound {
    /// Returns the value of `field` at this bound, or `None` if it is not an integer.
    pub(super) fn apply_to(self, field: &UnknownField) -> Option<Value<'static>> {
        let number = match self {
            IntegerBound::Min => 0,
            IntegerBound::Max => i32::MAX,
        };
        field.is_integer().then_some(Value::Int(number.into()))
    }
}

/// The objects of a cluster state that rules can look up, analyzed for unknown values.
pub(in crate::linter) struct UnknownObjects<'a> {
    /// Each with the value that the cluster stores for it. Empty if none has an unknown field.
    objects: Vec<(&'a Manifest<'a>, &'a Value<'a>)>,
    /// Keyed by the address of the field's marker.
    dependencies_by_marker: HashMap<usize, Dependency<'a>>,
    /// In the order of [`registry::indexes`]. `None` if no object of the index has an unknown field.
    indexes: Vec<OnceLock<Option<AffectedIndex<'a>>>>,
}

/// An index in which some object has an unknown field.
struct AffectedIndex<'a> {
    analysis: IndexAnalysis<'a>,
    /// In its objects, the unknown fields that the index itself does not read are opaque. A projection can copy them.
    probe_table: IndexTable,
    /// One for each [`IntegerBound`].
    bound_tables: [OnceLock<IndexTable>; 2],
}

impl<'a> UnknownObjects<'a> {
    pub(in crate::linter) fn new(objects: impl Iterator<Item = (&'a Manifest<'a>, &'a Value<'a>)> + Clone) -> Self {
        let is_indexed = |object: &Manifest| find_indexed_resource(&object.gvk()).is_some();
        let dependencies = objects.clone().flat_map(|(object, _)| Dependency::list(object));
        let dependencies_by_marker: HashMap<_, _> = dependencies
            .filter(|dependency| is_indexed(dependency.owner))
            .map(|dependency| (Arc::as_ptr(&dependency.field.marker).addr(), dependency))
            .collect();
        let objects = if dependencies_by_marker.is_empty() { Vec::new() } else { objects.collect() };
        let indexes = registry::indexes().iter().map(|_| OnceLock::new()).collect();
        UnknownObjects { objects, dependencies_by_marker, indexes }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.objects.is_empty()
    }

    pub(super) fn find_dependency(&self, marker: &Arc<Opaque>) -> Option<Dependency<'a>> {
        self.dependencies_by_marker.get(&Arc::as_ptr(marker).addr()).copied()
    }

    fn get_affected_index(&self, index: &ErasedIndex) -> Option<&AffectedIndex<'a>> {
        let position = registry::indexes().iter().position(|&registered| registered == index)?;
        let analyze_index = || {
            let mut objects =
                self.filter_objects(index).filter(|(object, _)| object.unknown_fields.is_some()).peekable();
            objects.peek()?;
            let mut analysis = IndexAnalysis::default();
            objects.for_each(|(object, value)| analysis.add_object(index, object, value));
            let probe_table = self
                .build_table(index, |field| (!analysis.reads_marker(&field.marker)).then(|| field.to_opaque_value()));
            Some(AffectedIndex { analysis, probe_table, bound_tables: Default::default() })
        };
        self.indexes[position].get_or_init(analyze_index).as_ref()
    }

    fn filter_objects(&self, index: &ErasedIndex) -> impl Iterator<Item = (&'a Manifest<'a>, &'a Value<'a>)> {
        self.objects.iter().copied().filter(|(object, _)| index.resource.matches(&object.gvk()))
    }

    /// Builds `index` over the objects, with each unknown field set to what `replace` returns for it.
    fn build_table(&self, index: &ErasedIndex, replace: impl Fn(&UnknownField) -> Option<Value<'a>>) -> IndexTable {
        IndexTable::build(index, |add_object| {
            for (object, value) in self.filter_objects(index) {
                match &object.unknown_fields {
                    Some(fields) => add_object(
                        &fields.replace_in(value, |path, field| replace(field).filter(|_| !is_identity_path(path))),
                    ),
                    None => add_object(value),
                }
            }
        })
    }
}

/// A store whose lookups for `subject` record the unknown values that they depend on.
pub(super) struct ProbeStore<'s, 'a> {
    pub(super) literal_store: &'s dyn ObjectStore,
    pub(super) unknown_objects: &'s UnknownObjects<'a>,
    pub(super) subject: &'s Manifest<'s>,
}

impl ObjectStore for ProbeStore<'_, '_> {
    /// Fails if a finding that is based on the result could be wrong, and not only incomplete.
    fn lookup(&self, index: &'static ErasedIndex, key: &[&str]) -> Result<Arc<IndexBucket>, LookupError> {
        let build_error = || LookupError("the result depends on an unknown value".into());
        // A check can compare the subject's namespace with any result, so it does not have to be in the key.
        let name = Dependency::find_in_metadata(self.subject, "name")
            .filter(|_| key.contains(&self.subject.object_ref().name) || key.contains(&SUBSTITUTE_NAME));
        if let Some(identity) = Dependency::find_in_metadata(self.subject, "namespace").or(name) {
            identity.record_read();
            return Err(build_error());
        }
        let Some(AffectedIndex { analysis, probe_table, .. }) = self.unknown_objects.get_affected_index(index) else {
            return self.literal_store.lookup(index, key);
        };
        let (projected, possible_match) =
            (analysis.find_projected(key, self.subject), analysis.find_possible_match(key, self.subject));
        projected.iter().chain(possible_match).for_each(|dependency| dependency.record_read());
        record_lookup(index, key);
        let bucket = probe_table.get(key);
        let is_unreliable = projected.iter().any(|dependency| !dependency.field.is_integer())
            || (bucket.is_empty() && !possible_match.is_empty());
        if is_unreliable { Err(build_error()) } else { Ok(bucket) }
    }
}

/// A store in which every unknown integer is at `bound`.
pub(super) struct BoundStore<'s, 'a> {
    pub(super) literal_store: &'s dyn ObjectStore,
    pub(super) unknown_objects: &'s UnknownObjects<'a>,
    pub(super) bound: IntegerBound,
}

impl ObjectStore for BoundStore<'_, '_> {
    fn lookup(&self, index: &'static ErasedIndex, key: &[&str]) -> Result<Arc<IndexBucket>, LookupError> {
        let Some(affected) = self.unknown_objects.get_affected_index(index) else {
            return self.literal_store.lookup(index, key);
        };
        record_lookup(index, key);
        let build_table = || self.unknown_objects.build_table(index, |field| self.bound.apply_to(field));
        Ok(affected.bound_tables[self.bound as usize].get_or_init(build_table).get(key))
    }
}
