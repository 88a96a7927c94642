//! Decides the level of a finding from the rule, the settings, the exceptions and the baseline.

use std::cell::LazyCell;

use super::{DowngradeReason, Finding, Request, Rule};
use crate::display::Sanitized;
use crate::settings::{Exception, ExceptionTarget, Exceptions, Level, Settings};
use crate::syntax::timestamp::Timestamp;
use crate::violation::Violation;

/// A violation that is computed only if it is needed.
pub(super) type LazyViolation<'a> = LazyCell<Violation, &'a dyn Fn() -> Violation>;

/// How a violation is reported.
#[derive(Clone, Copy)]
pub(super) enum Severity<'a> {
    /// At the rule's effective level.
    Unchanged(Level),
    /// As a warning, because of this exception.
    Waived(&'a Exception),
    /// As a warning, because the baseline covers it.
    Inherited,
}

/// Finds the exceptions for one violation.
pub(super) struct ExceptionLookup<'a> {
    exceptions: &'a Exceptions,
    target: ExceptionTarget<'a>,
    now: Timestamp,
    violation: &'a LazyViolation<'a>,
}

impl Severity<'_> {
    pub(super) fn level(self) -> Level {
        match self {
            Severity::Unchanged(level) => level,
            Severity::Waived(_) | Severity::Inherited => Level::Warn,
        }
    }
}

impl<'a> ExceptionLookup<'a> {
    /// Creates a lookup for a `violation` of `rule` by the object of `request`.
    pub(super) fn new(
        settings: &'a Settings,
        rule: Rule<'a>,
        request: &Request<'a>,
        now: Timestamp,
        violation: &'a LazyViolation<'a>,
    ) -> Self {
        let &Request { gvk, namespace, name, .. } = request;
        let target = ExceptionTarget { rule_id: rule.id, kind: gvk.kind, namespace, name };
        ExceptionLookup { exceptions: settings.exceptions(), target, now, violation }
    }

    /// Returns the severity of the violation, whose rule has the effective `level`.
    ///
    /// `is_inherited` is called only for a denial that no exception waives.
    pub(super) fn resolve_severity(&self, level: Level, is_inherited: &mut dyn FnMut() -> bool) -> Severity<'a> {
        let is_active = |exception: &&Exception| !exception.is_expired(self.now) && self.is_covered(exception);
        let find_active =
            || self.exceptions.iter_matching(self.target).filter(is_active).min_by_key(|active| active.index);
        match level {
            Level::Deny if let Some(exception) = find_active() => Severity::Waived(exception),
            Level::Deny if is_inherited() => Severity::Inherited,
            _ => Severity::Unchanged(level),
        }
    }

    /// Sets the level and the downgrade reason of `finding`. The help of a denial mentions an exception that it misses.
    pub(super) fn complete_finding(
        &self,
        mut finding: Finding,
        severity: Severity,
        records_violation: bool,
    ) -> Finding {
        finding.violation = records_violation.then(|| Violation::clone(self.violation).into());
        finding.level = severity.level();
        match severity {
            Severity::Unchanged(Level::Deny) if let Some(sentence) = self.describe_near_miss() => {
                finding.help = format!("{} {sentence}", finding.help).trim_start().into();
            }
            Severity::Unchanged(_) => {}
            Severity::Waived(Exception { reason, until, .. }) => {
                finding.downgrade_reason =
                    Some(DowngradeReason::Waived { reason: reason.clone(), until: until.clone() });
            }
            Severity::Inherited => finding.downgrade_reason = Some(DowngradeReason::Inherited),
        }
        finding
    }

    fn is_covered(&self, exception: &Exception) -> bool {
        exception.covers(|| self.violation)
    }

    /// Returns why the nearest exception does not waive a denial. It names no other namespace, and no reason.
    fn describe_near_miss(&self) -> Option<String> {
        let iter_matching = || self.exceptions.iter_matching(self.target);
        let expired =
            iter_matching().filter(|exception| self.is_covered(exception)).max_by_key(|expired| expired.index);
        if let Some(Exception { until: Some(until), .. }) = expired {
            return Some(format!("Its exception expired at {}.", Sanitized(until)));
        }
        let mut bounds = iter_matching()
            .filter(|exception| !exception.is_expired(self.now))
            .flat_map(|exception| &exception.violation)
            .peekable();
        if bounds.peek().is_some() {
            let Violation { fingerprint, extent } = &**self.violation;
            let same_bounds = bounds.filter(|bound| bound.fingerprint == *fingerprint);
            return Some(match same_bounds.map(|bound| bound.extent.magnitude).max() {
                Some(max @ 2..) if max < extent.magnitude => format!("Its exception covers at most {max}."),
                _ => "This object's exception for the rule covers only a different or narrower violation.".into(),
            });
        }
        let Exception { index, namespace, .. } = self.exceptions.find_in_other_namespace(self.target, self.now)?;
        let cause = match (namespace, self.target.namespace) {
            (None, _) => "it has no namespace, so it applies only to cluster-scoped objects",
            (Some(_), None) => "it has a namespace, and this object is cluster-scoped",
            (Some(_), Some(_)) => "it is for another namespace",
        };
        Some(format!("The exception at exceptions[{index}] does not match: {cause}."))
    }
}
