//! Lookups of other objects: the only way in which a rule reads cluster state.
//!
//! A rule names an [`Index`] and a key, and the host's [`ObjectStore`] returns the objects with that key.

mod index;
mod lookup;
mod memory;
mod object_store;
mod resource;
mod table;

pub use index::{ErasedIndex, Index, KeyExtractor, KeySink, Projection, compute_field_mask};
pub use lookup::{IndexedObject, LookupResult};
pub use memory::InMemoryStore;
pub use object_store::{LookupError, ObjectStore};
pub use resource::{ApiResource, GroupVersionKind};
pub use table::{IndexBucket, IndexTable};
