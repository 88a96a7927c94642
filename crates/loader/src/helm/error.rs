//! The errors of reading and rendering a chart.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use mcpg_policies::display::Quoted;

use crate::error::{FileError, sanitize};
use crate::kustomize::RenderError;
use crate::path::display_path;

/// A chart could not be rendered.
#[derive(Clone, Debug, thiserror::Error)]
#[error("the chart {} was not rendered: {kind}", sanitize(display_path(.chart_root)))]
pub struct HelmError {
    /// The directory or the archive of the chart.
    pub chart_root: PathBuf,
    pub kind: HelmErrorKind,
}

/// Why a chart could not be rendered. No message quotes a chart value, because it can be a secret.
#[derive(Clone, Debug, thiserror::Error)]
pub enum HelmErrorKind {
    #[error(transparent)]
    File(#[from] FileError),
    /// The chart, a values file, a dependency or the target of a symbolic link is outside the chart's source.
    #[error("{} is outside the repository", sanitize(display_path(.0)))]
    OutsideRepository(PathBuf),
    /// The chart in this directory depends on itself.
    #[error("{} is its own dependency", sanitize(display_path(.0)))]
    DependencyCycle(PathBuf),
    /// Contains the name of a file, or a description of an item of `valuesFrom`.
    #[error("{} is not a YAML mapping", sanitize(.0))]
    InvalidMapping(String),
    /// A ConfigMap or Secret of `valuesFrom` lacks a required key.
    #[error("{} has no key {}", sanitize(.object), Quoted(.key))]
    MissingValuesKey { object: String, key: String },
    /// Helm's `--set` syntax rejects this `targetPath`, or the value for it.
    #[error("the targetPath {} or its value is invalid. A value with a comma needs `literal: true`", Quoted(.0))]
    InvalidTargetPath(String),
    /// A post-renderer has this field, which Flux's stable API does not have.
    #[error("the post-renderer field {} is not supported. Use `patches`", Quoted(.0))]
    UnsupportedPostRenderer(String),
    #[error("cannot write a temporary directory ({0})")]
    TemporaryDirectory(Arc<io::Error>),
    #[error("helm is not on PATH")]
    NotInstalled,
    #[error("helm could not be started ({0})")]
    Spawn(Arc<io::Error>),
    /// `helm template` failed. Contains its redacted error.
    #[error("helm failed: {}", sanitize(.0))]
    Failed(String),
    #[error("its post-renderers failed: {0}")]
    PostRender(RenderError),
}

impl HelmErrorKind {
    pub(super) fn from_staging_error(cause: io::Error) -> Self {
        Self::TemporaryDirectory(cause.into())
    }
}

pub(super) type HelmResult<T> = Result<T, HelmErrorKind>;
