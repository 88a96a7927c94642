//! A parsed object, prepared for evaluation and lookups.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use mcpg_policies::value::{FieldPath, Map, Opaque, Value};
use mcpg_policies::{GroupVersionKind, Policy, Request};
use mcpg_schema::{Crd, CrdRegistry, SchemaError, SchemaErrorKind, UncheckedConstraint, ValidationResult};
use mcpg_yaml::ParseError;

use crate::default_fields::set_default_fields;
use crate::document::{Document, DocumentAddress, Representation};
use crate::null_fields::normalize_null_fields;
use crate::object_ref::ObjectRef;
use crate::resources::find_registered_resource;
use crate::snapshot_format::{Digests, decode_item};
use crate::source::{KustomizeInput, ListedResource, SourceFile};
use crate::substitution::{SubstitutionError, SubstitutionResult};
use crate::unknown::{UnknownFields, find_encrypted_paths, is_identity_path, is_unknown_name};
use crate::unknown_kind::find_unknown_kind_error;

/// The annotation in which kustomize records the file that declares an object.
pub const ORIGIN_ANNOTATION: &str = "config.kubernetes.io/origin";

/// An object of a [`ManifestSet`](crate::ManifestSet).
#[derive(Clone, Debug)]
pub struct Manifest<'a> {
    /// The object as the API server passes it to admission: with its namespace and defaults, without unknown fields.
    pub value: Value<'a>,
    /// The index of the object's file in the sources of its set.
    pub(crate) source_index: usize,
    pub(crate) address: DocumentAddress,
    pub(crate) representation: Representation,
    /// The digests of the opaque values, if a snapshot has them.
    pub(crate) digests: Option<Box<Digests>>,
    /// Why kubectl rejects the document although it can be parsed.
    pub(crate) strict_error: Option<Box<ParseError>>,
    /// The `path` in [`ORIGIN_ANNOTATION`], for an object that kustomize rendered.
    pub(crate) origin_path: Option<String>,
    pub(crate) namespace_origin: NamespaceOrigin,
    pub(crate) crd: Option<Arc<Crd>>,
    /// Set if a cluster listed the object.
    pub(crate) listed_resource: Option<Arc<ListedResource>>,
    pub(crate) unchecked_constraints: Vec<UncheckedConstraint>,
    pub(crate) schema_errors: Vec<SchemaError>,
    /// `None` if the text of the object has no `$`.
    pub(crate) substitution: Option<Box<SubstitutionResult>>,
    pub(crate) unknown_fields: Option<UnknownFields>,
    /// `None` unless the set is [updated](crate::ManifestSet::update).
    pub(crate) revision: Option<Revision>,
}

/// Identifies an object across updates of its set, for as long as the object does not change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Revision(pub(crate) u64);

/// How the namespace of an object was determined.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum NamespaceOrigin {
    /// The manifests set it, or the object is cluster-scoped.
    Declared,
    /// It is the argument of [`ManifestSet::parse`](crate::ManifestSet::parse).
    Argument,
    /// It is `default`, because there is no such argument.
    Default,
}

impl<'a> Manifest<'a> {
    pub(crate) fn new(document: Document<'a>, source_index: usize) -> Self {
        let Document { value, address, strict_error, representation } = document;
        Manifest {
            value,
            source_index,
            address,
            representation,
            digests: None,
            strict_error,
            origin_path: None,
            namespace_origin: NamespaceOrigin::Declared,
            crd: None,
            listed_resource: None,
            unchecked_constraints: Vec::new(),
            schema_errors: Vec::new(),
            substitution: None,
            unknown_fields: None,
            revision: None,
        }
    }

    pub fn gvk(&self) -> GroupVersionKind<'_> {
        GroupVersionKind::from_object(&self.value)
    }

    /// Returns the plural of the object's kind, if its CRD or the cluster states it.
    pub fn resource_name(&self) -> Option<&str> {
        let listed_name = self.listed_resource.as_ref().map(|resource| resource.plural.as_str());
        listed_name.or_else(|| self.crd.as_ref()?.plural.as_deref())
    }

    /// Returns whether a rule of `policy` names the object's kind. A wildcard does not name a tool's configuration
    /// file, such as a KubeletConfiguration, which has a kind but no metadata.
    pub(crate) fn has_rules_in(&self, policy: &Policy) -> bool {
        let gvk = self.gvk();
        let is_configuration_file = || gvk.group.contains('.') && self.crd.is_none() && !self.declares_metadata();
        policy.find_resource(&gvk).is_some()
            || (policy.has_rules_for_resource(&gvk, self.resource_name()) && !is_configuration_file())
    }

    /// Returns whether the object has any metadata other than an assumed namespace.
    fn declares_metadata(&self) -> bool {
        let metadata = self.value.get("metadata").and_then(Value::as_map);
        metadata.is_some_and(|fields| fields.iter().any(|(key, _)| key != "namespace" || !self.has_assumed_namespace()))
    }

    /// Returns the request that creates the object.
    pub(crate) fn to_request(&self) -> Request<'_> {
        Request { resource_name: self.resource_name(), ..Request::create(&self.value) }
    }

    pub fn object_ref(&self) -> ObjectRef<'_> {
        let GroupVersionKind { group, kind, .. } = self.gvk();
        let get_metadata = |key| self.value.get("metadata")?.get(key)?.as_str();
        ObjectRef { group, kind, namespace: get_metadata("namespace"), name: get_metadata("name").unwrap_or_default() }
    }

    /// Returns whether each field of the object is present or opaque. A `v1` snapshot omits those that no lookup reads.
    pub fn is_unmasked(&self) -> bool {
        self.representation != Representation::Masked
    }

    /// Returns whether the object has no schema errors, so that the API server passes it to admission.
    pub fn is_schema_valid(&self) -> bool {
        self.schema_errors.is_empty()
    }

    pub fn schema_errors(&self) -> &[SchemaError] {
        &self.schema_errors
    }

    /// Returns whether the object has a namespace that its manifests do not set.
    pub fn has_assumed_namespace(&self) -> bool {
        self.namespace_origin != NamespaceOrigin::Declared
    }

    /// Returns whether the object's CRD has `x-kubernetes-validations`.
    pub fn has_validation_rules(&self) -> bool {
        self.crd.as_ref().is_some_and(|crd| crd.has_validation_rules())
    }

    /// Returns whether `crd` is the one that was applied to the object, and not merely equal to it.
    pub(crate) fn has_crd(&self, crd: Option<&Arc<Crd>>) -> bool {
        self.crd.as_ref().map(Arc::as_ptr) == crd.map(Arc::as_ptr)
    }

    pub(crate) fn is_crd(&self) -> bool {
        let gvk = self.gvk();
        gvk.kind == "CustomResourceDefinition" && gvk.group == "apiextensions.k8s.io"
    }

    /// Returns whether a value is encrypted, or depends on a variable that is not available.
    pub fn has_unknown_values(&self) -> bool {
        self.unknown_fields.is_some()
    }

    /// Returns whether the object is as its author wrote it, and not exported from a cluster.
    pub fn is_authored(&self) -> bool {
        self.representation == Representation::Manifest
    }

    pub(crate) fn get_substitution_errors(&self) -> &[SubstitutionError] {
        self.substitution.as_ref().map_or(&[], |result| &result.errors)
    }

    /// Returns the paths of the unknown fields whose names resemble no field of the CRD.
    pub(crate) fn find_unrecognized_field_paths(&self) -> HashSet<&FieldPath> {
        let is_unrecognized = |error: &&SchemaError| {
            matches!(
                error.kind,
                SchemaErrorKind::UnknownField { suggestion: None } | SchemaErrorKind::PossiblyNewerField { .. }
            )
        };
        self.schema_errors.iter().filter(is_unrecognized).map(|error| &error.path).collect()
    }

    /// Returns the file among `inputs` that declares this rendered object, and whether it is excluded.
    pub(crate) fn find_declaring_file<'i>(&self, inputs: &'i [KustomizeInput]) -> Option<(&'i SourceFile, bool)> {
        inputs.iter().find_map(|input| match input {
            KustomizeInput::Resource { origin_path, is_excluded, source } => {
                (Some(origin_path) == self.origin_path.as_ref()).then_some((&**source, *is_excluded))
            }
            KustomizeInput::Patch { .. } => None,
        })
    }

    /// Returns whether the object is from a snapshot that was not exported for checking an UPDATE of it.
    pub(crate) fn is_exported_for_lookups(&self) -> bool {
        !self.is_unmasked() || (self.representation == Representation::Redacted && self.digests.is_none())
    }

    /// Returns the value, in which each unknown field other than the name and the namespace is opaque. In a
    /// [masked](Self::is_unmasked) object, the field at the path that `get_masked_path` returns is opaque.
    pub(crate) fn withhold_unavailable_values(
        &self,
        get_masked_path: impl FnOnce() -> Option<&'static str>,
    ) -> Cow<'_, Value<'a>> {
        if let Some(fields) = &self.unknown_fields {
            return Cow::Owned(
                fields
                    .replace_in(&self.value, |path, field| (!is_identity_path(path)).then(|| field.to_opaque_value())),
            );
        }
        let mut value = Cow::Borrowed(&self.value);
        if !self.is_unmasked()
            && let Some(path) = get_masked_path()
        {
            value.to_mut().set(&FieldPath::from_dotted(path), Value::Opaque(Arc::new(Opaque::unknown())));
        }
        value
    }

    /// Replaces the markers of a snapshot with opaque values. Fails with the path of an invalid marker.
    pub(crate) fn decode_markers(&mut self) -> Result<(), FieldPath> {
        if self.representation == Representation::Redacted {
            self.digests = decode_item(&mut self.value)?.map(Box::new);
        }
        Ok(())
    }

    /// Removes [`ORIGIN_ANNOTATION`], which the deployed object does not have, and stores its path.
    pub(crate) fn extract_origin_annotation(&mut self) {
        self.origin_path = self.remove_annotation(ORIGIN_ANNOTATION).and_then(|annotation| {
            let documents = mcpg_yaml::parse_documents(annotation.as_str()?).ok()?;
            documents.first()?.get_str("path").map(|path| path.replace('\\', "/"))
        });
    }

    /// Applies the object's CRD, and records its errors and the fields whose values are unknown.
    pub(crate) fn apply_schema(&mut self, crds: &CrdRegistry, may_be_encrypted: bool) {
        let mut names_by_path =
            self.substitution.as_ref().map(|result| result.unknown_fields.clone()).unwrap_or_default();
        if may_be_encrypted {
            // Flux removes the metadata of SOPS when it decrypts an object.
            if let Value::Map(fields) = &mut self.value {
                fields.remove("sops");
            }
            names_by_path.extend(find_encrypted_paths(&self.value).into_iter().map(|path| (path, BTreeSet::new())));
        }
        self.validate(crds);
        if !names_by_path.is_empty() {
            self.unknown_fields = UnknownFields::new(names_by_path, &mut self.value, &mut self.schema_errors);
        }
    }

    pub(crate) fn set_namespace(&mut self, namespace: &str) {
        self.value.set(&FieldPath::from_dotted("metadata.namespace"), namespace.to_owned().into());
    }

    pub(crate) fn remove_namespace(&mut self) {
        if let Some(metadata) = self.metadata_mut() {
            metadata.remove("namespace");
        }
    }

    pub(crate) fn into_owned(self) -> Manifest<'static> {
        Manifest {
            value: self.value.to_static(),
            source_index: self.source_index,
            address: self.address,
            representation: self.representation,
            digests: self.digests,
            strict_error: self.strict_error,
            origin_path: self.origin_path,
            namespace_origin: self.namespace_origin,
            crd: self.crd,
            listed_resource: self.listed_resource,
            unchecked_constraints: self.unchecked_constraints,
            schema_errors: self.schema_errors,
            substitution: self.substitution,
            unknown_fields: self.unknown_fields,
            revision: self.revision,
        }
    }

    fn validate(&mut self, crds: &CrdRegistry) {
        self.crd = crds.find_crd(&self.gvk()).cloned();
        if self.crd.is_none() {
            if let Some(error) = find_unknown_kind_error(&self.value) {
                return self.schema_errors.push(error);
            }
            // A kind that exists only in files has no API server to agree with.
            if find_registered_resource(&self.gvk()).is_some_and(|resource| resource.plural.is_none()) {
                return;
            }
            if self.is_authored() {
                normalize_null_fields(&mut self.value);
                set_default_fields(&mut self.value);
            }
        }
        let ValidationResult { mut errors, unchecked } = crds.apply_schema(&mut self.value, is_unknown_name);
        if !self.is_authored() {
            // The cluster stores the field, so its release has it.
            errors.retain(|error| !matches!(error.kind, SchemaErrorKind::PossiblyNewerField { .. }));
        }
        (self.schema_errors, self.unchecked_constraints) = (errors, unchecked);
    }

    /// Removes the annotation `key`, and `metadata.annotations` if no other annotation remains.
    fn remove_annotation(&mut self, key: &str) -> Option<Value<'a>> {
        let metadata = self.metadata_mut()?;
        let Value::Map(annotations) = metadata.get_mut("annotations")? else { return None };
        let annotation = annotations.remove(key)?;
        if annotations.iter().len() == 0 {
            metadata.remove("annotations");
        }
        Some(annotation)
    }

    fn metadata_mut(&mut self) -> Option<&mut Map<'a>> {
        let Value::Map(fields) = &mut self.value else { return None };
        if let Value::Map(metadata) = fields.get_mut("metadata")? { Some(metadata) } else { None }
    }
}
