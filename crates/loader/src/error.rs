//! The error of a file system operation, and formatting that all error messages share.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

use mcpg_policies::display::Sanitized;

/// A file system operation failed.
#[derive(Clone, Debug, thiserror::Error)]
#[error("cannot {operation} {}: {}", sanitize(.path.display()), sanitize(.cause))]
pub struct FileError {
    pub operation: FileOperation,
    pub path: PathBuf,
    /// The kind is [`io::ErrorKind::FileTooLarge`] if the file exceeds the size limit.
    pub cause: Arc<io::Error>,
}

/// The operation in a [`FileError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileOperation {
    Create,
    Hash,
    Read,
    Update,
    Write,
}

impl FileError {
    pub(crate) fn new(operation: FileOperation, path: &Path, cause: io::Error) -> Self {
        Self { operation, path: path.into(), cause: cause.into() }
    }
}

impl fmt::Display for FileOperation {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Create => "create",
            Self::Hash => "hash",
            Self::Read => "read",
            Self::Update => "update",
            Self::Write => "write",
        })
    }
}

/// Formats `value` with control characters escaped, passwords redacted and its length bounded.
pub(crate) fn sanitize(value: impl fmt::Display) -> impl fmt::Display {
    fmt::from_fn(move |formatter| write!(formatter, "{}", Sanitized(&value.to_string())))
}
