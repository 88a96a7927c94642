//! The waPC entry points. Invalid input produces a response that describes the error, never a failed call.

use kubewarden_policy_sdk::response::ValidationResponse;
use kubewarden_policy_sdk::settings::SettingsValidationResponse;
use kubewarden_policy_sdk::wapc_guest::CallResult;
use mcpg_policies::settings::SettingsError;
use mcpg_policies::value::Value;
use mcpg_policies::{AdmissionResponse, EvaluationResult, MAX_PARSE_DEPTH, Module, Policy, Request};
use serde::Serialize;

use crate::host;
use crate::store::HostStore;

/// A function that builds a policy from modules and their settings.
pub type PolicyFactory = fn(&[&'static Module], &Value) -> Result<Policy, SettingsError>;

/// Handles Kubewarden's `validate_settings` call. `payload` is the settings, as JSON.
pub fn validate_settings(module: &'static Module, build_policy: PolicyFactory, payload: &[u8]) -> CallResult {
    let message = match Value::from_json(payload) {
        Ok(settings) => build_policy(&[module], &settings).err().map(|error| error.to_string()),
        Err(error) => Some(format!("the settings are not JSON: {error}")),
    };
    Ok(serde_json::to_vec(&SettingsValidationResponse { valid: message.is_none(), message })?)
}

/// Handles Kubewarden's `validate` call. `payload` is a JSON object with the fields `request` and `settings`.
pub fn validate(module: &'static Module, build_policy: PolicyFactory, payload: &[u8]) -> CallResult {
    let mut input = match Value::from_json_with_max_depth(payload, MAX_PARSE_DEPTH) {
        Ok(input) => input,
        Err(error) => return encode_response(&EvaluationResult::malformed_request(error)),
    };
    match evaluate_request(module, build_policy, &input) {
        Ok(result) if result.mutations.is_empty() => encode_response(&result),
        Ok(result) => encode_mutating_response(&result, take_object(&mut input)),
        Err(error) => kubewarden_policy_sdk::reject_request(
            Some(format!("The settings of this policy are invalid, so it cannot evaluate requests:\n{error}")),
            Some(500),
            None,
            None,
        ),
    }
}

fn evaluate_request(
    module: &'static Module,
    build_policy: PolicyFactory,
    input: &Value,
) -> Result<EvaluationResult, SettingsError> {
    let request = match Request::from_admission(input.get("request").unwrap_or(&Value::Null)) {
        Ok(request) => request,
        Err(result) => return Ok(result),
    };
    let policy = build_policy(&[module], input.get("settings").unwrap_or(&Value::Null))?;
    Ok(policy.evaluate(&request, &HostStore::new(module, request.gvk, host::list_resources), host::get_current_time()))
}

/// Removes `request.object` from `input` and returns it.
fn take_object<'a>(input: &mut Value<'a>) -> Value<'a> {
    let take_field = |parent: &mut Value<'a>, key| if let Value::Map(map) = parent { map.remove(key) } else { None };
    take_field(input, "request").and_then(|mut request| take_field(&mut request, "object")).unwrap_or_default()
}

fn encode_response(result: &EvaluationResult) -> CallResult {
    Ok(serde_json::to_vec(&to_sdk_response(result))?)
}

fn to_sdk_response(result: &EvaluationResult) -> ValidationResponse {
    let AdmissionResponse { accepted, message, code, warnings, audit_annotations } = result.into();
    ValidationResponse {
        accepted,
        message,
        code,
        mutated_object: None,
        audit_annotations: (!audit_annotations.is_empty()).then(|| audit_annotations.into_iter().collect()),
        warnings: (!warnings.is_empty()).then_some(warnings),
    }
}

/// Encodes a response that contains `object` with the mutations of `result` applied.
///
/// The SDK's response type requires a `serde_json::Value`, which can take 70 times the size of the JSON in memory.
fn encode_mutating_response(result: &EvaluationResult, mut object: Value) -> CallResult {
    #[derive(Serialize)]
    struct MutatingResponse<'a, A, W> {
        accepted: bool,
        audit_annotations: A,
        warnings: W,
        mutated_object: &'a Value<'a>,
    }

    result.apply_mutations(&mut object);
    let ValidationResponse { accepted, audit_annotations, warnings, .. } = to_sdk_response(result);
    Ok(serde_json::to_vec(&MutatingResponse { accepted, audit_annotations, warnings, mutated_object: &object })?)
}
