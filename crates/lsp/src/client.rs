//! Sends messages to the client on standard output. Any thread can call these functions.

use std::io;

use lsp_server::{Message, RequestId, Response, ResponseError};
use lsp_types::{MessageType, Notification, Request, ShowMessageNotification, ShowMessageParams};

/// The name that the client displays as the source of a diagnostic or a message.
pub(crate) const SERVER_NAME: &str = "mcpg-policy";

pub(crate) fn send_notification<N: Notification>(params: N::Params) {
    send_message(lsp_server::Notification::new(N::METHOD.to_string(), params).into());
}

/// Sends a request whose response is ignored. Its id is its method.
pub(crate) fn send_request<R: Request>(params: R::Params) {
    send_message(lsp_server::Request::new(R::METHOD.to_string().into(), R::METHOD.to_string(), params).into());
}

pub(crate) fn send_response(id: RequestId, response_result: Result<serde_json::Value, ResponseError>) {
    send_message(Response { id, response_result }.into());
}

pub(crate) fn show_error(message: impl std::fmt::Display) {
    let message = format!("{SERVER_NAME}: {message}");
    send_notification::<ShowMessageNotification>(ShowMessageParams { kind: MessageType::Error, message });
}

fn send_message(message: Message) {
    // A client that has closed this stream also closes standard input, which ends the server.
    _ = message.write(&mut io::stdout().lock());
}
