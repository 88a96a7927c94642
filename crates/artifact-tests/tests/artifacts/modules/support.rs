//! Helpers for the module tests.

use mcpg_policies::{Level, registry};
use mcpg_test_host::{Response, parse_finding_lines};

pub(super) fn module_names() -> impl Iterator<Item = &'static str> {
    registry::MODULES.iter().map(|metadata| metadata.module.name)
}

/// Returns `<level> <rule id>` for each finding in `response`, without consecutive duplicates.
///
/// # Panics
///
/// If the decision does not agree with the levels, or the first line has no rule id.
pub(super) fn summarize_findings(response: &Response) -> Vec<String> {
    let lines = parse_finding_lines(response);
    assert_eq!(response.accepted, lines.iter().all(|line| line.level != Level::Deny), "{response:?}");
    assert!(lines.first().is_none_or(|line| line.rule_id().is_some()), "{response:?}");
    let mut summary: Vec<_> =
        lines.iter().filter_map(|line| Some(format!("{} {}", line.level.as_str(), line.rule_id()?))).collect();
    summary.dedup();
    summary
}
