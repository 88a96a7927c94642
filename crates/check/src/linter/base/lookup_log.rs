//! Records the objects that a check looks up.

use std::cell::RefCell;
use std::sync::Arc;

use mcpg_policies::engine::Check;
use mcpg_policies::graph::ObjectKey;
use mcpg_policies::store::{ErasedIndex, IndexBucket, LookupError, ObjectStore};
use mcpg_policies::{ApiResource, Finding, GroupVersionKind, Policy, Request};

use crate::linter::change_set::Change;
use crate::linter::evaluator::{ChangeEvaluator, build_audit};
use crate::object_ref::ObjectRef;

/// One lookup, with its result in the final state.
pub(super) struct LoggedLookup {
    pub(super) resource: &'static ApiResource,
    pub(super) key: Vec<String>,
    bucket: Arc<IndexBucket>,
}

impl LoggedLookup {
    pub(super) fn iter_objects(&self) -> impl Iterator<Item = ObjectRef<'_>> {
        self.bucket.iter_names().map(|(namespace, name)| ObjectKey::new(self.resource, namespace, name).into())
    }
}

/// Audits `subject` with `check` in the final state, and returns the findings and the lookups. The check finds no object
/// of `hidden_type`, although the logged lookups have them.
pub(super) fn log_lookups<'a>(
    evaluator: &ChangeEvaluator<'a>,
    check: &Check,
    subject: &Change<'a>,
    hidden_type: Option<GroupVersionKind>,
) -> (Vec<Finding>, Vec<LoggedLookup>) {
    let log = RefCell::default();
    let run_check = |policy: &Policy, request: &Request, store: &dyn ObjectStore, now| {
        policy.evaluate_check(check, None, request, &LoggingStore { store, hidden_type, log: &log }, now)
    };
    let (result, _) =
        evaluator.after.evaluate(evaluator.policy, run_check, subject.object, build_audit(subject.value()));
    (result.findings, log.take())
}

struct LoggingStore<'s> {
    store: &'s dyn ObjectStore,
    hidden_type: Option<GroupVersionKind<'s>>,
    log: &'s RefCell<Vec<LoggedLookup>>,
}

impl ObjectStore for LoggingStore<'_> {
    fn lookup(&self, index: &'static ErasedIndex, key: &[&str]) -> Result<Arc<IndexBucket>, LookupError> {
        let (resource, bucket) = (index.resource, self.store.lookup(index, key)?);
        let key = key.iter().map(|&part| part.into()).collect();
        self.log.borrow_mut().push(LoggedLookup { resource, key, bucket: Arc::clone(&bucket) });
        Ok(if self.hidden_type.is_some_and(|gvk| resource.matches(&gvk)) { Arc::default() } else { bucket })
    }
}
