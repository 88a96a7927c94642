//! The errors of rendering a kustomization.

use std::io;
use std::sync::Arc;

use mcpg_yaml::YamlError;

use super::graph::GraphError;
use crate::error::{FileError, sanitize};

/// A kustomization could not be rendered.
#[derive(Clone, Debug, thiserror::Error)]
pub enum RenderError {
    /// kustomize was not run, because the inputs are invalid or not all in the repository.
    #[error(transparent)]
    Graph(#[from] GraphError),
    /// A resource or a patch could not be read.
    #[error(transparent)]
    Input(#[from] FileError),
    #[error("cannot copy its files to a temporary directory ({})", sanitize(.0))]
    TemporaryDirectory(Arc<io::Error>),
    #[error("neither kustomize nor kubectl is on PATH")]
    NotInstalled,
    #[error("kustomize could not be started ({0})")]
    Spawn(Arc<io::Error>),
    /// kustomize exited with a failure status. `message` is its redacted error.
    #[error("{}", sanitize(.message))]
    Failed { message: String },
    #[error("the output of kustomize cannot be parsed: {}", .0.kind)]
    InvalidOutput(YamlError),
}
