//! Formats an [`EvaluationResult`] as the fields of an admission response.

use super::{DowngradeReason, EvaluationResult, Finding};
use crate::settings::Level;

/// The number of findings in a denial message or an audit annotation. The rest are counted.
const MAX_MESSAGE_LINES: usize = 20;

const HTTP_FORBIDDEN: u16 = 403;

/// The fields of a Kubernetes `AdmissionResponse`, except the patch.
#[derive(Clone, Debug, PartialEq)]
pub struct AdmissionResponse {
    pub accepted: bool,
    /// The denials, one on each line.
    pub message: Option<String>,
    /// The HTTP status of a denial.
    pub code: Option<u16>,
    pub warnings: Vec<String>,
    /// The downgraded denials, under [`DOWNGRADE_KEYS`](Self::DOWNGRADE_KEYS), and the annotations of custom
    /// policies.
    pub audit_annotations: Vec<(String, String)>,
}

impl AdmissionResponse {
    /// The keys of the audit annotations that list the waived and the inherited denials.
    pub const DOWNGRADE_KEYS: [&str; 2] = ["waived", "inherited"];
}

impl From<&EvaluationResult> for AdmissionResponse {
    fn from(result: &EvaluationResult) -> Self {
        let build_annotation = |key: &str, matches_reason: fn(&DowngradeReason) -> bool| {
            let mut findings =
                result.findings.iter().filter(|finding| finding.downgrade_reason.as_ref().is_some_and(matches_reason));
            format_message(&mut findings, 0).map(|message| (key.to_owned(), message))
        };
        let [waived_key, inherited_key] = Self::DOWNGRADE_KEYS;
        let waived = build_annotation(waived_key, |reason| matches!(reason, DowngradeReason::Waived { .. }));
        let inherited = build_annotation(inherited_key, |reason| matches!(reason, DowngradeReason::Inherited));
        let mut audit_annotations = result.audit_annotations.clone();
        audit_annotations.extend([waived, inherited].into_iter().flatten());
        let accepted = result.is_admitted();
        AdmissionResponse {
            accepted,
            message: format_message(&mut result.findings_at_level(Level::Deny), result.omitted_denial_count),
            code: (!accepted).then_some(HTTP_FORBIDDEN),
            warnings: format_lines(
                &mut result.findings_at_level(Level::Warn),
                usize::MAX,
                result.omitted_warning_count,
            ),
            audit_annotations,
        }
    }
}

fn format_message(findings: &mut dyn Iterator<Item = &Finding>, omitted_count: usize) -> Option<String> {
    Some(format_lines(findings, MAX_MESSAGE_LINES, omitted_count).join("\n")).filter(|message| !message.is_empty())
}

/// Formats up to `max_lines` findings, followed by a count of the remaining ones plus `omitted_count`.
fn format_lines(findings: &mut dyn Iterator<Item = &Finding>, max_lines: usize, omitted_count: usize) -> Vec<String> {
    let mut lines: Vec<String> = findings.take(max_lines).map(Finding::to_string).collect();
    let remaining_count = findings.count() + omitted_count;
    if remaining_count > 0 {
        lines.push(format!("and {remaining_count} more"));
    }
    lines
}
