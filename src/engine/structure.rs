//! The preconditions of all checks: a supported API version, and a well-formed outer structure.

use super::{Check, Checker, Correction, EvaluationResult, Finding, Fix, Trigger, builtin};
use crate::display::{OneOf, Quoted};
use crate::report;
use crate::settings::Level;
use crate::store::ApiResource;
use crate::value::{CursorState, ExpectedType, FieldPath, Node, Value};

/// The maximum nesting depth of lists and objects in an evaluated object.
pub const MAX_OBJECT_DEPTH: usize = 100;

/// The depth to which a host parses a request. It is enough to detect that the object exceeds [`MAX_OBJECT_DEPTH`], and
/// is below the JSON parser's own limit.
pub const MAX_PARSE_DEPTH: usize = MAX_OBJECT_DEPTH + 10;

/// The number of path segments in the finding on an object that is nested too deeply.
const REPORTED_PATH_LEN: usize = 4;

/// Replaces the checks of a resource when the object has a version that they do not support.
pub(super) static UNKNOWN_VERSION_CHECK: Check = Check {
    resources: &[],
    trigger: Trigger::Write,
    rules: &[builtin::UNKNOWN_VERSION],
    indexes: &[],
    run: report_unknown_version,
};

fn report_unknown_version(checker: &mut Checker, object: Node) {
    let Some(resource @ ApiResource { kind, versions, .. }) = checker.resource() else { return };
    let (version, supported_versions) = (Quoted(checker.request().gvk.version), OneOf(versions));
    report!(
        checker,
        builtin::UNKNOWN_VERSION,
        object.get("apiVersion"),
        "the rules do not support {kind} at version {version}",
        "Use {supported_versions}, or ask the platform team to upgrade the policies.",
        fix = Fix::new_unsafe(Correction::set(object.get("apiVersion"), resource.api_version()))
    );
}

/// Returns the `object.malformed` finding if `object` is nested too deeply, lacks a required `spec`, or has a name or
/// namespace that is not a string.
pub(super) fn find_structural_error(object: &Value, resource: Option<&ApiResource>) -> Option<Finding> {
    if let Some(path) = object.find_path_exceeding_depth(MAX_OBJECT_DEPTH) {
        let path = path.segments().iter().take(REPORTED_PATH_LEN).cloned().collect();
        let message = format!("lists and objects nest more than {MAX_OBJECT_DEPTH} levels deep below this field");
        return Some(Finding::new(builtin::MALFORMED, path, message, "Flatten it."));
    }
    let cursor_state = CursorState::default();
    let root = cursor_state.root(object);
    let required = if resource.is_some_and(|resource| resource.requires_spec) { root.get("spec") } else { root };
    if required.as_object().is_none() && !required.has_type_mismatch() {
        required.record_type_mismatch(ExpectedType::Object);
    }
    // A namespace of the wrong type would be read as absent, and no tenant's limits would apply to the object.
    let _ = (root.get("metadata.name").as_str(), root.get("metadata.namespace").as_str());
    cursor_state.take_type_mismatches().into_iter().next().map(Finding::from)
}

/// Returns whether `result` reports that its object is malformed, or has an unsupported version.
pub(super) fn reports_unreadable_object(result: &EvaluationResult) -> bool {
    let rule_ids = [builtin::MALFORMED.id, builtin::UNKNOWN_VERSION.id];
    result.findings.iter().any(|finding| rule_ids.contains(&finding.rule.as_str()))
}

/// Returns the result of deleting an unreadable object. It is admitted, because deleting it may be the only repair.
pub(super) fn build_unchecked_deletion() -> EvaluationResult {
    let message = "the stored object cannot be read, so its deletion was not checked";
    let help = "Ask the platform team to check that no tool lost its tenant scope.";
    Finding { level: Level::Warn, ..Finding::new(builtin::LOOKUP_FAILED, FieldPath::default(), message, help) }.into()
}
