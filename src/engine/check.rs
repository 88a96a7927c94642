//! The unit of evaluation.

use super::{Checker, Rule, Trigger};
use crate::store::{ApiResource, ErasedIndex, GroupVersionKind};
use crate::value::Node;

/// A function that implements one rule, or several rules that read the same fields.
pub struct Check {
    /// The resources that it evaluates. If empty, it evaluates every object that the policy receives.
    pub resources: &'static [&'static ApiResource],
    pub trigger: Trigger,
    pub rules: &'static [Rule<'static>],
    /// The indexes that it may read. RBAC rules and field masks are generated from them.
    pub indexes: &'static [&'static ErasedIndex],
    pub run: fn(&mut Checker, Node),
}

impl Check {
    /// Returns the item of `resources` that matches `gvk`.
    pub fn find_resource(&self, gvk: &GroupVersionKind) -> Option<&'static ApiResource> {
        self.resources.iter().copied().find(|resource| resource.matches(gvk))
    }

    /// Returns whether its rules are defined in the settings.
    pub fn runs_custom_rules(&self) -> bool {
        self.rules.is_empty()
    }

    /// Returns whether this check evaluates objects of type `gvk`.
    pub fn applies_to(&self, gvk: &GroupVersionKind) -> bool {
        self.resources.is_empty() || self.find_resource(gvk).is_some()
    }
}
