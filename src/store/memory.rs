//! An object store over objects in memory.

use std::sync::{Arc, OnceLock};

use super::{ErasedIndex, GroupVersionKind, IndexBucket, IndexTable, LookupError, ObjectStore};
use crate::value::Value;

/// Answers lookups from a fixed set of objects. Each index is built on its first lookup, and shared between threads.
pub struct InMemoryStore<'a> {
    objects: Vec<(GroupVersionKind<'a>, &'a Value<'a>)>,
    tables: TableList,
}

/// An append-only list with one table for each index that was used. Reading it takes no lock.
#[derive(Default)]
struct TableList(OnceLock<Box<TableListItem>>);

struct TableListItem {
    index: &'static ErasedIndex,
    table: OnceLock<IndexTable>,
    next: TableList,
}

impl TableList {
    fn get_or_insert(&self, index: &'static ErasedIndex) -> &OnceLock<IndexTable> {
        let item =
            self.0.get_or_init(|| Box::new(TableListItem { index, table: OnceLock::new(), next: Self::default() }));
        if item.index == index { &item.table } else { item.next.get_or_insert(index) }
    }
}

impl<'a> InMemoryStore<'a> {
    /// Creates a store. `objects` is not deduplicated: two objects with the same name count as two.
    pub fn new(objects: impl IntoIterator<Item = &'a Value<'a>>) -> Self {
        InMemoryStore {
            objects: objects.into_iter().map(|object| (GroupVersionKind::from_object(object), object)).collect(),
            tables: TableList::default(),
        }
    }

    fn build_table(&self, index: &ErasedIndex) -> IndexTable {
        let objects = self.objects.iter().filter(|(gvk, _)| index.resource.matches(gvk));
        IndexTable::build(index, |add_object| objects.for_each(|(_, object)| add_object(object)))
    }
}

impl ObjectStore for InMemoryStore<'_> {
    fn lookup(&self, index: &'static ErasedIndex, key: &[&str]) -> Result<Arc<IndexBucket>, LookupError> {
        Ok(self.tables.get_or_insert(index).get_or_init(|| self.build_table(index)).get(key))
    }
}
