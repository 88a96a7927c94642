//! Pairs each checked object with the stored object that it replaces.

use std::borrow::Cow;
use std::collections::HashSet;
use std::iter;
use std::sync::Arc;

use mcpg_policies::engine::Check;
use mcpg_policies::model::{plugin, tenant};
use mcpg_policies::syntax::url::redact_credentials;
use mcpg_policies::value::{FieldPath, Opaque, Value};
use mcpg_policies::{ApiResource, Policy, Request, Timestamp};
use mcpg_schema::ValidationResult;

use super::admission_request::AdmissionRequest;
use super::schema_validation::SchemaValidator;
use super::selection::{Selector, UniqueObjects};
use super::snapshot_gaps::{report_missing_kinds, track_update};
use crate::error::InputError;
use crate::manifest::Manifest;
use crate::manifest_set::ManifestSet;
use crate::note::{NoteKind, Notes};
use crate::resources::find_indexed_resource;
use crate::source::SourceFile;

/// The current objects of a cluster, and the changes that the checked files make to them.
pub struct ChangeSet<'a> {
    /// In source order.
    pub changes: Vec<Change<'a>>,
    /// The errors of both the checked and the stored objects.
    pub errors: Vec<InputError>,
    /// The stored objects that no change replaces.
    pub(super) unchanged: Vec<&'a Manifest<'a>>,
    /// The stored objects that a change replaces.
    pub(super) replaced: Vec<&'a Manifest<'a>>,
    pub(super) modified_resources: HashSet<&'static ApiResource>,
    /// Whether the current state of the cluster is known.
    pub(super) has_current_state: bool,
    pub(super) has_tenants: bool,
    pub(super) has_deletions: bool,
    pub(super) notes: Notes,
    pub(super) skipped_count: usize,
    schema_validator: SchemaValidator,
}

/// The CREATE or UPDATE of one checked object.
pub struct Change<'a> {
    pub object: &'a Manifest<'a>,
    /// The stored object that `object` updates. `None` if there is none, or if it is masked.
    pub old_object: Option<&'a Manifest<'a>>,
    /// The value of `old_object`, with the opaque values that are known to equal a part of `object` replaced by it.
    restored_old_value: Option<Value<'a>>,
    /// `object` with the `status` of the stored object, if it keeps that.
    value_with_status: Option<Value<'a>>,
    /// The result of the object's CRD, including its validation rules.
    pub(super) validation: ValidationResult,
    /// The values that `validation` depends on, and that a snapshot withholds.
    pub(super) opaque_reads: Vec<Arc<Opaque>>,
    /// Set if the change is only evaluated, and not applied to the cluster.
    pub(super) isolated_request: Option<AdmissionRequest<'a>>,
}

impl<'a> ChangeSet<'a> {
    pub(super) fn new(
        policy: &Policy,
        now: Timestamp,
        manifests: &'a ManifestSet<'a>,
        stored_objects: Option<&'a ManifestSet<'a>>,
    ) -> Self {
        let manifest_sets = iter::once(manifests).chain(stored_objects);
        let has_tenants =
            manifest_sets.clone().flat_map(ManifestSet::objects).any(|object| tenant::RESOURCE.matches(&object.gvk()));

        let schema_validator = SchemaValidator::new(manifest_sets.clone());
        let mut selector = Selector::new(policy, has_tenants, schema_validator);
        let checked = selector.select_checked_objects(manifests);
        let stored = stored_objects.map_or_else(UniqueObjects::default, |set| selector.select_stored_objects(set, now));

        let mut is_replaced = vec![false; stored.objects.len()];
        let mut changes = Vec::with_capacity(checked.len());
        for object in checked {
            let stored_index = stored.find_index(object);
            if let Some(index) = stored_index {
                is_replaced[index] = true;
            }
            let mut change = Change::new(object, stored_index.map(|index| stored.objects[index]));
            let validate =
                |old_value: Option<&Value>| schema_validator.validate(object, manifests.get_source(object), old_value);
            (change.validation, change.opaque_reads) =
                track_update(&object.value, change.old_value(), validate, |validation| &validation.errors);
            changes.push(change);
        }
        let (mut replaced, mut unchanged) = (Vec::new(), Vec::new());
        for (object, is_replaced) in stored.objects.into_iter().zip(is_replaced) {
            if is_replaced { &mut replaced } else { &mut unchanged }.push(object);
        }

        let mut notes = manifests.notes.clone();
        notes.extend(&selector.notes);
        changes.iter().for_each(|change| change.add_schema_notes(&mut notes));
        let modified_resources = changes
            .iter()
            .filter(|change| change.old_value().is_none_or(|old_value| !old_value.semantic_eq(change.value())))
            .filter_map(|change| find_indexed_resource(&change.object.gvk()))
            .collect();
        let missing_kinds = stored_objects
            .map(|stored| report_missing_kinds(policy, stored, changes.iter().map(|change| change.object)));
        let errors = manifest_sets.flat_map(|set| set.errors.iter().cloned()).chain(selector.errors);
        ChangeSet {
            changes,
            errors: errors.chain(missing_kinds.into_iter().flatten()).collect(),
            unchanged,
            replaced,
            modified_resources,
            has_current_state: stored_objects.is_some(),
            has_tenants,
            has_deletions: false,
            notes,
            skipped_count: manifests.skipped_count + selector.skipped_count,
            schema_validator,
        }
    }

    /// Adds `requests` for objects of `manifests`. None of them changes the cluster.
    pub(super) fn add_isolated_requests(
        &mut self,
        policy: &Policy,
        manifests: &'a ManifestSet<'a>,
        requests: impl Iterator<Item = AdmissionRequest<'a>>,
    ) {
        let schema_validator = SchemaValidator::STRICT;
        let mut selector = Selector::new(policy, self.has_tenants, schema_validator);
        selector.filter_checked_objects(manifests);
        self.errors.extend(selector.errors);
        self.changes.extend(requests.map(|request @ AdmissionRequest { object, old_object, is_deletion, .. }| {
            let mut change = Change { isolated_request: Some(request), ..Change::new(object, old_object) };
            if !is_deletion {
                change.validation = schema_validator.validate(object, manifests.get_source(object), change.old_value());
            }
            change.add_schema_notes(&mut self.notes);
            change
        }));
    }

    /// Adds a change for each selected stored object, which writes it again as it is.
    pub(super) fn rewrite_stored_objects(&mut self, is_selected: impl Fn(&Manifest) -> bool) {
        for object in self.unchanged.extract_if(.., |object| is_selected(object)) {
            let validation = ValidationResult { errors: object.schema_errors.clone(), unchecked: Vec::new() };
            self.changes.push(Change { validation, ..Change::new(object, None) });
            self.replaced.push(object);
        }
    }

    /// Validates the change at `index`, whose object is in `manifests`, as an update of `old_value`.
    pub(super) fn validate_as_update(&mut self, index: usize, manifests: &ManifestSet, old_value: &Value) {
        let change = &mut self.changes[index];
        change.validation =
            self.schema_validator.validate(change.object, manifests.get_source(change.object), Some(old_value));
        change.opaque_reads.clear();
    }

    /// Returns `change` with `object`, which is from `source`, in place of its object.
    pub(super) fn replace_object<'c>(
        &self,
        change: &Change<'c>,
        object: &'c Manifest<'c>,
        source: &SourceFile,
    ) -> Change<'c> {
        let mut replacement = Change::new(object, change.old_object);
        replacement.validation = self.schema_validator.validate(object, source, replacement.old_value());
        replacement
    }

    /// Makes the change relative to a base, from which only the `written` and the `deleted` objects differ.
    pub(super) fn set_modifications(&mut self, written: &[&Manifest], deleted: &[&Manifest]) {
        self.modified_resources =
            written.iter().chain(deleted).filter_map(|object| find_indexed_resource(&object.gvk())).collect();
        self.has_deletions = !deleted.is_empty();
        let deleted_refs: HashSet<_> = deleted.iter().map(|object| object.object_ref()).collect();
        self.unchanged.retain(|object| !deleted_refs.contains(&object.object_ref()));
    }

    /// Returns the objects of the cluster after all changes are applied.
    pub fn final_state(&self) -> impl Iterator<Item = &Value<'a>> {
        self.iter_final_objects().map(|(_, value)| value)
    }

    /// Like [`final_state`](Self::final_state), with the manifest of each value.
    pub(super) fn iter_final_objects(&self) -> impl Iterator<Item = (&'a Manifest<'a>, &Value<'a>)> + Clone {
        let applied_changes = self.changes.iter().filter(|change| change.isolated_request.is_none());
        applied_changes.map(|change| (change.object, change.value())).chain(self.iter_unchanged())
    }

    /// Returns the stored objects that no change replaces, each with its value.
    pub(super) fn iter_unchanged(&self) -> impl Iterator<Item = (&'a Manifest<'a>, &Value<'a>)> + Clone {
        self.unchanged.iter().map(|&object| (object, &object.value))
    }

    /// Returns whether a change can affect the result of `check` on the object of `request`, because it looks up a
    /// resource that is modified.
    pub(super) fn affects_check(&self, policy: &Policy, check: &Check, request: &Request) -> bool {
        policy.list_lookup_resources(check, request).iter().any(|resource| self.modified_resources.contains(resource))
    }

    /// Returns the stored objects that the changes can break: those that are unchanged and unmasked, and that have an
    /// [affected check](Self::affects_check).
    pub(super) fn find_affected_dependents(&self, policy: &Policy) -> Vec<&'a Manifest<'a>> {
        let is_affected = |object: &&Manifest| {
            let request = object.to_request();
            let is_affected_check =
                |check: &Check| check.applies_to(&request.gvk) && self.affects_check(policy, check, &request);
            object.is_unmasked() && policy.checks().any(is_affected_check)
        };
        self.unchanged.iter().copied().filter(is_affected).collect()
    }
}

impl<'a> Change<'a> {
    fn new(object: &'a Manifest<'a>, stored_object: Option<&'a Manifest<'a>>) -> Self {
        let mut value_with_status = None;
        // The status that the operator computed for a plugin stays valid while its image is unchanged.
        if let Some(Manifest { value: stored_value, .. }) = stored_object
            && plugin::RESOURCE.matches(&object.gvk())
            && get_image(stored_value) == get_image(&object.value)
            && let Some(status) = stored_value.get("status")
        {
            value_with_status.insert(object.value.clone()).set(&FieldPath::from_dotted("status"), status.clone());
        }
        let old_object = stored_object.filter(|stored| stored.is_unmasked());
        let restored_old_value = old_object.and_then(|old_object| {
            Some(old_object.digests.as_ref()?.restore_matches(&old_object.value, &object.value))
        });
        Change {
            object,
            old_object,
            restored_old_value,
            value_with_status,
            validation: ValidationResult::default(),
            opaque_reads: Vec::new(),
            isolated_request: None,
        }
    }

    /// Adds the constraints of the object's CRD that could not be checked to `notes`.
    fn add_schema_notes(&self, notes: &mut Notes) {
        for constraint in &self.validation.unchecked {
            notes.add(NoteKind::Schema, format_args!("{} ({constraint})", self.object.object_ref()));
        }
    }

    /// Returns the value of `old_object`.
    pub(super) fn old_value(&self) -> Option<&Value<'a>> {
        self.restored_old_value.as_ref().or(self.old_object.map(|old_object| &old_object.value))
    }

    /// Returns the value that the cluster stores after this change, including any `status` that it keeps.
    pub fn value(&self) -> &Value<'a> {
        self.value_with_status.as_ref().unwrap_or(&self.object.value)
    }

    /// Returns the admission request for this change.
    pub fn to_request(&self) -> Request<'_> {
        Request { object: self.value(), old_object: self.old_value(), ..self.object.to_request() }
    }
}

/// Returns the image of `plugin` without its credentials, which a snapshot lacks and which select no other artifact.
fn get_image<'v>(plugin: &'v Value) -> Option<Cow<'v, str>> {
    plugin.get_str("spec.oci.image").map(redact_credentials)
}
