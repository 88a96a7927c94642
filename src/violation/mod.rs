//! The identity of a violation. It lets an UPDATE or an exception keep or narrow a violation, but not add or widen one.

mod baseline;
mod fingerprint;
mod identity;

pub use baseline::Baseline;
pub use fingerprint::{Fingerprint, FingerprintHasher, StableHash};
pub use identity::{Violation, ViolationExtent};
