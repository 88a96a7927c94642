//! The duration and the renewal of a Certificate.

use crate::engine::{Checker, Correction, Fix, Violation, define_rules};
use crate::model::certificate;
use crate::report;
use crate::rules::field_checks::check_minimum;
use crate::syntax::duration::{HOUR, MINUTE, parse_go_duration};
use crate::value::Node;

define_rules! {
    check check_renewal_window for [certificate::RESOURCE] {
        Deny RENEWAL_WINDOW = "certificate.renewal.window" {
            enforced_upstream: true,
            description: "`duration` or `renewBefore` is not a Go duration, which has no unit `d`; `duration` is below \
                          1h; `renewBefore` is below 5m, is not shorter than `duration` (by default 2160h), or is set \
                          together with `renewBeforePercentage`; or that percentage leaves less than 5m before or \
                          after the renewal.",
            rationale: "The certificate would be renewed continuously, or too late.",
            fixes: [Safe, Unsafe],
            invalid: "spec: {duration: 90d}",
            valid: "spec: {duration: 2160h, renewBefore: 360h}",
        }
    }
    check check_renewal_policy for [certificate::RESOURCE] {
        Deny RENEWAL_POLICY = "certificate.renewal.policy" {
            enforced_upstream: true,
            description: "`renewal.policy` is `Disabled`, and `renewal.windows` is not empty.",
            rationale: "The certificate appears to be renewed in those windows, but is never renewed.",
            fixes: [Unsafe],
            invalid: "spec: {renewal: {policy: Disabled, windows: [{cron: '0 2 * * *', windowDuration: 2h}]}}",
            valid: "spec: {renewal: {policy: RenewBefore, windows: [{cron: '0 2 * * *', windowDuration: 2h}]}}",
        }
    }
    check check_revision_history for [certificate::RESOURCE] {
        Deny REVISION_HISTORY = "certificate.revisionHistoryLimit.positive" {
            enforced_upstream: true,
            description: "`revisionHistoryLimit` is below 1.",
            rationale: "cert-manager must keep the request for the current certificate.",
            fixes: [Unsafe],
            invalid: "spec: {revisionHistoryLimit: 0}",
            valid: "spec: {revisionHistoryLimit: 1}",
        }
    }
}

/// cert-manager's default for `spec.duration`.
const DEFAULT_DURATION_HOURS: i64 = 2160;

const MIN_RENEW_BEFORE: i64 = 5 * MINUTE;

fn check_renewal_window(checker: &mut Checker, certificate: Node) {
    let field = certificate.get("spec.duration");
    let duration = if field.is_present() {
        check_min_duration(checker, field, HOUR, "1h")
    } else {
        Some(DEFAULT_DURATION_HOURS * HOUR)
    };

    let field = certificate.get("spec.renewBefore");
    if let Some((renew_before, duration)) = check_min_duration(checker, field, MIN_RENEW_BEFORE, "5m").zip(duration)
        && renew_before >= duration
    {
        let value = field.quoted();
        report!(
            checker,
            RENEWAL_WINDOW,
            field,
            "{value} is not shorter than the certificate's duration, so it would renew continuously",
            "Shorten it, or raise duration, which is {DEFAULT_DURATION_HOURS}h by default.",
            Violation::from_values((renew_before, duration))
        );
    }
    let percentage = certificate.get("spec.renewBeforePercentage");
    if field.is_present() && percentage.as_i64().is_some() {
        report!(
            checker,
            RENEWAL_WINDOW,
            percentage,
            "is set together with renewBefore",
            "Remove one of the two.",
            Violation::from_node(percentage).with_values(field.as_str().and_then(parse_go_duration))
        );
    } else if let Some(duration) = duration.filter(|&duration| duration >= HOUR) {
        check_percentage(checker, percentage, duration);
    }
}

/// Reports the percentage in `field` if either part into which it divides `duration` is too short.
///
/// cert-manager documents the minimum for the part after the renewal, and its webhook tests the part before it.
fn check_percentage(checker: &mut Checker, field: Node, duration: i64) {
    let Some(percentage) = field.as_i64() else { return };
    let shorter_percentage = percentage.min(100_i64.saturating_sub(percentage));
    if duration.saturating_mul(shorter_percentage) / 100 < MIN_RENEW_BEFORE {
        report!(
            checker,
            RENEWAL_WINDOW,
            field,
            "{percentage}% of the certificate's duration leaves less than 5m before or after the renewal",
            "Use a percentage closer to 50, or raise duration.",
            Violation::from_node(field).with_magnitude(-duration)
        );
    }
}

/// Reports `field` if it is not a Go duration or is below `min_nanos`, which the help shows as `min_label`.
///
/// Returns the duration in nanoseconds, even if it is too short, or `None` if `field` is absent or cannot be parsed.
fn check_min_duration(checker: &mut Checker, field: Node, min_nanos: i64, min_label: &str) -> Option<i64> {
    let (nanos, value) = (parse_go_duration(field.as_str()?), field.quoted());
    match nanos {
        None => report!(
            checker,
            RENEWAL_WINDOW,
            field,
            "{value} is not a Go duration",
            "Use the units h, m and s. There is no d: 90 days are 2160h.",
            fix = convert_days_to_hours(field)
        ),
        // Go clients rewrite `30m` as `30m0s`, so the parsed value identifies the violation.
        Some(nanos) if nanos < min_nanos => report!(
            checker,
            RENEWAL_WINDOW,
            field,
            "{value} is too short",
            "Use {min_label} or more.",
            Violation::from_path(field).with_values(nanos),
            fix = Fix::new_unsafe(Correction::set(field, min_label))
        ),
        Some(_) => {}
    }
    nanos
}

/// Returns the fix that writes the duration in `field` in hours, if it is a whole number of days, such as `90d`.
fn convert_days_to_hours(field: Node) -> Option<Fix> {
    let day_count: u32 = field.str_or_empty().strip_suffix('d')?.parse().ok()?;
    Some(Fix::new_safe(Correction::set(field, format!("{}h", u64::from(day_count) * 24))))
}

fn check_renewal_policy(checker: &mut Checker, certificate: Node) {
    let windows = certificate.get("spec.renewal.windows");
    if certificate.get("spec.renewal.policy").str_or_empty() == "Disabled" && !windows.is_empty_list() {
        report!(
            checker,
            RENEWAL_POLICY,
            windows,
            "has no effect, because renewal is disabled",
            "Remove it, or set policy to RenewBefore.",
            Violation::from_path(windows),
            fix = Fix::new_unsafe(Correction::remove(windows))
        );
    }
}

fn check_revision_history(checker: &mut Checker, certificate: Node) {
    check_minimum(checker, REVISION_HISTORY, certificate.get("spec.revisionHistoryLimit"), 1);
}
