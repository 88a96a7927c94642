//! A built index: the objects of one resource, by key.

use std::hash::{DefaultHasher, Hasher};
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::index::{ErasedIndex, ErasedProjection};
use crate::value::{CursorState, Value};

const KEY_PART_SEPARATOR: &str = "\0";

/// The objects of one index, by key.
///
/// One tenant can store a million keys that are never looked up, so a key has no allocation of its own until it is.
#[derive(Default)]
pub struct IndexTable {
    /// All keys, concatenated.
    keys: String,
    records: Vec<Arc<ObjectRecord>>,
    /// Sorted by hash.
    entries: Vec<KeyEntry>,
}

/// One key of one object.
struct KeyEntry {
    hash: u64,
    key_range: Range<usize>,
    record_index: usize,
    /// Set only on the first entry of each key.
    bucket: OnceLock<Arc<IndexBucket>>,
}

/// The objects that have the same key, sorted by namespace and name.
#[derive(Default)]
pub struct IndexBucket {
    pub(super) well_formed: Vec<Arc<ObjectRecord>>,
    /// The objects with a type mismatch in a field that the index reads.
    pub(super) malformed: Vec<Arc<ObjectRecord>>,
    pub(super) aggregate: OnceLock<ErasedProjection>,
}

pub(super) struct ObjectRecord {
    pub(super) namespace: String,
    pub(super) name: String,
    pub(super) projection: ErasedProjection,
    is_well_formed: bool,
}

impl IndexBucket {
    pub fn is_empty(&self) -> bool {
        self.well_formed.is_empty() && self.malformed.is_empty()
    }

    /// Returns the namespace and the name of each well-formed object.
    pub fn iter_names(&self) -> impl Iterator<Item = (&str, &str)> {
        self.well_formed.iter().map(|record| record.namespaced_name())
    }
}

impl ObjectRecord {
    pub(super) fn namespaced_name(&self) -> (&str, &str) {
        (&self.namespace, &self.name)
    }
}

impl IndexTable {
    /// Indexes each object that `visit_objects` passes to its callback. Only the projection is kept, so the caller can
    /// drop each object before it parses the next.
    pub fn build(index: &ErasedIndex, visit_objects: impl FnOnce(&mut dyn FnMut(&Value))) -> IndexTable {
        let mut table = IndexTable::default();
        visit_objects(&mut |object| table.add_object(index, object));
        table.entries.sort_unstable_by_key(|entry| entry.hash);
        table
    }

    /// Returns the objects that have `key`. Repeated calls return the same bucket, so its aggregate is computed once.
    pub fn get(&self, key: &[&str]) -> Arc<IndexBucket> {
        let key = key.join(KEY_PART_SEPARATOR);
        let hash = hash_key(&key);
        let start = self.entries.partition_point(|entry| entry.hash < hash);
        let candidates = self.entries[start..].iter().take_while(|entry| entry.hash == hash);
        let entries = candidates.filter(|entry| self.keys[entry.key_range.clone()] == key);
        let Some(first_entry) = entries.clone().next() else { return Arc::default() };
        Arc::clone(first_entry.bucket.get_or_init(|| {
            let mut records: Vec<_> = entries.map(|entry| Arc::clone(&self.records[entry.record_index])).collect();
            // An object can have the same key twice. Sorting by address too makes its duplicates adjacent.
            records.sort_unstable_by(|a, b| {
                (a.namespaced_name(), Arc::as_ptr(a)).cmp(&(b.namespaced_name(), Arc::as_ptr(b)))
            });
            records.dedup_by(|a, b| Arc::ptr_eq(a, b));
            let malformed = records.extract_if(.., |record| !record.is_well_formed).collect();
            Arc::new(IndexBucket { well_formed: records, malformed, aggregate: OnceLock::new() })
        }))
    }

    fn add_object(&mut self, index: &ErasedIndex, object: &Value) {
        let cursor_state = CursorState::default();
        let root = cursor_state.root(object);
        let entry_count = self.entries.len();
        (index.extract_keys)(root, &mut |key| self.add_key(key));
        if self.entries.len() == entry_count {
            return;
        }
        let namespace = if index.resource.namespaced { root.get("metadata.namespace").str_or_empty() } else { "" };
        self.records.push(Arc::new(ObjectRecord {
            namespace: namespace.into(),
            name: root.get("metadata.name").str_or_empty().into(),
            projection: (index.project)(root),
            is_well_formed: cursor_state.take_type_mismatches().is_empty(),
        }));
    }

    /// Adds a key for the record that is pushed next.
    fn add_key(&mut self, parts: &[&str]) {
        let start = self.keys.len();
        for (part_index, part) in parts.iter().enumerate() {
            if part_index > 0 {
                self.keys.push_str(KEY_PART_SEPARATOR);
            }
            self.keys.push_str(part);
        }
        self.entries.push(KeyEntry {
            hash: hash_key(&self.keys[start..]),
            key_range: start..self.keys.len(),
            record_index: self.records.len(),
            bucket: OnceLock::new(),
        });
    }
}

fn hash_key(key: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(key.as_bytes());
    hasher.finish()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::tenant;

    #[test]
    fn bucket_is_sorted_deduplicated_and_separates_malformed_objects() {
        let tenants = [("b", r#"["x","y","x"]"#), ("c", r#"["y",7]"#), ("d", "[]"), ("a", r#"["x"]"#)]
            .map(|(name, list)| format!(r#"{{"metadata":{{"name":"{name}"}},"spec":{{"namespaces":{list}}}}}"#));
        let table = IndexTable::build(tenant::BY_NAMESPACE.erased(), |add_object| {
            tenants.iter().for_each(|json| add_object(&Value::from_json(json.as_bytes()).unwrap()));
        });
        let join_names =
            |records: &[Arc<ObjectRecord>]| records.iter().map(|record| record.name.as_str()).collect::<String>();
        for (key, well_formed, malformed) in [("x", "ab", ""), ("y", "b", "c"), ("xy", "", "")] {
            let bucket = table.get(&[key]);
            assert_eq!(join_names(&bucket.well_formed), well_formed, "{key}");
            assert_eq!(join_names(&bucket.malformed), malformed, "{key}");
        }
        assert!(Arc::ptr_eq(&table.get(&["x"]), &table.get(&["x"])), "the bucket must be cached");
    }
}
