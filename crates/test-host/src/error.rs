//! The errors of the host.

use std::error::Error;
use std::io;
use std::path::PathBuf;

/// A failure to load or call a module. A denial is a [`Response`](crate::Response), not an error.
#[derive(Debug, thiserror::Error)]
pub enum HostError {
    #[error("cannot read {}; `make build` writes it", path.display())]
    Read { path: PathBuf, source: io::Error },
    #[error("{} has no valid `io.kubewarden.metadata` section", path.display())]
    MissingMetadata { path: PathBuf },
    #[error("cannot compile or link the module")]
    Compile(#[source] Box<dyn Error + Send + Sync>),
    /// The module trapped, timed out or returned a waPC error.
    #[error("the waPC function `{function}` failed")]
    Call { function: String, source: wapc::errors::Error },
    #[error("the module returned an invalid response")]
    InvalidResponse(#[from] serde_json::Error),
}
