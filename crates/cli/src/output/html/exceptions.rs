//! The exceptions that waive a finding of a page, by expiry.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use mcpg_check::Report;
use mcpg_policies::DowngradeReason;

/// An exception that expires within this many days is highlighted.
const NOTICE_DAY_COUNT: i64 = 30;

/// The waived findings of one tenant that have the same reason and expiry.
pub(super) struct ExceptionRow<'r> {
    pub(super) tenant: Option<&'r str>,
    pub(super) reason: &'r str,
    /// `None` if the exception never expires.
    pub(super) until: Option<DateTime<Utc>>,
    pub(super) counts_by_rule: BTreeMap<&'r str, usize>,
}

impl ExceptionRow<'_> {
    /// Formats the calendar days from `now` to the expiry, or returns `None` unless that is near.
    pub(super) fn format_notice(&self, now: &DateTime<Utc>) -> Option<String> {
        match (self.until?.date_naive() - now.date_naive()).num_days() {
            ..=0 => Some("today".into()),
            1 => Some("tomorrow".into()),
            day_count @ 2..=NOTICE_DAY_COUNT => Some(format!("in {day_count} days")),
            _ => None,
        }
    }
}

/// Returns the rows of `report`, starting with the first to expire.
pub(super) fn list_exceptions<'r>(report: &'r Report) -> Vec<ExceptionRow<'r>> {
    let mut rows_by_key = BTreeMap::new();
    for (object, located) in report.findings() {
        let Some(DowngradeReason::Waived { reason, until }) = &located.finding.downgrade_reason else { continue };
        let (tenant, until) = (object.tenant(), until.as_ref().and_then(|until| until.parse().ok()));
        let row = rows_by_key.entry((until.is_none(), until, tenant, reason)).or_insert_with(|| ExceptionRow {
            tenant,
            reason,
            until,
            counts_by_rule: BTreeMap::new(),
        });
        *row.counts_by_rule.entry(&located.finding.rule).or_default() += 1;
    }
    rows_by_key.into_values().collect()
}
