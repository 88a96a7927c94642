//! Helpers for the `custom-rules` tests.

use anyhow::{Result, bail};
use mcpg_test_host::{MockCluster, Response, WasmPolicy, request};
use serde_json::{Value, json};

/// The message of a test validation whose expression is false.
pub(super) const FALSE_MESSAGE: &str = "expression is false";

/// What precedes the cause in the finding for an expression or a match condition that fails.
const EVALUATION_ERROR_MARKER: &str = " could not be evaluated: ";

/// The value of an expression, or the cause of its evaluation error.
pub(super) type ExpressionResult = Result<bool, String>;

/// Returns an object of the kind that `widgets.yaml` defines.
pub(super) fn build_widget(name: &str, spec: &Value) -> Value {
    let metadata = json!({"name": name, "namespace": "default", "labels": {"team": "search", "example.com/tier": "1"}});
    json!({"apiVersion": "example.com/v1", "kind": "Widget", "metadata": metadata, "spec": spec})
}

/// Returns the Namespace of each widget.
pub(super) fn build_namespace() -> Value {
    let metadata = json!({"name": "default", "labels": {"tier": "gold"}, "annotations": {"owner": "search"}});
    json!({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata})
}

/// Returns settings with `variables` and one validation of `expression`.
pub(super) fn build_settings(variables: &Value, expression: &str) -> Value {
    json!({"variables": variables, "validations": [{"expression": expression, "message": FALSE_MESSAGE}]})
}

pub(super) fn evaluate_create(settings: &Value, object: &Value) -> Result<Response> {
    let cluster = MockCluster::new([build_namespace()]);
    Ok(WasmPolicy::load("custom-rules")?.validate(&request::create(object), settings, &cluster)?)
}

/// Evaluates the only validation in `settings`, whose id is `custom.0`, on `object`.
pub(super) fn evaluate_expression(settings: &Value, object: &Value) -> Result<ExpressionResult> {
    let response = evaluate_create(settings, object)?;
    let message = response.message.as_deref().map(|line| line.strip_prefix("[custom.0] object: "));
    Ok(match message {
        None if response.accepted => Ok(true),
        Some(Some(message)) if message.strip_suffix('.') == Some(FALSE_MESSAGE) => Ok(false),
        Some(Some(message)) if let Some((_, cause)) = message.split_once(EVALUATION_ERROR_MARKER) => Err(cause.into()),
        _ => bail!("unexpected response: {response:?}"),
    })
}
