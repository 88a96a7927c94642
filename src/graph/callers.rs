//! The requirements on the callers of one tool, and how two sets of requirements compare.

use std::collections::BTreeSet;

use super::Audience;

/// Who can call a tool. A caller must meet every requirement. No condition is evaluated.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Callers {
    pub audience: Audience,
    pub requires_verification: bool,
    /// The values that routes accept in a caller's `tenant` attribute. If it is empty, the attribute is not tested.
    pub tenants: BTreeSet<String>,
    /// The condition that admits a caller whose tenant is not in `tenants`.
    pub alternative_condition: Option<String>,
    pub required_conditions: BTreeSet<String>,
    pub required_scopes: BTreeSet<String>,
}

impl Callers {
    /// Returns whether some caller may meet these requirements, and not those of `previous`.
    pub fn may_exceed(&self, previous: &Callers) -> bool {
        (previous.requires_verification && !self.requires_verification)
            || !previous.required_scopes.is_subset(&self.required_scopes)
            || !previous.required_conditions.is_subset(&self.required_conditions)
            || !self.implies_tenant_test_of(previous)
    }

    /// Returns whether a verified caller whose `tenant` attribute is `identity` can be among the callers.
    pub fn may_include_tenant(&self, identity: Option<&str>) -> bool {
        self.audience != Audience::Tenants || identity.is_some_and(|identity| self.tenants.contains(identity))
    }

    /// Returns whether each of these callers has a tenant of `other`, or satisfies its alternative condition.
    fn implies_tenant_test_of(&self, other: &Callers) -> bool {
        let has_subset_of_alternatives = !self.tenants.is_empty()
            && self.tenants.is_subset(&other.tenants)
            && (self.alternative_condition.is_none() || self.alternative_condition == other.alternative_condition);
        other.tenants.is_empty()
            || has_subset_of_alternatives
            || other
                .alternative_condition
                .as_ref()
                .is_some_and(|condition| self.required_conditions.contains(condition))
    }
}
