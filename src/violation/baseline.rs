//! A set of violations.

use std::collections::HashMap;

use super::{Fingerprint, Violation, ViolationExtent};

/// The violations of an earlier state, such as the old object of an UPDATE.
#[derive(Default)]
pub struct Baseline {
    /// Only the widest extents are kept: none covers another.
    extents_by_fingerprint: HashMap<Fingerprint, Vec<ViolationExtent>>,
}

impl Baseline {
    pub fn add(&mut self, violation: Violation) {
        if !self.covers(&violation) {
            let extents = self.extents_by_fingerprint.entry(violation.fingerprint).or_default();
            extents.retain(|extent| !violation.extent.covers(extent));
            extents.push(violation.extent);
        }
    }

    /// Returns whether the baseline contains `violation`, with the same or a wider extent.
    pub fn covers(&self, violation: &Violation) -> bool {
        let extents = self.extents_by_fingerprint.get(&violation.fingerprint);
        extents.is_some_and(|extents| extents.iter().any(|extent| extent.covers(&violation.extent)))
    }
}

impl FromIterator<Violation> for Baseline {
    fn from_iter<I: IntoIterator<Item = Violation>>(violations: I) -> Self {
        let mut baseline = Baseline::default();
        violations.into_iter().for_each(|violation| baseline.add(violation));
        baseline
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_covered(old: Violation, new: Violation) -> bool {
        Baseline::from_iter([old]).covers(&new)
    }

    #[test]
    fn baseline_covers_only_equal_values() {
        let build_violation = |second_value| Violation::from_values("a").with_values(second_value);
        assert!(is_covered(build_violation("b"), build_violation("b")));
        assert!(!is_covered(build_violation("b"), build_violation("c")));
    }

    #[test]
    fn baseline_covers_smaller_but_not_larger_magnitude() {
        let build_violation = |magnitude| Violation::default().with_magnitude(magnitude);
        assert!(is_covered(build_violation(5), build_violation(4)));
        assert!(is_covered(build_violation(5), build_violation(5)));
        assert!(!is_covered(build_violation(5), build_violation(6)));
    }

    #[test]
    fn baseline_covers_only_subset_of_members() {
        let build_violation = |members: &[&str]| Violation::default().with_members(members);
        assert!(is_covered(build_violation(&["a", "b"]), build_violation(&["b"])));
        assert!(!is_covered(build_violation(&["a", "b"]), build_violation(&["c"])));
    }

    #[test]
    fn baseline_covers_added_but_not_changed_or_removed_restriction() {
        let build_violation = |restriction: Option<&str>| Violation::default().with_restriction(restriction);
        assert!(is_covered(build_violation(None), build_violation(Some("a"))));
        assert!(!is_covered(build_violation(Some("a")), build_violation(Some("b"))));
        assert!(!is_covered(build_violation(Some("a")), build_violation(None)));
    }
}
