//! A module responds to any input without trapping.

use anyhow::Result;
use mcpg_fixtures::invalid_example;
use mcpg_test_host::{MockCluster, Response, WasmPolicy, request, to_canonical_json};
use serde_json::{Value, json};

use super::support::{module_names, summarize_findings};

fn gateway_over_quota() -> Value {
    invalid_example("quota.replicas").object
}

fn evaluate_quota_caps(request: &Value) -> Result<Response> {
    let cluster = invalid_example("quota.replicas").to_cluster();
    Ok(WasmPolicy::load("quota-caps")?.validate(request, &json!({}), &cluster)?)
}

#[test]
fn malformed_payload_is_denied() -> Result<()> {
    let valid_payload = to_canonical_json(json!({"request": request::create(&gateway_over_quota()), "settings": {}}));
    let truncated = [&valid_payload[..valid_payload.len() / 2], &valid_payload[..valid_payload.len() - 1]];
    let malformed: [&[u8]; 8] = [
        b"",
        b"null",
        b"[]",
        b"{}",
        b"\xff\xfe",
        br#"{"request":7}"#,
        br#"{"request":1e999}"#,
        br#"{"request":{"operation":"CREATE"}}"#,
    ];
    for name in module_names() {
        for payload in truncated.into_iter().chain(malformed) {
            let response = WasmPolicy::load(name)?.validate_bytes(payload, &MockCluster::default())?;
            assert_eq!(summarize_findings(&response), ["deny object.malformed"], "{name}: {}", payload.escape_ascii());
        }
    }
    Ok(())
}

#[test]
fn matched_request_is_denied_without_object() -> Result<()> {
    for object in [json!(null), json!("text"), json!([])] {
        let mut request = request::create(&gateway_over_quota());
        request["object"] = object;
        assert_eq!(summarize_findings(&evaluate_quota_caps(&request)?), ["deny object.malformed"]);
    }
    Ok(())
}

#[test]
fn deletes_subresources_and_other_kinds_are_admitted() -> Result<()> {
    let gateway = gateway_over_quota();
    let mut status = request::update(&gateway, &json!({}));
    status["subResource"] = "status".into();
    let config_map = request::create(&json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": 7}));
    for request in [request::delete(&gateway), status, config_map] {
        let response = evaluate_quota_caps(&request)?;
        assert!(response.accepted && response.warnings.is_none(), "{response:?}");
    }
    Ok(())
}

#[test]
fn request_namespace_is_used_when_object_has_none() -> Result<()> {
    let mut request = request::create(&gateway_over_quota());
    request["object"]["metadata"]["namespace"].take();
    assert_eq!(summarize_findings(&evaluate_quota_caps(&request)?), ["deny quota.replicas"]);
    Ok(())
}

#[test]
fn deeply_nested_object_is_denied_but_can_be_deleted_or_repaired() -> Result<()> {
    let case = invalid_example("quota.replicas");
    let (mut nested, mut repaired) = (case.object.clone(), case.object.clone());
    nested["spec"]["config"] = json!({"a": "NESTING"});
    repaired["spec"]["replicas"] = 1.into();
    let nesting = format!("{}{}", "[".repeat(400_000), "]".repeat(400_000));
    let evaluate = |request: Value| {
        let payload = json!({"request": request, "settings": {}}).to_string().replace(r#""NESTING""#, &nesting);
        WasmPolicy::load("quota-caps")?
            .validate_bytes(payload.as_bytes(), &case.to_cluster())
            .map(|response| summarize_findings(&response))
    };
    assert_eq!(evaluate(request::create(&nested))?, ["deny object.malformed"]);
    assert!(evaluate(request::delete(&nested))?.is_empty());
    assert!(evaluate(request::update(&repaired, &nested))?.is_empty());
    Ok(())
}

#[test]
fn every_module_validates_settings() -> Result<()> {
    for name in module_names() {
        let policy = WasmPolicy::load(name)?;
        assert_eq!(policy.validate_settings(&json!({}))?, Ok(()));
        assert_eq!(
            policy.validate_settings(&json!({"rule": {}}))?,
            Err(r#"rule: there is no setting "rule". The nearest is "rules"."#.into())
        );
        let response: Value =
            serde_json::from_slice(&policy.call("validate_settings", b"{", &MockCluster::default())?)?;
        assert_eq!(response["message"], "the settings are not JSON: EOF while parsing an object at line 1 column 1");
    }
    Ok(())
}

#[test]
fn request_is_denied_with_invalid_settings() -> Result<()> {
    let mut case = invalid_example("quota.replicas");
    case.settings = json!({"rules": {"quota.replicas": "off"}});
    let response = case.evaluate("quota-caps")?;
    assert!(!response.accepted);
    assert!(response.message.is_some_and(|message| message.ends_with("must be deny, warn or ignore.")));
    Ok(())
}

#[test]
fn exception_expires_by_host_clock() -> Result<()> {
    let mut case = invalid_example("quota.replicas");
    for (until, expected) in
        [("2020-01-01T00:00:00Z", "deny quota.replicas"), ("2999-01-01T00:00:00Z", "warn quota.replicas")]
    {
        case.settings = json!({"exceptions": [{"rule": "quota.replicas", "namespace": "payments", "reason": "launch", "until": until}]});
        assert_eq!(summarize_findings(&case.evaluate("quota-caps")?), [expected]);
    }
    Ok(())
}
