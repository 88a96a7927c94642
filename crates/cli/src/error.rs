//! The error that ends a subcommand.

use std::fmt::Display;

use mcpg_check::{InputError, InputErrorKind};
use mcpg_doctor::DoctorError;
use mcpg_loader::{
    BaseError, ClusterError, CollectError, CrdLoadError, FileError, InputLoadError, ProjectError, TestLoadError,
    WriteError,
};

use crate::hint::{convert_collect_error, format_base_error, format_write_error};

/// One or more errors that prevent a subcommand from completing. The exit status is 2.
pub(crate) struct CliError {
    pub(crate) errors: Vec<InputError>,
}

pub(crate) type Result<T> = std::result::Result<T, CliError>;

impl CliError {
    /// Creates an error about an argument or a program. User input in `message` must already be escaped.
    pub(crate) fn new(message: impl Display) -> Self {
        InputError::new(InputErrorKind::Invocation(message.to_string())).into()
    }
}

/// Fails with `errors` unless it is empty.
pub(crate) fn ensure_no_errors(errors: &[InputError]) -> Result<()> {
    if errors.is_empty() { Ok(()) } else { Err(CliError { errors: errors.to_vec() }) }
}

impl From<InputError> for CliError {
    fn from(error: InputError) -> Self {
        Self { errors: vec![error] }
    }
}

impl From<FileError> for CliError {
    fn from(error: FileError) -> Self {
        Self::new(error)
    }
}

impl From<WriteError> for CliError {
    fn from(error: WriteError) -> Self {
        Self::new(format_write_error(&error))
    }
}

impl From<BaseError> for CliError {
    fn from(error: BaseError) -> Self {
        Self::new(format_base_error(&error))
    }
}

impl From<ClusterError> for CliError {
    fn from(error: ClusterError) -> Self {
        Self::new(error)
    }
}

impl From<DoctorError> for CliError {
    fn from(error: DoctorError) -> Self {
        Self::new(error)
    }
}

impl From<CollectError> for CliError {
    fn from(error: CollectError) -> Self {
        convert_collect_error(&error).into()
    }
}

impl From<ProjectError> for CliError {
    fn from(error: ProjectError) -> Self {
        match error {
            ProjectError::File(error) => error.into(),
            ProjectError::Invalid(error) => error.into(),
            ProjectError::MistakenName(_) => CliError::new(error.to_string()),
        }
    }
}

impl From<CrdLoadError> for CliError {
    fn from(error: CrdLoadError) -> Self {
        match error {
            CrdLoadError::Collect(error) => error.into(),
            CrdLoadError::Invalid(error) => (*error).into(),
            CrdLoadError::Cluster(_) | CrdLoadError::Download { .. } | CrdLoadError::Empty { .. } => Self::new(error),
        }
    }
}

impl From<InputLoadError> for CliError {
    fn from(error: InputLoadError) -> Self {
        match error {
            InputLoadError::Base(error) => error.into(),
            InputLoadError::Project(error) => error.into(),
            InputLoadError::SettingsFile(error) => error.into(),
            InputLoadError::InvalidSettings(error) => error.into(),
            InputLoadError::Cluster(error) => error.into(),
            InputLoadError::Context(error) => error.into(),
        }
    }
}

impl From<TestLoadError> for CliError {
    fn from(error: TestLoadError) -> Self {
        match error {
            TestLoadError::File { cause, reference } => {
                InputError::other(cause.to_string()).with_locations(reference).into()
            }
            TestLoadError::Invalid(error) => error.into(),
            TestLoadError::Project(error) => error.into(),
            TestLoadError::Context(error) => error.into(),
        }
    }
}

impl<E: Into<CliError>> From<Vec<E>> for CliError {
    fn from(errors: Vec<E>) -> Self {
        Self { errors: errors.into_iter().flat_map(|error| error.into().errors).collect() }
    }
}
