//! The part of schema validation that depends on the other objects of a check.

use mcpg_policies::engine::builtin;
use mcpg_policies::model::tenant;
use mcpg_policies::value::{FieldPath, PathSegment, Value, ValueType};
use mcpg_schema::{SchemaError, SchemaErrorKind, UncheckedConstraint, UncheckedReason, ValidationResult};

use crate::flux::is_flux_kustomization;
use crate::manifest::Manifest;
use crate::manifest_set::ManifestSet;
use crate::resources::is_kubernetes_kind;
use crate::source::{SourceFile, SourceOrigin};

/// The characters that mark a variable of a template, such as `{{ name }}`, `<name>` or `$(NAME)`.
const TEMPLATE_CHARACTERS: [char; 4] = ['{', '<', '$', '%'];

/// Decides which schema errors the API server is certain to report, and evaluates the rules of CRDs.
#[derive(Clone, Copy)]
pub(super) struct SchemaValidator {
    /// Whether a Flux Kustomization has patches. Repositories use them to set required fields, such as `interval`.
    has_flux_patches: bool,
}

impl SchemaValidator {
    /// The validator for objects that no patch can complete.
    pub(super) const STRICT: Self = SchemaValidator { has_flux_patches: false };

    /// `manifest_sets` are the checked and the stored objects.
    pub(super) fn new<'a>(manifest_sets: impl Iterator<Item = &'a ManifestSet<'a>>) -> Self {
        let has_patches = |object: &Manifest| {
            let has_items = |path| {
                object
                    .value
                    .get_path(path)
                    .is_some_and(|list| list.value_type() == ValueType::List && *list != Value::List(Vec::new()))
            };
            is_flux_kustomization(object) && (has_items("spec.patches") || has_items("spec.components"))
        };
        SchemaValidator { has_flux_patches: manifest_sets.flat_map(ManifestSet::objects).any(has_patches) }
    }

    /// Returns whether `object`, which no rule or CRD matches, has an error that the API server is certain to report.
    ///
    /// Other programs have files with `apiVersion` and `kind` too, so an unknown kind counts only if it is deployed.
    pub(super) fn has_definite_error(self, object: &Manifest, source: &SourceFile) -> bool {
        let is_applied = || {
            let is_deployed = is_deployed_by_flux(source) || matches!(source.origin, SourceOrigin::Rendered(_));
            (is_deployed || is_kubernetes_kind(&object.gvk())) && !self.may_be_patched(object, source)
        };
        object.schema_errors.iter().any(|error| match error.kind {
            SchemaErrorKind::UnknownKind { .. } => true,
            SchemaErrorKind::InvalidMetadata(_) => is_applied() && !is_templated(&object.value, &error.path),
            _ => is_applied() && error.path.starts_with(&FieldPath::from_dotted("metadata.ownerReferences")),
        })
    }

    /// Returns the schema errors of `object` and the results of its CRD's rules, as an update of `old_value`.
    pub(super) fn validate(
        self,
        object: &Manifest,
        source: &SourceFile,
        old_value: Option<&Value>,
    ) -> ValidationResult {
        let mut result = evaluate_crd_rules(object, old_value);
        result.unchecked.extend_from_slice(&object.unchecked_constraints);
        for error in &object.schema_errors {
            if error.is_missing_field() && self.may_be_patched(object, source) {
                result
                    .unchecked
                    .push(UncheckedConstraint { path: error.path.clone(), reason: UncheckedReason::PossiblePatch });
            } else {
                result.errors.push(error.clone());
            }
        }
        result
    }

    /// Returns whether a patch that this check did not apply can complete `object`. MCPG's kinds always fail closed.
    fn may_be_patched(self, object: &Manifest, source: &SourceFile) -> bool {
        let has_unapplied_patch = source.is_unrendered || (self.has_flux_patches && !is_deployed_by_flux(source));
        has_unapplied_patch && object.gvk().group != tenant::RESOURCE.group
    }
}

fn is_deployed_by_flux(source: &SourceFile) -> bool {
    !source.substitution.is_assumed()
}

/// Returns whether the key or the string at `path` of `object` has a variable of a template.
fn is_templated(object: &Value, path: &FieldPath) -> bool {
    let text = object.find_path(path.segments()).and_then(Value::as_str).unwrap_or_default();
    text.contains(TEMPLATE_CHARACTERS)
        || matches!(path.segments().last(), Some(PathSegment::Key(key)) if key.contains(TEMPLATE_CHARACTERS))
}

fn evaluate_crd_rules(object: &Manifest, old_value: Option<&Value>) -> ValidationResult {
    // As in the API server, a rule can rely on the types and the required fields of the schema.
    let is_malformed = |error: &SchemaError| error.rule() == builtin::MALFORMED;
    match &object.crd {
        Some(crd) if object.is_authored() && !object.schema_errors.iter().any(is_malformed) => {
            let has_unknown_value =
                |path: &FieldPath| object.unknown_fields.as_ref().is_some_and(|fields| fields.has_path_under(path));
            crd.evaluate_rules(&object.value, old_value, &has_unknown_value)
        }
        _ => ValidationResult::default(),
    }
}
