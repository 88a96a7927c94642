//! Loads the state that a work tree is compared with: a Git commit, or another directory.
//!
//! `selection` interprets the user's argument, with `merge_base` for a revision. `mount` presents the files of the base
//! at the paths of the work tree, and reads those of a commit through `commit_tree` and `blob_reader`. `pairing`
//! matches the clusters of the two states.

mod blob_reader;
mod commit_tree;
mod error;
mod load;
mod merge_base;
mod mount;
mod pairing;
mod selection;

pub use error::{BaseError, UnknownRevisionCause};
pub(crate) use load::Base;
pub(crate) use pairing::BaseStates;
