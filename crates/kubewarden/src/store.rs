//! An [`ObjectStore`] that answers lookups from the lists that the host returns.

use std::cell::RefCell;
use std::sync::Arc;

use mcpg_policies::store::{ErasedIndex, IndexBucket, IndexTable, LookupError, ObjectStore};
use mcpg_policies::value::Value;
use mcpg_policies::{ApiResource, GroupVersionKind, MAX_PARSE_DEPTH, Module};
use memchr::memmem::Finder;

use crate::item::SplitItem;
use crate::list::RawList;

/// A function that lists a resource with a field mask, as JSON. It returns `None` if the resource is not served.
pub(crate) type ListFn = fn(&ApiResource, &[&str]) -> Result<Option<Vec<u8>>, LookupError>;

/// The approximate ratio of the time to parse a list to the time to search it for a key.
const SEARCH_SPEEDUP: usize = 32;

/// The store for one request. Each resource is listed at most once, on its first lookup.
pub(crate) struct HostStore<'a> {
    module: &'static Module,
    request_gvk: GroupVersionKind<'a>,
    list_fn: ListFn,
    lists: RefCell<Vec<(&'static ApiResource, Result<RawList, LookupError>)>>,
    index_caches: RefCell<Vec<IndexCache>>,
}

/// The cached lookups of one index.
///
/// The list is searched for each key until the total cost reaches that of parsing all of it. After that, lookups use
/// `full_table`. A request therefore costs at most about twice as much as the better of the two strategies.
struct IndexCache {
    index: &'static ErasedIndex,
    buckets_by_key: Vec<(Vec<String>, Arc<IndexBucket>)>,
    /// The cost of all searches, as the number of bytes that could be parsed in the same time.
    search_cost: usize,
    full_table: Option<Result<IndexTable, LookupError>>,
}

impl<'a> HostStore<'a> {
    pub(crate) fn new(module: &'static Module, request_gvk: GroupVersionKind<'a>, list_fn: ListFn) -> Self {
        HostStore { module, request_gvk, list_fn, lists: RefCell::default(), index_caches: RefCell::default() }
    }

    fn fetch_list(&self, resource: &ApiResource) -> Result<RawList, LookupError> {
        match (self.list_fn)(resource, &self.module.compute_field_mask(resource, &self.request_gvk))? {
            Some(json) => RawList::from_json(json).ok_or_else(build_invalid_list_error),
            None => Ok(RawList::EMPTY),
        }
    }
}

impl ObjectStore for HostStore<'_> {
    fn lookup(&self, index: &'static ErasedIndex, key: &[&str]) -> Result<Arc<IndexBucket>, LookupError> {
        let (mut lists, mut index_caches) = (self.lists.borrow_mut(), self.index_caches.borrow_mut());
        let (_, list) = find_or_push(
            &mut lists,
            |(resource, _)| std::ptr::eq(*resource, index.resource),
            || (index.resource, self.fetch_list(index.resource)),
        );
        let cache = find_or_push(&mut index_caches, |cache| cache.index == index, || IndexCache::new(index));
        cache.find_bucket(list.as_ref().map_err(Clone::clone)?, key)
    }
}

impl IndexCache {
    fn new(index: &'static ErasedIndex) -> Self {
        IndexCache { index, buckets_by_key: Vec::new(), search_cost: 0, full_table: None }
    }

    fn find_bucket(&mut self, list: &RawList, key: &[&str]) -> Result<Arc<IndexBucket>, LookupError> {
        if let Some((_, bucket)) = self.buckets_by_key.iter().find(|(cached_key, _)| cached_key == key) {
            return Ok(Arc::clone(bucket));
        }
        let Some(candidates) = self.find_candidates(list, key) else {
            let full_table = self.full_table.get_or_insert_with(|| build_table(self.index, &mut list.items()));
            return full_table.as_ref().map(|table| table.get(key)).map_err(Clone::clone);
        };
        let bucket = build_table(self.index, &mut candidates.into_iter())?.get(key);
        self.buckets_by_key.push((key.iter().map(|&part| part.into()).collect(), Arc::clone(&bucket)));
        Ok(bucket)
    }

    /// Returns the items of `list` that may have `key`. Returns `None` if `key` cannot be searched for, or if parsing
    /// all items is cheaper.
    fn find_candidates<'a>(&mut self, list: &'a RawList, key: &[&str]) -> Option<Vec<&'a [u8]>> {
        let can_search = self.full_table.is_none() && self.index.has_literal_keys;
        let (first_finder, other_finders) = can_search.then(|| build_finders(key))??;
        let contains_other_parts = |item: &&[u8]| other_finders.iter().all(|finder| finder.find(item).is_some());
        let namespace = key.first().filter(|_| self.index.has_namespace_key);
        let is_outside_namespace = |item| {
            namespace
                .is_some_and(|namespace| SplitItem::new(item).is_some_and(|item| item.is_outside_namespace(namespace)))
        };
        let candidates: Vec<_> = list
            .items_containing(&first_finder)
            .filter(|item| contains_other_parts(item) && !is_outside_namespace(item))
            .collect();
        let parse_cost: usize = candidates.iter().map(|item| item.len()).sum();
        self.search_cost += list.byte_len().div_ceil(SEARCH_SPEEDUP) + parse_cost;
        (self.search_cost < list.byte_len()).then_some(candidates)
    }
}

/// Returns a finder for each part of `key` as a JSON string: the first, and the others. Returns `None` if there is
/// none.
///
/// A part is skipped if a JSON encoder might escape it, or if it is empty, since the field may then be absent.
fn build_finders(key: &[&str]) -> Option<(Finder<'static>, Vec<Finder<'static>>)> {
    let is_never_escaped = |c: char| c.is_ascii_alphanumeric() || "-._:@ ".contains(c);
    let literal_parts = key.iter().filter(|part| !part.is_empty() && part.chars().all(is_never_escaped));
    let mut finders = literal_parts.map(|part| Finder::new(&["\"", part, "\""].concat()).into_owned());
    Some((finders.next()?, finders.collect()))
}

/// Parses `items` and indexes them. `items` is a trait object so that a module contains one copy of this function.
fn build_table(index: &ErasedIndex, items: &mut dyn Iterator<Item = &[u8]>) -> Result<IndexTable, LookupError> {
    let mut parse_result = Ok(());
    let table = IndexTable::build(index, |add_object| {
        for item in items {
            let split_item = if index.reads_metadata_collections { None } else { SplitItem::new(item) };
            let reduced_item = split_item.map(|split_item| split_item.to_json_without_collections());
            match Value::from_json_with_max_depth(reduced_item.as_deref().unwrap_or(item), MAX_PARSE_DEPTH) {
                Ok(object) => add_object(&object),
                Err(_) => parse_result = Err(build_invalid_list_error()),
            }
        }
    });
    parse_result.map(|()| table)
}

fn build_invalid_list_error() -> LookupError {
    LookupError("the host's response is not a list of objects".into())
}

/// Returns the first of `items` that satisfies `predicate`. If there is none, appends the result of `create`.
fn find_or_push<T>(items: &mut Vec<T>, predicate: impl Fn(&T) -> bool, create: impl FnOnce() -> T) -> &mut T {
    match items.iter().position(predicate) {
        Some(index) => &mut items[index],
        None => items.push_mut(create()),
    }
}
