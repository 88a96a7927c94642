//! The errors of selecting a base.

use std::path::PathBuf;

use mcpg_policies::display::Quoted;

use crate::error::{FileError, sanitize};
use crate::git::GitError;
use crate::path::display_path;

/// The base could not be selected. A `checkout` is the root of a Git checkout, relative to the working directory.
#[derive(Debug, thiserror::Error)]
pub enum BaseError {
    #[error("standard input has no base")]
    StandardInput,
    #[error(transparent)]
    File(#[from] FileError),
    /// The base is not a directory, and `path` is not in a Git checkout.
    #[error("{} is not a directory, and {} is not in a Git checkout", Quoted(.base), sanitize(display_path(.path)))]
    NoCheckout { base: String, path: PathBuf },
    /// `path` is outside the `root` that the base stands for.
    #[error("{} has no base, because it is outside {}", sanitize(display_path(.path)), sanitize(.root.display()))]
    OutsideRoot { path: PathBuf, root: PathBuf },
    #[error("the base {} is both a directory and a Git revision", Quoted(.0))]
    Ambiguous(String),
    /// The name is more likely that of a branch that has not been fetched.
    #[error("the base {} is not a Git revision, but a directory that the checkout tracks", Quoted(.0))]
    TrackedDirectory(String),
    #[error("the base {} is neither a Git revision nor a directory", Quoted(.revision))]
    UnknownRevision { revision: String, checkout: PathBuf, cause: UnknownRevisionCause },
    #[error("the checkout has no commit to compare with")]
    NoCommit { checkout: PathBuf },
    #[error("the clone is shallow, and lacks the merge base of {} and HEAD", Quoted(.revision))]
    ShallowClone { revision: String, checkout: PathBuf },
    #[error("{} and HEAD have no merge base, because their histories are unrelated", Quoted(.revision))]
    UnrelatedHistories { revision: String, checkout: PathBuf },
    #[error("cannot read the base: {0}")]
    Git(#[from] GitError),
}

/// The likely reason why a checkout lacks a revision.
#[derive(Debug, PartialEq)]
pub enum UnknownRevisionCause {
    /// The revision exists with this name, which has the name of a remote as its prefix.
    RemoteOnly(String),
    /// The revision is the ancestor of a commit, and the clone is shallow.
    ShallowClone,
    /// The revision can be a branch, a tag or a commit with `name` on `remote`.
    NotFetched {
        remote: String,
        name: String,
    },
    Other,
}
