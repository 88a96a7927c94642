//! The requirements that a gateway puts on the callers of a tool.

use crate::syntax::prefix::find_prefix_entries;
use crate::value::Node;

/// How a caller's identity is established, from the weakest to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TrustLevel {
    Unauthenticated,
    HeaderAsserted,
    Verified,
}

impl TrustLevel {
    /// Returns `None` if `node` is absent or names no level.
    pub(super) fn from_node(node: Node) -> Option<Self> {
        match node.as_str()? {
            "unauthenticated" => Some(TrustLevel::Unauthenticated),
            "header_asserted" => Some(TrustLevel::HeaderAsserted),
            "verified" => Some(TrustLevel::Verified),
            _ => None,
        }
    }
}

/// A CEL condition on a call. It is never evaluated.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Condition {
    #[default]
    Absent,
    /// The literal `true`.
    AlwaysTrue,
    Expression,
}

impl Condition {
    pub fn from_node(node: Node) -> Self {
        // A snapshot has the text of a condition only if it is read.
        if node.is_opaque_string() {
            return Condition::Expression;
        }
        match node.str_or_empty().trim() {
            "" => Condition::Absent,
            "true" => Condition::AlwaysTrue,
            _ => Condition::Expression,
        }
    }
}

/// The requirements of an access rule, a static tool or a federation.
#[derive(Clone, Copy, Debug, Default)]
pub struct Governance {
    /// `None` if it is not set.
    pub minimum_trust: Option<TrustLevel>,
    pub condition: Condition,
    pub requires_scopes: bool,
}

impl Governance {
    pub fn has_condition_or_scopes(self) -> bool {
        self.condition != Condition::Absent || self.requires_scopes
    }

    /// Returns whether a condition or a scope that a person wrote can reject a caller.
    pub fn is_conditional(self) -> bool {
        self.condition == Condition::Expression || self.requires_scopes
    }

    /// Returns a key that sorts the less restrictive of two values first.
    fn rank_strictness(self) -> (bool, Option<TrustLevel>) {
        (self.is_conditional(), self.minimum_trust)
    }
}

/// A cursor at the fields of a [`Governance`].
#[derive(Clone, Copy)]
pub struct GovernanceFields<'a> {
    node: Node<'a>,
    condition_key: &'static str,
}

impl<'a> GovernanceFields<'a> {
    /// `rule` is an item of `tool_access.rules`.
    pub(super) fn from_access_rule(rule: Node<'a>) -> Self {
        GovernanceFields { node: rule, condition_key: "cel_allow_if" }
    }

    /// `source` is a static tool or a federation.
    pub(super) fn from_source(source: Node<'a>) -> Self {
        GovernanceFields { node: source.get("governance").lenient(), condition_key: "allow_if" }
    }

    pub fn condition(self) -> Node<'a> {
        self.node.get(self.condition_key)
    }

    pub fn scopes(self) -> Node<'a> {
        self.node.get("required_scopes")
    }

    pub fn to_governance(self) -> Governance {
        Governance {
            minimum_trust: TrustLevel::from_node(self.node.get("minimum_trust")),
            condition: Condition::from_node(self.condition()),
            requires_scopes: !self.scopes().is_empty_list(),
        }
    }
}

/// The governance of tools, by tool name or by tool prefix.
#[derive(Default)]
pub struct GovernanceMap {
    /// Sorted by key. A key can occur more than once.
    entries: Vec<(String, Governance)>,
}

impl GovernanceMap {
    pub fn new(mut entries: Vec<(String, Governance)>) -> Self {
        entries.sort_unstable_by(|(left, _), (right, _)| left.cmp(right));
        GovernanceMap { entries }
    }

    /// Returns the governance of each entry that has exactly this `key`.
    pub fn get_all(&self, key: &str) -> impl Iterator<Item = Governance> {
        let matches = self.slice_entries_from(key).iter().take_while(move |(entry_key, _)| entry_key == key);
        matches.map(|&(_, governance)| governance)
    }

    /// Returns the least restrictive governance that has exactly this `key`.
    pub fn get(&self, key: &str) -> Option<Governance> {
        self.get_all(key).min_by_key(|governance| governance.rank_strictness())
    }

    /// Returns whether a key starts with `prefix`.
    pub fn has_key_with_prefix(&self, prefix: &str) -> bool {
        self.slice_entries_from(prefix).first().is_some_and(|(key, _)| key.starts_with(prefix))
    }

    /// Returns the entries whose key is a prefix of `tool`, the longest key first.
    fn find_prefixes_of(&self, tool: &str) -> impl Iterator<Item = (&str, Governance)> {
        find_prefix_entries(&self.entries, tool).map(|(prefix, governance)| (prefix.as_str(), *governance))
    }

    /// Returns the longest key that is a prefix of `tool`, with its [least restrictive](Self::get) governance.
    pub fn find_longest_prefix(&self, tool: &str) -> Option<(&str, Governance)> {
        let (prefix, _) = self.find_prefixes_of(tool).next()?;
        Some((prefix, self.get(prefix)?))
    }

    pub fn has_prefix_of(&self, tool: &str) -> bool {
        self.find_prefixes_of(tool).next().is_some()
    }

    /// Returns whether an entry whose key is a prefix of `tool` has a condition or requires scopes.
    pub fn has_conditional_prefix_of(&self, tool: &str) -> bool {
        self.find_prefixes_of(tool).any(|(_, governance)| governance.has_condition_or_scopes())
    }

    /// Returns the keys of the entries that have a condition or require scopes.
    pub(super) fn iter_conditional_keys(&self) -> impl Iterator<Item = &str> {
        self.entries.iter().filter(|(_, governance)| governance.has_condition_or_scopes()).map(|(key, _)| key.as_str())
    }

    /// Returns the entries that sort at or after `lower_bound`.
    fn slice_entries_from(&self, lower_bound: &str) -> &[(String, Governance)] {
        &self.entries[self.entries.partition_point(|(key, _)| key.as_str() < lower_bound)..]
    }
}
