//! Formats the AdmissionReview that a webhook would return for an object.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use mcpg_check::{ChangeKind, FindingCause, LocatedFinding};
use mcpg_policies::engine::builtin;
use mcpg_policies::rules::revocation_format::HASH_REMOVED;
use mcpg_policies::value::Value;
use mcpg_policies::{AdmissionResponse, EvaluationResult};
use serde_json::json;

/// A response repeats the UID of its request, but the playground has no request.
const NIL_UID: &str = "00000000-0000-0000-0000-000000000000";

/// The rules that evaluate a change as a whole. A webhook sees one object at a time, so it never reports them.
const CHANGE_SET_RULE_IDS: [&str; 4] =
    [builtin::APPLY_ORDER.id, builtin::CHANGE_BREAKS.id, builtin::DELETES_REFERENCED.id, builtin::REMOVES_TENANT.id];

/// Returns the AdmissionReview as indented JSON. `mutation` is the object before and after the mutating modules ran.
pub(super) fn format_admission_review(findings: &[LocatedFinding], mutation: Option<(&Value, &Value)>) -> String {
    let findings = findings.iter().filter(|located| is_reported_at_admission(located));
    let findings = findings.map(|located| located.finding.clone()).collect();
    let AdmissionResponse { accepted, message, code, warnings, audit_annotations } =
        AdmissionResponse::from(&EvaluationResult { findings, ..EvaluationResult::default() });

    let mut response = json!({"uid": NIL_UID, "allowed": accepted});
    if !accepted {
        response["status"] = json!({"code": code, "message": message});
    }
    if !warnings.is_empty() {
        response["warnings"] = warnings.into();
    }
    if !audit_annotations.is_empty() {
        response["auditAnnotations"] = json!(BTreeMap::from_iter(audit_annotations));
    }
    if let Some((before, after)) = mutation {
        response["patchType"] = "JSONPatch".into();
        response["patch"] = BASE64_STANDARD.encode(json_patch::diff(&json!(before), &json!(after)).to_string()).into();
    }
    format!("{:#}", json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "response": response}))
}

/// Returns `false` for a finding that only the check of a whole change has.
fn is_reported_at_admission(LocatedFinding { finding, comparison, .. }: &LocatedFinding) -> bool {
    let needs_base = comparison.as_ref().is_some_and(|comparison| {
        // Admission lets a revocation list be deleted.
        comparison.cause == FindingCause::OtherChange
            || (comparison.change == ChangeKind::Deleted && finding.rule == HASH_REMOVED.id)
    });
    !needs_base && !CHANGE_SET_RULE_IDS.contains(&finding.rule.as_str())
}
