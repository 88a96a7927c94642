//! Identifies, selects and orders findings.

use std::cmp::Ordering;

use mcpg_policies::rules::custom_rules::reports_missing_namespace;
use mcpg_policies::value::FieldPath;
use mcpg_policies::{EvaluationResult, Finding};

/// Returns the denials in another cluster state. That may lack a Namespace, which kubectl and Flux then create first.
pub(super) fn into_denials(result: EvaluationResult) -> Vec<Finding> {
    result.findings.into_iter().filter(|finding| finding.is_denial() && !reports_missing_namespace(finding)).collect()
}

pub(super) fn get_rule_and_path(finding: &Finding) -> (String, FieldPath) {
    (finding.rule.clone(), finding.path.clone())
}

/// Orders denials before warnings.
pub(super) fn compare_findings(left: &Finding, right: &Finding) -> Ordering {
    right.level.cmp(&left.level).then_with(|| left.cmp(right))
}

/// Sorts `findings`, and removes duplicates.
pub(super) fn sort_findings(mut findings: Vec<Finding>) -> Vec<Finding> {
    findings.sort_by(compare_findings);
    findings.dedup();
    findings
}
