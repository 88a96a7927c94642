//! One violation.

use super::{Fingerprint, StableHash};
use crate::value::{FieldPath, Node, PathSegment};

/// A fingerprint of the values that violate a rule, and the extent of the violation.
///
/// Two violations are the same if their fingerprints are equal. Their extents then show which one is wider.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Violation {
    pub fingerprint: Fingerprint,
    pub extent: ViolationExtent,
}

/// How wide a [`Violation`] is. Its methods describe each field.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ViolationExtent {
    pub magnitude: i64,
    /// Sorted, and without duplicates.
    pub members: Vec<Fingerprint>,
    pub restriction: Option<Fingerprint>,
}

impl Violation {
    /// Creates a violation that is identified by `values`.
    pub fn from_values(values: impl StableHash) -> Self {
        Violation::default().with_values(values)
    }

    /// Creates a violation that is identified by [the path](Self::from_field_path) of `node`.
    pub fn from_path(node: Node) -> Self {
        Violation::from_field_path(&node.path())
    }

    /// Creates a violation that is identified by the keys in `path`. List indexes are ignored, so the identity is the
    /// same after an item moves.
    pub fn from_field_path(path: &FieldPath) -> Self {
        path.segments().iter().fold(Violation::default(), |violation, segment| match segment {
            PathSegment::Key(key) => violation.with_values(key),
            PathSegment::Index(_) => violation,
        })
    }

    /// Creates a violation that is identified by [the path](Self::from_path) and the value of `node`.
    pub fn from_node(node: Node) -> Self {
        Violation::from_path(node).with_values(node.value())
    }

    /// Adds `values` to the identity.
    pub fn with_values(self, values: impl StableHash) -> Self {
        Violation { fingerprint: Fingerprint::new((self.fingerprint, values)), ..self }
    }

    /// Sets the value that exceeds a limit. A greater `magnitude` widens the violation.
    pub fn with_magnitude(mut self, magnitude: i64) -> Self {
        self.extent.magnitude = magnitude;
        self
    }

    /// Adds the `members` of a set, such as capability grants. An additional member widens the violation.
    pub fn with_members<T: StableHash>(mut self, members: impl IntoIterator<Item = T>) -> Self {
        self.extent.add_members(&mut members.into_iter().map(Fingerprint::new));
        self
    }

    /// Sets a `restriction`, such as a route's tenant. Adding one narrows the violation. Changing or removing it
    /// widens the violation.
    pub fn with_restriction(mut self, restriction: Option<impl StableHash>) -> Self {
        self.extent.restriction = restriction.map(Fingerprint::new);
        self
    }

    /// Returns whether `other` is the same violation, with the same or a narrower extent.
    pub fn covers(&self, other: &Violation) -> bool {
        self.fingerprint == other.fingerprint && self.extent.covers(&other.extent)
    }
}

impl ViolationExtent {
    pub(crate) fn add_members(&mut self, members: &mut dyn Iterator<Item = Fingerprint>) {
        self.members.extend(members);
        self.members.sort_unstable();
        self.members.dedup();
    }

    /// Returns whether `other` is equal to or narrower than this extent.
    pub(super) fn covers(&self, other: &ViolationExtent) -> bool {
        other.magnitude <= self.magnitude
            && (self.restriction.is_none() || self.restriction == other.restriction)
            && other.members.iter().all(|member| self.members.binary_search(member).is_ok())
    }
}
