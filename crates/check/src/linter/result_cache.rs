//! Keeps the result of each object until it changes, or an object that it has looked up does.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::mem;
use std::sync::{Arc, Mutex, PoisonError};

use mcpg_policies::value::{CursorState, Value};
use mcpg_policies::{ApiResource, Finding, GroupVersionKind, registry};

use super::change_set::{Change, ChangeSet};
use super::evaluator::{ChangeEvaluator, ObjectResult};
use super::lookup_tracking::{LookupId, track_lookups};
use crate::manifest::{Manifest, Revision};
use crate::parallel;

/// The results of the previous run of a [`Linter`](crate::Linter), for manifest sets that are
/// [updated](crate::ManifestSet::update). It is valid for one policy and one time.
#[derive(Default)]
pub struct ResultCache(Mutex<CacheState>);

#[derive(Default)]
struct CacheState {
    conditions: Conditions,
    /// One entry for each object of the cluster after the change.
    entries: HashMap<Revision, Entry>,
}

/// What any result can depend on, without a lookup.
#[derive(Default, PartialEq)]
struct Conditions {
    has_current_state: bool,
    has_tenants: bool,
    /// Empty without a current state.
    modified_resources: HashSet<&'static ApiResource>,
    replaced_objects: Vec<Option<Revision>>,
    /// An unknown value can match any key.
    objects_with_unknown_values: Vec<Option<Revision>>,
}

struct Entry {
    /// The lookups that return the object.
    keys: Vec<LookupId>,
    result: Option<Arc<CachedResult>>,
}

struct CachedResult {
    findings: Vec<Finding>,
    mutated_object: Option<Value<'static>>,
    lookups: Vec<LookupId>,
}

/// Evaluates the objects of one change set whose results are not cached.
pub(super) struct CachingEvaluator<'e, 'a> {
    evaluator: &'e ChangeEvaluator<'a>,
    /// `None` if no result is cached.
    cache: Option<&'e ResultCache>,
}

impl ResultCache {
    /// Removes the results that can differ in `change_set`.
    fn invalidate(&self, change_set: &ChangeSet) {
        // If this panics, the cache is left empty.
        let CacheState { conditions: old_conditions, entries: mut old_entries } = self.with_state(mem::take);
        let conditions = Conditions::new(change_set);
        if conditions != old_conditions {
            old_entries.clear();
        }
        let (mut entries, mut added_objects) = (HashMap::with_capacity(old_entries.len()), Vec::new());
        for (revision, value) in
            change_set.iter_final_objects().filter_map(|(object, value)| Some((object.revision?, value)))
        {
            match old_entries.remove(&revision) {
                Some(entry) => _ = entries.insert(revision, entry),
                None => added_objects.push((revision, value)),
            }
        }
        let added_entries = parallel::map(added_objects, |(revision, value)| {
            (revision, Entry { keys: list_keys(value), result: None })
        });
        let changed_entries = old_entries.values().chain(added_entries.iter().map(|(_, entry)| entry));
        let changed_keys: BTreeSet<_> = changed_entries.flat_map(|entry| &entry.keys).collect();
        for entry in entries.values_mut() {
            entry.result.take_if(|result| result.lookups.iter().any(|lookup| changed_keys.contains(lookup)));
        }
        entries.extend(added_entries);
        self.with_state(|state| *state = CacheState { conditions, entries });
    }

    fn with_state<T>(&self, access: impl FnOnce(&mut CacheState) -> T) -> T {
        access(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl Conditions {
    fn new(change_set: &ChangeSet) -> Self {
        let &ChangeSet { has_current_state, has_tenants, .. } = change_set;
        let objects = change_set.iter_final_objects().map(|(object, _)| object);
        Conditions {
            has_current_state,
            has_tenants,
            modified_resources: if has_current_state { change_set.modified_resources.clone() } else { HashSet::new() },
            replaced_objects: change_set.replaced.iter().map(|object| object.revision).collect(),
            objects_with_unknown_values: (objects.filter(|object| object.has_unknown_values()))
                .map(|object| object.revision)
                .collect(),
        }
    }
}

impl<'e, 'a> CachingEvaluator<'e, 'a> {
    /// `evaluator` is that of `change_set`.
    pub(super) fn new(
        evaluator: &'e ChangeEvaluator<'a>,
        change_set: &ChangeSet,
        cache: Option<&'e ResultCache>,
    ) -> Self {
        let is_supported = |_: &&ResultCache| {
            let mut objects =
                change_set.iter_final_objects().map(|(object, _)| object).chain(change_set.replaced.iter().copied());
            // A misspelled field is reported as a side effect of a lookup.
            objects.all(|object| object.revision.is_some()) && evaluator.after.misspelled_fields().is_empty()
        };
        let cache = cache.filter(is_supported).inspect(|cache| cache.invalidate(change_set));
        Self { evaluator, cache }
    }

    pub(super) fn evaluate_change<'c: 'a>(&self, change: &Change<'c>) -> ObjectResult<'c, 'a> {
        // The schema errors that are reported depend on the other objects of the check.
        let is_cacheable = change.object.is_schema_valid();
        self.get_or_evaluate(change.object.revision.filter(|_| is_cacheable), || self.evaluator.evaluate_change(change))
    }

    pub(super) fn evaluate_dependent(&self, object: &'a Manifest<'a>) -> ObjectResult<'a, 'a> {
        self.get_or_evaluate(object.revision, || self.evaluator.evaluate_dependent(object))
    }

    fn get_or_evaluate<'c>(
        &self,
        revision: Option<Revision>,
        evaluate: impl FnOnce() -> ObjectResult<'c, 'a>,
    ) -> ObjectResult<'c, 'a> {
        let Some((cache, revision)) = self.cache.zip(revision) else { return evaluate() };
        if let Some(cached) = cache.with_state(|state| state.entries.get(&revision)?.result.clone()) {
            let (findings, mutated_object) = (cached.findings.clone(), cached.mutated_object.clone());
            return ObjectResult { findings, mutated_object, ..ObjectResult::default() };
        }
        let (result, lookups) = track_lookups(evaluate);
        // The other parts of a result borrow from the objects.
        if result.skipped_rules.is_empty() && result.opaque_reads.is_empty() {
            let mutated_object = result.mutated_object.as_ref().map(Value::to_static);
            let cached = Arc::new(CachedResult { findings: result.findings.clone(), mutated_object, lookups });
            cache.with_state(|state| _ = state.entries.entry(revision).and_modify(|entry| entry.result = Some(cached)));
        }
        result
    }
}

/// Returns the keys of `object` in every index.
fn list_keys(object: &Value) -> Vec<LookupId> {
    let (gvk, mut keys) = (GroupVersionKind::from_object(object), Vec::new());
    for &index in registry::indexes().iter().filter(|index| index.resource.matches(&gvk)) {
        index.visit_keys(CursorState::default().root(object), &mut |key| keys.push(LookupId::new(index, key)));
    }
    keys
}
