//! The parts of a report that only a comparison with a base has.

use std::fmt;

use serde::{Serialize, Serializer};

use crate::access::{AccessChange, AccessChangeKind};

/// How an object differs from its version in the base.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum ChangeKind {
    Created,
    Updated,
    Deleted,
    Unchanged,
}

/// The number of objects of each [`ChangeKind`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct ChangeCounts {
    pub created: usize,
    pub updated: usize,
    pub deleted: usize,
    pub unchanged: usize,
}

/// What the checked files change, relative to the base.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Comparison {
    #[serde(rename = "changes")]
    pub counts: ChangeCounts,
    /// Sorted by kind, so the widened ones come first.
    pub access_changes: Vec<AccessChange>,
    /// Whether `access_changes` can lack a change, because of an error or a value that is not available.
    #[serde(rename = "accessIncomplete")]
    pub is_access_incomplete: bool,
}

/// How a finding relates to the base.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct FindingComparison {
    /// The change to the finding's object.
    pub change: ChangeKind,
    #[serde(rename = "new", serialize_with = "serialize_is_new")]
    pub cause: FindingCause,
    /// The formatted references of some of the objects that the finding's object conflicts with.
    #[serde(rename = "conflictsWith")]
    pub conflicts: Vec<String>,
}

/// What a finding is due to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FindingCause {
    /// The base has the finding too.
    Base,
    /// The request that writes or deletes the finding's own object.
    OwnChange,
    /// The change to another object.
    OtherChange,
}

fn serialize_is_new<S: Serializer>(cause: &FindingCause, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bool(*cause != FindingCause::Base)
}

impl ChangeCounts {
    pub(crate) fn add(&mut self, kind: ChangeKind) {
        *match kind {
            ChangeKind::Created => &mut self.created,
            ChangeKind::Updated => &mut self.updated,
            ChangeKind::Deleted => &mut self.deleted,
            ChangeKind::Unchanged => &mut self.unchanged,
        } += 1;
    }
}

impl fmt::Display for ChangeCounts {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let ChangeCounts { created, updated, deleted, unchanged } = self;
        write!(formatter, "{created} created, {updated} updated, {deleted} deleted, {unchanged} unchanged")
    }
}

impl Comparison {
    /// Returns the changes of access in groups of one kind.
    pub fn group_access_changes(&self) -> impl Iterator<Item = (AccessChangeKind, &[AccessChange])> {
        self.access_changes.chunk_by(|left, right| left.kind == right.kind).map(|changes| (changes[0].kind, changes))
    }

    /// Adds the comparison of another `cluster`.
    pub(crate) fn merge(&mut self, cluster: Option<&str>, other: Comparison) {
        self.counts.created += other.counts.created;
        self.counts.updated += other.counts.updated;
        self.counts.deleted += other.counts.deleted;
        self.counts.unchanged += other.counts.unchanged;
        let name_cluster = |change| AccessChange { cluster: cluster.map(String::from), ..change };
        self.access_changes.extend(other.access_changes.into_iter().map(name_cluster));
        self.access_changes.sort_by_key(|change| change.kind);
        self.is_access_incomplete |= other.is_access_incomplete;
    }
}

impl FindingComparison {
    /// Returns what a reader needs to know besides the finding's message, as clauses without a final period.
    pub fn list_remarks(&self) -> impl Iterator<Item = String> {
        let change = match (self.change, self.cause) {
            (ChangeKind::Deleted, _) => Some("this change deletes the object, so its location is that in the base"),
            (ChangeKind::Unchanged, FindingCause::OtherChange) => {
                Some("this object did not change, but an object that it depends on did")
            }
            (_, FindingCause::OtherChange) => Some("this is due to the change of another object"),
            (ChangeKind::Unchanged, FindingCause::OwnChange) => {
                Some("this object did not change, but differs from its version in the context")
            }
            _ => None,
        };
        let conflicts =
            (!self.conflicts.is_empty()).then(|| format!("it conflicts with {}", self.conflicts.join(", ")));
        change.map(String::from).into_iter().chain(conflicts)
    }
}
