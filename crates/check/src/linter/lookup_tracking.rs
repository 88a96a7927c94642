//! Records the lookups that a result depends on.

use std::cell::RefCell;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use mcpg_policies::store::ErasedIndex;

/// The hash of an index and a key. A collision only causes an unnecessary evaluation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct LookupId(u64);

thread_local! {
    /// `None` outside [`track_lookups`].
    static LOOKUPS: RefCell<Option<Vec<LookupId>>> = const { RefCell::new(None) };
}

impl LookupId {
    pub(super) fn new(index: &ErasedIndex, key: &[&str]) -> Self {
        Self(BuildHasherDefault::<DefaultHasher>::new().hash_one((std::ptr::from_ref(index), key)))
    }
}

/// Returns the result of `evaluate`, and its distinct lookups.
pub(super) fn track_lookups<T>(evaluate: impl FnOnce() -> T) -> (T, Vec<LookupId>) {
    let outer_lookups = LOOKUPS.replace(Some(Vec::new()));
    let result = evaluate();
    let mut lookups = LOOKUPS.replace(outer_lookups).unwrap_or_default();
    lookups.sort_unstable();
    lookups.dedup();
    (result, lookups)
}

/// Every object store of the linter calls this for each lookup.
pub(super) fn record_lookup(index: &ErasedIndex, key: &[&str]) {
    LOOKUPS.with_borrow_mut(|lookups| lookups.iter_mut().for_each(|lookups| lookups.push(LookupId::new(index, key))));
}
