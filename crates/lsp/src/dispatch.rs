//! Calls the handlers of messages, and contains their failures.

use std::panic::{self, AssertUnwindSafe};

use lsp_server::{ErrorCode, ResponseError};
use lsp_types::{Request, Uri};
use mcpg_policies::display::Quoted;
use serde::de::DeserializeOwned;

use crate::client::send_response;

/// A request or a notification could not be handled.
#[derive(Debug, thiserror::Error)]
pub(crate) enum HandlerError {
    #[error("the server is not initialized")]
    NotInitialized,
    #[error("the server is already initialized")]
    AlreadyInitialized,
    #[error("the server is shut down")]
    ShutDown,
    #[error("the method {} is not supported", Quoted(.0))]
    UnknownMethod(String),
    #[error("the parameters are invalid: {0}")]
    InvalidParams(serde_json::Error),
    #[error("the document {} is not open", Quoted(.0.as_ref()))]
    DocumentNotOpen(Uri),
    #[error("the document has changed since the request")]
    ContentModified,
    /// Contains the message of the panic.
    #[error("internal error: {0}")]
    Panic(String),
}

pub(crate) type HandlerResult<T> = Result<T, HandlerError>;

impl From<HandlerError> for ResponseError {
    fn from(error: HandlerError) -> Self {
        let code = match error {
            HandlerError::NotInitialized => ErrorCode::ServerNotInitialized,
            HandlerError::AlreadyInitialized | HandlerError::ShutDown => ErrorCode::InvalidRequest,
            HandlerError::UnknownMethod(_) => ErrorCode::MethodNotFound,
            HandlerError::InvalidParams(_) | HandlerError::DocumentNotOpen(_) => ErrorCode::InvalidParams,
            HandlerError::ContentModified => ErrorCode::ContentModified,
            HandlerError::Panic(_) => ErrorCode::InternalError,
        };
        ResponseError { code: code as i32, message: error.to_string(), data: None }
    }
}

/// Sends the result of `handler` as the response to `request`.
pub(crate) fn answer_request<R: Request>(
    request: lsp_server::Request,
    handler: impl FnOnce(R::Params) -> HandlerResult<R::Result>,
) {
    let result = catch_panic(|| {
        let result = handler(parse_params(request.params)?)?;
        Ok(serde_json::to_value(result).expect("a type of the protocol is valid JSON"))
    });
    send_response(request.id, result.map_err(Into::into));
}

pub(crate) fn reject_request(request: lsp_server::Request, error: HandlerError) {
    send_response(request.id, Err(error.into()));
}

pub(crate) fn parse_params<P: DeserializeOwned>(params: serde_json::Value) -> HandlerResult<P> {
    serde_json::from_value(params).map_err(HandlerError::InvalidParams)
}

/// Returns the result of `handler`, or an error if it panics.
pub(crate) fn catch_panic<T>(handler: impl FnOnce() -> HandlerResult<T>) -> HandlerResult<T> {
    panic::catch_unwind(AssertUnwindSafe(handler)).unwrap_or_else(|payload| {
        let message = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
        Err(HandlerError::Panic(message.unwrap_or("a thread panicked").into()))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn panic_becomes_internal_error_with_its_message() {
        let handlers: [fn() -> HandlerResult<()>; 2] = [|| panic!("index 3"), || panic!("index {}", "abc".len())];
        for handler in handlers {
            let error = ResponseError::from(catch_panic(handler).unwrap_err());
            assert_eq!((error.code, error.message.as_str()), (-32603, "internal error: index 3"));
        }
    }
}
