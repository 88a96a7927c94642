//! Selects the objects of a manifest set that a check uses, and records why the others are skipped.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use mcpg_policies::model::tenant;
use mcpg_policies::value::Value;
use mcpg_policies::{GroupVersionKind, Policy, Timestamp, registry};
use mcpg_schema::SchemaErrorKind;
use mcpg_yaml::ParseErrorKind;

use super::schema_validation::SchemaValidator;
use crate::error::{InputError, InputErrorKind};
use crate::flux::is_flux_kustomization;
use crate::highlight::HighlightTarget;
use crate::locate::Locator;
use crate::manifest::{Manifest, NamespaceOrigin};
use crate::manifest_set::ManifestSet;
use crate::note::{NoteKind, Notes};
use crate::object_ref::ObjectRef;
use crate::resources::find_registered_resource;
use crate::source::SourceOrigin;
use crate::unknown::CIPHERTEXT_PREFIX;
use crate::unknown_kind::resembles_mcpg_resource;

/// The fields of a Flux Kustomization that change its objects, and are only applied if it is followed.
const UNAPPLIED_FLUX_FIELDS: [(&str, NoteKind); 2] =
    [("spec.patches", NoteKind::FluxPatches), ("spec.components", NoteKind::FluxComponents)];

/// Selects objects, and accumulates the errors and notes about the others.
pub(super) struct Selector<'p, 'a> {
    policy: &'p Policy,
    has_tenants: bool,
    schema_validator: SchemaValidator,
    locator: Locator<'a>,
    pub(super) errors: Vec<InputError>,
    pub(super) notes: Notes,
    pub(super) skipped_count: usize,
}

/// Objects without duplicates, in source order.
#[derive(Default)]
pub(super) struct UniqueObjects<'a> {
    pub(super) objects: Vec<&'a Manifest<'a>>,
    indexes_by_ref: HashMap<ObjectRef<'a>, usize>,
}

impl UniqueObjects<'_> {
    /// Returns the index of the first object with the same reference as `object`.
    pub(super) fn find_index(&self, object: &Manifest) -> Option<usize> {
        if self.objects.is_empty() { None } else { self.indexes_by_ref.get(&object.object_ref()).copied() }
    }
}

impl<'p, 'a> Selector<'p, 'a> {
    pub(super) fn new(policy: &'p Policy, has_tenants: bool, schema_validator: SchemaValidator) -> Self {
        let (locator, errors, notes) = Default::default();
        Selector { policy, has_tenants, schema_validator, locator, errors, notes, skipped_count: 0 }
    }

    /// Returns the objects of `manifests` to evaluate.
    pub(super) fn select_checked_objects(&mut self, manifests: &'a ManifestSet<'a>) -> Vec<&'a Manifest<'a>> {
        let selected = self.filter_checked_objects(manifests);
        self.deduplicate_objects(selected, manifests).objects
    }

    /// Like [`select_checked_objects`](Self::select_checked_objects), but objects with one reference do not conflict.
    pub(super) fn filter_checked_objects(&mut self, manifests: &'a ManifestSet<'a>) -> Vec<&'a Manifest<'a>> {
        let mut selected = Vec::with_capacity(manifests.objects().len());
        let mut last_snapshot_index = None;
        self.reject_incomplete_objects(manifests);
        for object in manifests.objects() {
            let (source, gvk) = (manifests.get_source(object), object.gvk());
            if source.deployment.is_none() {
                self.add_flux_notes(object);
            }
            if !object.is_authored() && !matches!(source.origin, SourceOrigin::ApiServer) {
                if last_snapshot_index.replace(object.source_index) != Some(object.source_index) {
                    self.notes.add(NoteKind::Snapshot, &source.name);
                }
            } else if gvk.kind.starts_with(CIPHERTEXT_PREFIX) {
                self.notes.add(NoteKind::Encrypted, format_args!("{} (its kind is encrypted)", source.name));
            } else if let Some(error) = object.strict_error.as_deref() {
                // This applies to every kind: if a `---` is missing, the second `kind` replaces the first.
                self.errors.push(source.locate_parse_error(error.clone()));
            } else if !object.has_rules_in(self.policy)
                && object.crd.is_none()
                && !self.schema_validator.has_definite_error(object, source)
            {
                match resembles_mcpg_resource(&gvk) {
                    true if gvk.kind.is_empty() || gvk.version.is_empty() => {
                        self.add_error(InputErrorKind::IncompleteType, manifests, object);
                    }
                    true => self.notes.add(NoteKind::UnknownKind, object.object_ref()),
                    false => {}
                }
            } else if object.namespace_origin == NamespaceOrigin::Default && self.has_tenants && depends_on_tenant(&gvk)
            {
                let (kind, name) = (gvk.kind.into(), object.object_ref().name.into());
                self.add_error(InputErrorKind::MissingNamespace { kind, name }, manifests, object);
            } else {
                self.add_namespace_note(object);
                selected.push(object);
            }
        }
        self.skipped_count += manifests.objects().len() - selected.len();
        selected
    }

    /// Returns the objects of `manifests` that a rule can evaluate or look up. Exceptions are tested for expiry at `now`.
    pub(super) fn select_stored_objects(
        &mut self,
        manifests: &'a ManifestSet<'a>,
        now: Timestamp,
    ) -> UniqueObjects<'a> {
        self.reject_incomplete_objects(manifests);
        for object in manifests.objects().iter().filter(|object| object.is_authored()) {
            self.reject_hidden_lookup_target(manifests, object, now);
        }
        let is_used = |object: &&Manifest| self.is_used_by_rules(object) || object.has_validation_rules();
        let selected = manifests.objects().iter().filter(is_used).collect();
        self.deduplicate_objects(selected, manifests)
    }

    fn reject_incomplete_objects(&mut self, manifests: &'a ManifestSet<'a>) {
        for object in manifests.incomplete_objects() {
            self.add_error(InputErrorKind::IncompleteType, manifests, object);
        }
    }

    /// Adds an error if a mistake in the stored `object` can hide an object or a field from the lookups of the rules.
    fn reject_hidden_lookup_target(&mut self, manifests: &'a ManifestSet<'a>, object: &Manifest, now: Timestamp) {
        let (source, gvk) = (manifests.get_source(object), object.gvk());
        if let Some(error) = object.strict_error.as_deref()
            // If a `---` is missing, the second `kind` replaces the first.
            && (self.is_used_by_rules(object) || matches!(&error.kind, ParseErrorKind::DuplicateKey { key, .. } if key == "kind"))
        {
            self.errors.push(source.locate_parse_error(error.clone()));
        } else if (gvk.kind.is_empty() || gvk.version.is_empty()) && resembles_mcpg_resource(&gvk) {
            self.add_error(InputErrorKind::IncompleteType, manifests, object);
        } else if let [error] = &object.schema_errors[..]
            && let SchemaErrorKind::UnknownKind { api_version, kind, resource } = &error.kind
            && registry::indexes().iter().any(|index| index.resource == *resource)
            && let Some(finding) =
                self.policy.apply_settings(error.rule(), error.to_finding(), &object.to_request(), now, false)
            && finding.is_denial()
        {
            let kind =
                InputErrorKind::MisspelledType { api_version: api_version.clone(), kind: kind.clone(), resource };
            let fields = self.locator.locate_fields(source, object, &[finding.path], HighlightTarget::Value);
            self.errors
                .push(InputError::new(kind).with_locations(fields.into_iter().filter_map(|(location, _)| location)));
        }
    }

    fn is_used_by_rules(&self, object: &Manifest) -> bool {
        find_registered_resource(&object.gvk()).is_some() || object.has_rules_in(self.policy)
    }

    /// Keeps one of `objects` for each resolved reference, and adds an error for conflicting manifests. Objects that
    /// are only validated against a schema do not conflict.
    fn deduplicate_objects(
        &mut self,
        objects: Vec<&'a Manifest<'a>>,
        manifests: &'a ManifestSet<'a>,
    ) -> UniqueObjects<'a> {
        let mut unique_objects: Vec<&Manifest> = Vec::with_capacity(objects.len());
        let mut indexes_by_ref = HashMap::with_capacity(objects.len());
        for object in objects {
            let object_ref = object.object_ref();
            let first = match indexes_by_ref.entry(object_ref) {
                Entry::Occupied(entry) if object_ref.is_resolved() && self.is_used_by_rules(object) => {
                    &mut unique_objects[*entry.get()]
                }
                entry => {
                    entry.or_insert(unique_objects.len());
                    unique_objects.push(object);
                    continue;
                }
            };
            if !first.is_authored() || !object.is_authored() {
                // A cluster is expected to overlap with its repository and with its snapshots.
                if first.is_exported_for_lookups() {
                    *first = object;
                }
            } else if has_separate_deployers(manifests, first, object) && first.value != object.value {
                // The result of a tenant rule would depend on which version is looked up.
                if object_ref.group == tenant::RESOURCE.group {
                    self.add_duplicate_error(manifests, [first, object]);
                } else {
                    self.notes.add(NoteKind::Conflicting, object_ref);
                    unique_objects.push(object);
                }
            } else if !has_separate_deployers(manifests, first, object)
                && !is_same_declaration(manifests, first, object)
            {
                self.add_duplicate_error(manifests, [first, object]);
            }
        }
        UniqueObjects { objects: unique_objects, indexes_by_ref }
    }

    fn add_error(&mut self, kind: InputErrorKind, manifests: &'a ManifestSet<'a>, object: &Manifest) {
        let location = self.locator.locate_object(manifests.get_source(object), object);
        self.errors.push(InputError::new(kind).with_locations(location));
    }

    /// Adds an error at both `duplicates`, and at the kustomizations that render them.
    fn add_duplicate_error(&mut self, manifests: &'a ManifestSet<'a>, duplicates: [&Manifest; 2]) {
        let ObjectRef { kind, namespace, name, .. } = duplicates[0].object_ref();
        let kind = InputErrorKind::DuplicateObject {
            kind: kind.into(),
            namespace: namespace.map(String::from),
            name: name.into(),
        };
        let object_locations = duplicates
            .into_iter()
            .filter_map(|object| self.locator.locate_object(manifests.get_source(object), object));
        let kustomization_locations = duplicates
            .into_iter()
            .map(|object| manifests.get_source(object))
            .filter(|source| matches!(source.origin, SourceOrigin::Rendered(_)))
            .map(|source| source.locate_offset(0));
        self.errors.push(InputError::new(kind).with_locations(object_locations.chain(kustomization_locations)));
    }

    fn add_flux_notes(&mut self, object: &Manifest) {
        if !is_flux_kustomization(object) {
            return;
        }
        for (path, note_kind) in UNAPPLIED_FLUX_FIELDS {
            if object.value.get_path(path).and_then(Value::as_list).is_some_and(|items| !items.is_empty()) {
                self.notes.add(note_kind, object.object_ref());
            }
        }
    }

    fn add_namespace_note(&mut self, object: &Manifest) {
        if object.namespace_origin != NamespaceOrigin::Declared {
            self.notes.add(NoteKind::AssumedNamespace, object.object_ref());
        }
    }
}

/// Returns whether two Kustomizations or HelmReleases deploy the objects. Flux applies both, whereas a build with a
/// duplicate fails.
fn has_separate_deployers(manifests: &ManifestSet, first: &Manifest, second: &Manifest) -> bool {
    let deployments = [first, second].map(|object| {
        let source = manifests.get_source(object);
        source.deployment.as_ref().filter(|_| !source.substitution.is_assumed())
    });
    matches!(deployments, [Some(first), Some(second)] if !Arc::ptr_eq(first, second))
}

/// Returns whether two sources, such as two kustomizations, include the same file and produce equal objects from it.
fn is_same_declaration(manifests: &ManifestSet, first: &Manifest, second: &Manifest) -> bool {
    let [first_file, second_file] = [first, second].map(|object| manifests.find_file_name(object));
    first.source_index != second.source_index
        && first_file.is_some()
        && first_file == second_file
        && first.value == second.value
}

/// Returns whether a built-in check for `gvk` looks up tenants.
fn depends_on_tenant(gvk: &GroupVersionKind) -> bool {
    registry::leaf_modules()
        .flat_map(|module| module.all_checks())
        .filter(|check| check.find_resource(gvk).is_some())
        .flat_map(|check| check.indexes)
        .any(|index| *index.resource == tenant::RESOURCE)
}
