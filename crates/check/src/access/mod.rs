//! Who can call which tool in a set of manifests, and how that differs between two sets.

mod change;
mod description;
mod listing;
mod state;

pub use change::{AccessChange, AccessChangeKind};
pub use description::CallerRequirements;
pub use listing::{AccessFilter, AccessReport, AccessRow};
pub(crate) use state::{AccessState, affects_access};
