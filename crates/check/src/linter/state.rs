//! The objects of a cluster at one point in time.

use mcpg_policies::model::tenant;
use mcpg_policies::store::{InMemoryStore, ObjectStore};
use mcpg_policies::value::Value;
use mcpg_policies::{EvaluationResult, Policy, Request, Timestamp};

use super::misspelled_fields::{MisspelledFields, ObservedStore};
use super::probe::{Prober, SkippedRule, UnknownObjects};
use crate::manifest::Manifest;

pub(super) struct ClusterState<'a> {
    /// The objects as they are written.
    literal_store: ObservedStore<'a, InMemoryStore<'a>>,
    unknown_objects: UnknownObjects<'a>,
    has_tenants: bool,
    now: Timestamp,
}

impl<'a> ClusterState<'a> {
    /// Creates a state from `objects`, each paired with the value that the cluster stores for it.
    pub(super) fn new(
        objects: impl Iterator<Item = (&'a Manifest<'a>, &'a Value<'a>)> + Clone,
        misspelled_fields: MisspelledFields<'a>,
        now: Timestamp,
    ) -> Self {
        ClusterState {
            literal_store: ObservedStore {
                store: InMemoryStore::new(objects.clone().map(|(_, value)| value)),
                misspelled_fields,
            },
            has_tenants: objects.clone().any(|(object, _)| tenant::RESOURCE.matches(&object.gvk())),
            unknown_objects: UnknownObjects::new(objects),
            now,
        }
    }

    pub(super) fn misspelled_fields(&self) -> &MisspelledFields<'a> {
        &self.literal_store.misspelled_fields
    }

    /// Evaluates the `request` for `subject` with a `method` such as [`Policy::evaluate`]. Returns the result without the
    /// findings that depend on an unknown value of `subject` or of another object in this state, and the rules that
    /// need such a value.
    pub(super) fn evaluate<'o>(
        &self,
        policy: &Policy,
        method: impl Fn(&Policy, &Request, &dyn ObjectStore, Timestamp) -> EvaluationResult,
        subject: &'o Manifest<'o>,
        request: Request,
    ) -> (EvaluationResult, Vec<SkippedRule<'o>>)
    where
        'a: 'o,
    {
        let &ClusterState { ref literal_store, ref unknown_objects, has_tenants, now } = self;
        let request = Request { resource_name: subject.resource_name(), ..request };
        let mut result = method(policy, &request, literal_store, now);
        let prober = Prober { policy, now, subject, request, literal_store, unknown_objects, has_tenants };
        let skipped_rules = prober.remove_uncertain_findings(&mut result.findings);
        (result, skipped_rules)
    }
}
