//! The language server: the findings of `check` for a workspace, unsaved text included, with hover, completion, fixes
//! and go to definition.
//!
//! It reads files and runs Git, kustomize and Helm as `check` does. It contacts no cluster, and writes to no file of the
//! workspace.
//!
//! | Thread | Modules | Work |
//! | --- | --- | --- |
//! | Main | `server`, `language_features` | Keeps the open documents, and answers hover and completion |
//! | Worker | `worker`, `checker`, `publisher`, `queries` | Checks their newest state, publishes the diagnostics, and answers the requests that need that result |
//!
//! One thread runs every check, so a result is never published after a newer one.
#![forbid(unsafe_code)]

mod capabilities;
mod checker;
mod client;
mod dispatch;
mod incomplete;
mod language_features;
mod publisher;
mod queries;
mod report_item;
mod server;
mod session;
mod text;
mod worker;

pub use server::{ServerError, run_server};
