//! A set of CRDs, including the built-in ones.

use std::sync::Arc;

use mcpg_policies::GroupVersionKind;
use mcpg_policies::value::{FieldPath, Value};

use crate::apply::{ApplyOptions, apply_schema};
use crate::built_in;
use crate::crd::Crd;
use crate::error::SchemaErrorKind;
use crate::metadata::validate_object_metadata;
use crate::result::{UncheckedReason, ValidationResult};
use crate::schema::METADATA_ONLY_SCHEMA;

/// A set of CRDs, with at most one for each group and kind. The default is empty. Cloning it copies no schema.
#[derive(Clone, Debug, Default)]
pub struct CrdRegistry {
    /// These take precedence over the built-in CRDs.
    inserted_crds: Vec<Arc<Crd>>,
    has_built_in_crds: bool,
}

impl CrdRegistry {
    /// Returns a registry with the CRDs of MCPG, and of the Flux and cert-manager kinds that the rules match.
    pub fn built_in() -> Self {
        CrdRegistry { inserted_crds: Vec::new(), has_built_in_crds: true }
    }

    /// Adds `crd`, which replaces any CRD with the same group and kind.
    pub fn insert(&mut self, crd: impl Into<Arc<Crd>>) {
        let crd = crd.into();
        self.inserted_crds.retain(|existing| (&existing.group, &existing.kind) != (&crd.group, &crd.kind));
        self.inserted_crds.push(crd);
    }

    /// Returns whether both registries share all their CRDs. Two CRDs that were built separately differ.
    pub fn ptr_eq(&self, other: &Self) -> bool {
        self.has_built_in_crds == other.has_built_in_crds
            && self.inserted_crds.iter().map(Arc::as_ptr).eq(other.inserted_crds.iter().map(Arc::as_ptr))
    }

    /// Returns the CRD for the group and kind of `gvk`.
    pub fn find_crd(&self, gvk: &GroupVersionKind) -> Option<&Arc<Crd>> {
        let built_in_crds = if self.has_built_in_crds { built_in::find_project_crds(gvk.group) } else { &[] };
        self.inserted_crds.iter().chain(built_in_crds).find(|crd| crd.matches(gvk))
    }

    /// Returns the CRDs that satisfy `is_match`, without the built-in ones that are replaced.
    pub fn filter_crds(&self, is_match: impl Fn(&Crd) -> bool) -> impl Iterator<Item = &Arc<Crd>> {
        let is_effective = |crd: &&Arc<Crd>| {
            let gvk = GroupVersionKind { group: &crd.group, version: "", kind: &crd.kind };
            self.find_crd(&gvk).is_some_and(|effective| Arc::ptr_eq(effective, crd))
        };
        let built_in_crds = self.has_built_in_crds.then(built_in::iter_crds).into_iter().flatten();
        self.inserted_crds.iter().chain(built_in_crds).filter(move |crd| is_match(crd)).filter(is_effective)
    }

    /// Returns whether objects of `gvk` have a namespace, or `None` if there is no CRD for it.
    pub fn is_namespaced(&self, gvk: &GroupVersionKind) -> Option<bool> {
        self.find_crd(gvk).map(|crd| crd.namespaced)
    }

    /// Sets the defaults of `object`, prunes its unknown fields, and validates it. Without a CRD for it, this applies
    /// only to `metadata`. [`Crd::evaluate_rules`] is a separate step, because it depends on the stored object.
    ///
    /// `is_unresolved_key` selects the label and annotation keys that are not validated, because they contain a
    /// variable that is substituted before the API server receives the object.
    pub fn apply_schema(&self, object: &mut Value, is_unresolved_key: fn(&str) -> bool) -> ValidationResult {
        let gvk = GroupVersionKind::from_object(object);
        let mut result = ValidationResult::default();
        let mut options = ApplyOptions { is_unresolved_key, allows_newer_fields: false };
        let schema = match self.find_crd(&gvk) {
            None => &METADATA_ONLY_SCHEMA,
            Some(crd) if let Some(version) = crd.find_version(gvk.version) => {
                options.allows_newer_fields = crd.may_be_outdated;
                &version.schema
            }
            Some(crd) if crd.may_be_outdated => {
                result.add_unchecked(FieldPath::from_dotted("spec"), UncheckedReason::UnknownVersion);
                &METADATA_ONLY_SCHEMA
            }
            Some(crd) => {
                let kind = SchemaErrorKind::UnservedVersion {
                    kind: crd.kind.clone(),
                    version: gvk.version.into(),
                    served_versions: crd.versions.iter().map(|version| version.name.clone()).collect(),
                };
                result.add_error(FieldPath::from_dotted("apiVersion"), kind);
                return result;
            }
        };
        apply_schema(object, schema, options, &mut result);
        result.errors.extend(validate_object_metadata(object, is_unresolved_key));
        result
    }
}
