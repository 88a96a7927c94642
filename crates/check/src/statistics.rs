//! The numbers of findings of a report, by rule and by tenant.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use mcpg_policies::{DowngradeReason, Finding};
use serde::Serialize;

use crate::report::{LocatedFinding, ObjectReport};

/// The findings on the objects of a report, each counted once for every cluster that has it.
///
/// Both lists are sorted by their counts, with the most denials first, and then by name.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Statistics<'r> {
    /// The rules that have a finding.
    pub rules: Vec<RuleStatistics<'r>>,
    /// The tenants that have a reported object, with or without findings.
    pub tenants: Vec<TenantStatistics<'r>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct RuleStatistics<'r> {
    pub rule: &'r str,
    #[serde(flatten)]
    pub counts: FindingCounts,
    /// The number of findings that have a fix, safe or unsafe.
    #[serde(rename = "fixable")]
    pub fixable_count: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct TenantStatistics<'r> {
    /// `None` for the objects that belong to no tenant.
    pub tenant: Option<&'r str>,
    #[serde(rename = "objects")]
    pub object_count: usize,
    #[serde(flatten)]
    pub counts: FindingCounts,
}

/// The number of findings of each [`Outcome`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct FindingCounts {
    pub denials: usize,
    pub warnings: usize,
    pub waived: usize,
}

/// What a finding means for its object. The variants are in the order in which a report lists them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Outcome {
    Denial,
    /// A warning for any reason but an exception.
    Warning,
    /// A denial that an exception downgrades.
    Waived,
}

impl Outcome {
    pub fn from_finding(finding: &Finding) -> Self {
        match finding.downgrade_reason {
            _ if finding.is_denial() => Outcome::Denial,
            Some(DowngradeReason::Waived { .. }) => Outcome::Waived,
            _ => Outcome::Warning,
        }
    }
}

impl FindingCounts {
    pub fn total(self) -> usize {
        self.denials + self.warnings + self.waived
    }

    fn add_finding(&mut self, finding: &Finding) {
        *match Outcome::from_finding(finding) {
            Outcome::Denial => &mut self.denials,
            Outcome::Warning => &mut self.warnings,
            Outcome::Waived => &mut self.waived,
        } += 1;
    }
}

impl<'r> Statistics<'r> {
    pub fn new(objects: &'r [ObjectReport]) -> Self {
        let (mut rules_by_id, mut tenants_by_name) = (BTreeMap::new(), BTreeMap::new());
        let counts = FindingCounts::default();
        for object in objects {
            let tenant = object.tenant();
            let tenant = tenants_by_name.entry(tenant).or_insert(TenantStatistics { tenant, object_count: 0, counts });
            tenant.object_count += 1;
            for LocatedFinding { finding: finding @ Finding { rule, .. }, fix, .. } in &object.findings {
                let rule = rules_by_id.entry(rule).or_insert(RuleStatistics { rule, counts, fixable_count: 0 });
                rule.fixable_count += usize::from(fix.is_some());
                rule.counts.add_finding(finding);
                tenant.counts.add_finding(finding);
            }
        }
        let mut rules = Vec::from_iter(rules_by_id.into_values());
        let mut tenants = Vec::from_iter(tenants_by_name.into_values());
        rules.sort_by_key(|rule| Reverse(rule.counts));
        tenants.sort_by_key(|tenant| (Reverse(tenant.counts), tenant.tenant.is_none()));
        Statistics { rules, tenants }
    }

    /// Returns the counts of all findings.
    pub fn sum_counts(&self) -> FindingCounts {
        let sum = |get_count: fn(FindingCounts) -> usize| self.rules.iter().map(|rule| get_count(rule.counts)).sum();
        FindingCounts {
            denials: sum(|counts| counts.denials),
            warnings: sum(|counts| counts.warnings),
            waived: sum(|counts| counts.waived),
        }
    }
}
