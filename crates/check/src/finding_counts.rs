//! Compares the findings before and after a fix.

use std::collections::HashMap;
use std::hash::Hash;

use mcpg_policies::Finding;
use mcpg_policies::value::{FieldPath, PathSegment};

/// The rule and the path of a finding. The path has no list indexes, because removing an item moves the later ones.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct FindingKey(String, FieldPath);

impl FindingKey {
    pub(crate) fn new(finding: &Finding) -> Self {
        let keys = finding.path.segments().iter().filter(|segment| matches!(segment, PathSegment::Key(_)));
        FindingKey(finding.rule.clone(), keys.cloned().collect())
    }
}

/// A multiset.
pub(crate) struct Counts<K>(HashMap<K, usize>);

impl<K: Eq + Hash> Counts<K> {
    /// Returns whether no key occurs more often than in `other`.
    pub(crate) fn is_subset(&self, other: &Self) -> bool {
        self.0.iter().all(|(key, &count)| count <= other.get(key))
    }

    /// Returns whether each key of this multiset occurs at least that many times less in `after` than in `before`.
    pub(crate) fn is_removed(&self, before: &Self, after: &Self) -> bool {
        self.0.iter().all(|(key, &count)| after.get(key) + count <= before.get(key))
    }

    fn get(&self, key: &K) -> usize {
        self.0.get(key).copied().unwrap_or_default()
    }
}

impl<K: Eq + Hash> FromIterator<K> for Counts<K> {
    fn from_iter<I: IntoIterator<Item = K>>(keys: I) -> Self {
        let mut counts = HashMap::new();
        keys.into_iter().for_each(|key| *counts.entry(key).or_default() += 1);
        Counts(counts)
    }
}
