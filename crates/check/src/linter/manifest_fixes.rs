//! The fixes for the errors of a manifest's schema, and of Flux's substitution.

use mcpg_policies::display::find_similar_name;
use mcpg_policies::engine::{Applicability, Correction, CorrectionKind, Fix};
use mcpg_policies::value::{FieldPath, PathSegment, Value};
use mcpg_policies::{ApiResource, Finding, GroupVersionKind};
use mcpg_schema::{ConstraintError, Limit, SchemaError, SchemaErrorKind};

use crate::substitution::{SubstitutionError, SubstitutionErrorKind, find_unescaped_references};

/// Planning an edit takes time in proportion to the length of its string.
const MAX_ESCAPES_PER_FIX: usize = 1000;

/// Converts `error`, which is in `object`, to a finding with its fix.
pub(super) fn convert_schema_error(error: &SchemaError, object: &Value) -> Finding {
    let mut finding = error.to_finding();
    // The finding for a wrong type has the fix that a rule would attach.
    if finding.fix.is_none() {
        finding.attach_fix(|| fix_schema_error(error, object));
    }
    finding
}

/// Converts `error`, which is in `object`, to a finding with its fix.
pub(super) fn convert_substitution_error(error: &SubstitutionError, object: &Value) -> Finding {
    let mut finding = error.to_finding();
    if let SubstitutionErrorKind::UnescapedReference(_) = error.kind {
        finding.attach_fix(|| escape_references(&error.path, object.find_path(error.path.segments())?.as_str()?));
    }
    finding
}

/// Returns the fix that escapes each MCPG reference in `text`, which is the string at `path`.
fn escape_references(path: &FieldPath, text: &str) -> Option<Fix> {
    let escape_reference = |offset| Correction::replace_text(path.clone(), text, offset..offset + "${".len(), "$${");
    let corrections: Vec<_> = find_unescaped_references(text).take(MAX_ESCAPES_PER_FIX).map(escape_reference).collect();
    (!corrections.is_empty()).then_some(Fix { applicability: Applicability::Safe, corrections })
}

fn fix_schema_error(SchemaError { path, kind }: &SchemaError, object: &Value) -> Option<Fix> {
    let gvk = GroupVersionKind::from_object(object);
    match kind {
        SchemaErrorKind::UnknownField { suggestion: Some(name) } => {
            Some(Fix::new_unsafe(Correction::new(path.clone(), CorrectionKind::Rename(name.clone()))))
        }
        SchemaErrorKind::UnknownKind { resource, .. } => Some(use_resource(gvk, resource)),
        SchemaErrorKind::UnservedVersion { served_versions, .. } => {
            let [version] = &served_versions[..] else { return None };
            Some(Fix::new_unsafe(Correction::set(path.clone(), format!("{}/{version}", gvk.group))))
        }
        SchemaErrorKind::Constraint(error) => satisfy_constraint(path, error, object.find_path(path.segments())?),
        _ => None,
    }
}

/// Returns the fix that makes an object of type `gvk` one of `resource`. A supported version is kept.
fn use_resource(gvk: GroupVersionKind, resource: &ApiResource) -> Fix {
    let version = resource.versions.iter().find(|&&version| version == gvk.version);
    let mut corrections = Vec::new();
    if gvk.group != resource.group || version.is_none() {
        let api_version =
            version.map_or_else(|| resource.api_version(), |version| resource.format_api_version(version));
        corrections.push(Correction::set(FieldPath::from_dotted("apiVersion"), api_version));
    }
    if gvk.kind != resource.kind {
        corrections.push(Correction::set(FieldPath::from_dotted("kind"), resource.kind));
    }
    Fix { applicability: Applicability::Unsafe, corrections }
}

/// Returns the fix for `error` in `field`, which is at `path`.
fn satisfy_constraint(path: &FieldPath, error: &ConstraintError, field: &Value) -> Option<Fix> {
    match *error {
        ConstraintError::NotInEnum(ref allowed_json) => {
            let names: Vec<String> = allowed_json.iter().filter_map(|json| serde_json::from_str(json).ok()).collect();
            let actual = field.as_str()?;
            let expected = find_similar_name(actual, names.iter().map(String::as_str))?;
            Some(Fix::correct_spelling(path.clone(), actual, expected))
        }
        ConstraintError::ValueOutOfRange(Limit::Min(bound) | Limit::Max(bound)) => {
            Some(Fix::new_unsafe(Correction::set(path.clone(), Value::Float(bound).as_i64()?)))
        }
        ConstraintError::DuplicateItem { index } | ConstraintError::DuplicateItemKey { index, .. } => {
            let item_path: FieldPath = path.segments().iter().cloned().chain([PathSegment::Index(index)]).collect();
            Some(Fix::new_safe(Correction::new(item_path, CorrectionKind::RemoveDuplicate)))
        }
        _ => None,
    }
}
