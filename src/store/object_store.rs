//! The trait that each host implements to answer lookups.

use std::sync::Arc;

use super::{ErasedIndex, IndexBucket};

/// The source of the objects that rules look up.
pub trait ObjectStore {
    /// Returns the objects that have `key` in `index`. The bucket is empty if the cluster does not serve the resource.
    ///
    /// # Errors
    ///
    /// Fails if the objects of the index's resource cannot be listed.
    fn lookup(&self, index: &'static ErasedIndex, key: &[&str]) -> Result<Arc<IndexBucket>, LookupError>;
}

/// A failure to list the objects of a resource, with the host's description of the cause.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct LookupError(pub String);
