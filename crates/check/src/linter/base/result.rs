//! The findings of one object, each with its cause.

use mcpg_policies::rules::route_acceptance::{ALLOW_EXPOSURE, TOOLS_EXPOSED};
use mcpg_policies::{DowngradeReason, Finding};

use super::pairing::DiffEntry;
use crate::comparison::{ChangeKind, FindingCause, FindingComparison};
use crate::linter::evaluator::ObjectResult;
use crate::linter::findings::compare_findings;

#[derive(PartialEq)]
pub(super) struct AttributedFinding {
    pub(super) finding: Finding,
    pub(super) cause: FindingCause,
    /// See [`FindingComparison::conflicts`].
    pub(super) conflicts: Vec<String>,
}

pub(super) struct EntryResult<'a> {
    pub(super) entry: DiffEntry<'a>,
    pub(super) findings: Vec<AttributedFinding>,
    /// The other parts of the result. Its findings are empty.
    pub(super) details: ObjectResult<'static, 'a>,
}

impl AttributedFinding {
    pub(super) fn new(finding: Finding, cause: FindingCause) -> Self {
        AttributedFinding { finding, cause, conflicts: Vec::new() }
    }

    /// Returns whether the change adds this violation, and the rule denies it unless an exception matches.
    pub(super) fn is_new_violation(&self) -> bool {
        let is_waived = matches!(self.finding.downgrade_reason, Some(DowngradeReason::Waived { .. }));
        self.cause != FindingCause::Base && (self.finding.is_denial() || is_waived)
    }
}

impl EntryResult<'_> {
    /// Adds `findings` that the change to the object causes.
    pub(super) fn add_own_findings(&mut self, findings: impl IntoIterator<Item = Finding>) {
        self.findings
            .extend(findings.into_iter().map(|finding| AttributedFinding::new(finding, FindingCause::OwnChange)));
    }
}

impl<'a> From<EntryResult<'a>> for ObjectResult<'static, 'a> {
    fn from(EntryResult { entry, mut findings, details }: EntryResult<'a>) -> Self {
        findings.sort_by(|left, right| compare_findings(&left.finding, &right.finding));
        findings.dedup_by(|left, right| left.finding == right.finding);
        let split_finding = |AttributedFinding { mut finding, cause, conflicts }| {
            if finding.rule == TOOLS_EXPOSED.id {
                finding.help = format_exposure_help(entry.kind);
            }
            (finding, FindingComparison { change: entry.kind, cause, conflicts })
        };
        let (findings, comparisons) = findings.into_iter().map(split_finding).unzip();
        ObjectResult { findings, comparisons, ..details }
    }
}

/// Replaces the rule's own help, whose kubectl command has no effect on files.
fn format_exposure_help(change: ChangeKind) -> String {
    let when = if change == ChangeKind::Deleted { " in an earlier commit" } else { "" };
    format!(
        "Remove the tool from the gateway too. If it should be open, annotate this object with {ALLOW_EXPOSURE}=true{when}."
    )
}
