//! A real kube-apiserver and a real policy-server on the loopback interface, for tests.
//!
//! Each server uses free ports and a temporary directory, and is stopped when it is dropped.

mod api_server;
mod command;
mod daemon;
mod files;
pub mod kubewarden;
mod policy_server;
mod ports;
mod tls_identity;
mod wait;

pub use api_server::ApiServer;
pub use command::{CommandOutput, run_command, tool_command};
pub use files::{list_yaml_files, read_yaml_directory, repository_path};
pub use policy_server::PolicyServer;
pub use tls_identity::TlsIdentity;
pub use wait::wait_until;
