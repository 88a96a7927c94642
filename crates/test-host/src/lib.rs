//! A Kubewarden host, for the tests, the demo and the benchmarks.
//!
//! It runs the annotated modules in `dist/` and behaves as policy-server does: each request gets a new instance, JSON
//! keys are sorted, lookups are limited to the module's context-aware resources, field masks are applied, and the error
//! messages are the same. It shares no logic with the modules, so a defect in them cannot be repeated here.
//!
//! With the `wasmtime` feature, which the tests and the benchmarks enable, modules run on wasmtime as in Kubewarden.
//! Without it they run on the wasmi interpreter, so that the demo does not have to build wasmtime.

mod error;
mod json;
mod mock_cluster;
mod policy;
pub mod request;
mod response;
mod runtime;

use mcpg_shared_features as _;

pub use error::HostError;
pub use json::to_canonical_json;
pub use mock_cluster::{ListRequest, ListResponse, MockCluster};
pub use policy::{MEMORY_LIMIT, WasmPolicy};
pub use response::{FindingLine, Response, parse_finding_lines};
pub use runtime::Runtime;
#[cfg(feature = "wasmtime")]
pub use runtime::{TIMEOUT_EPOCHS, engine};
