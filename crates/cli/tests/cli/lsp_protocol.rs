//! The lifecycle of `lsp`, and its handling of invalid messages.

use lsp_server::{ErrorCode, Response};
use serde_json::{Value, json};

use crate::lsp_support::LspClient;
use crate::support::{TestRepository, build_gateway, build_tenant};

#[track_caller]
fn assert_rejected(client: &mut LspClient, method: &str, params: Value, expected: ErrorCode) {
    assert_eq!(client.send_request(method, params).expect_err("the request is invalid").code, expected as i32);
}

#[test]
fn request_is_rejected_before_initialize_and_after_shutdown() {
    let repository = TestRepository::empty();
    let mut client = LspClient::spawn(&repository);
    assert_rejected(&mut client, "textDocument/hover", json!({}), ErrorCode::ServerNotInitialized);
    assert_rejected(&mut client, "initialize", json!({"capabilities": 1}), ErrorCode::InvalidParams);
    let mut client = client.initialize(&[""], json!({}));
    client.assert_diagnostics(&[]);
    assert_eq!(client.shown_messages, [""; 0]);

    assert_eq!(client.send_request("shutdown", Value::Null).unwrap(), Value::Null);
    assert_rejected(&mut client, "textDocument/hover", json!({}), ErrorCode::InvalidRequest);
    assert_eq!(client.send_exit(), Some(0));
}

#[test]
fn exit_without_shutdown_is_an_error() {
    assert_eq!(LspClient::start(&TestRepository::empty()).send_exit(), Some(1));
}

#[test]
fn server_continues_after_invalid_messages() {
    let repository = TestRepository::new([("tenant.yaml", build_tenant(3))]);
    let mut client = LspClient::start(&repository);
    assert_rejected(&mut client, "textDocument/rename", json!({}), ErrorCode::MethodNotFound);
    assert_rejected(&mut client, "textDocument/hover", json!({"position": "start"}), ErrorCode::InvalidParams);
    let params = json!({"textDocument": {"uri": "not a URI"}, "position": {"line": 0, "character": 0}});
    assert_rejected(&mut client, "textDocument/completion", params, ErrorCode::InvalidParams);

    client.send_raw("{\"jsonrpc\": ");
    client.send_notification("$/unknown", json!({}));
    client.send_notification("textDocument/didOpen", json!({}));
    client.change_document("gateway.yaml", "");
    client.open_document("gateway.yaml", &build_gateway(4));
    client.assert_diagnostics(&["deny quota.replicas gateway.yaml:7:13"]);
    assert_eq!(client.request_at_position("hover", "gateway.yaml", (99, 99)), Value::Null);
    assert_eq!(client.shown_messages.len(), 3, "{:#?}", client.shown_messages);
    for (message, cause) in client.shown_messages.iter().zip(["not valid JSON-RPC", "missing field", "is not open"]) {
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn files_are_polled_if_client_rejects_file_watcher() {
    let repository = TestRepository::new([("tenant.yaml", build_tenant(3)), ("gateway.yaml", build_gateway(4))]);
    let capabilities = json!({"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": true}}});
    let mut client = LspClient::spawn(&repository).initialize(&[""], capabilities);
    client.assert_diagnostics(&["deny quota.replicas gateway.yaml:7:13"]);
    let id = client.server_requests[0].id.clone();
    client.send_message(Response::new_err(id, ErrorCode::MethodNotFound as i32, String::new()).into());
    repository.write_file("tenant.yaml", build_tenant(10));
    client.wait_until(|client| client.format_diagnostics().is_empty());
}
