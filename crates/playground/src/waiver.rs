//! Adds an exception for one denial to the settings pane.

use mcpg_check::waiver::{self, UnsupportedLayoutError, WaiverTerms};
use mcpg_check::{LocatedFinding, ObjectReport, Report, SourceFile};
use serde::Deserialize;
use tsify::Tsify;

use crate::edit::PaneEdit;
use crate::object_ref::ObjectName;

/// A denial of the report, and the terms of its exception.
#[derive(Deserialize, Tsify)]
pub struct WaiverRequest {
    #[serde(flatten)]
    object: ObjectName,
    rule: String,
    path: String,
    message: String,
    reason: String,
    /// The time of expiry, in RFC 3339.
    until: String,
}

impl WaiverRequest {
    /// Returns the edit of `settings` that waives the denial. It changes nothing if `report` lacks the denial.
    pub(crate) fn plan_edit(
        &self,
        report: &Report,
        settings: &SourceFile,
    ) -> Result<Option<PaneEdit>, UnsupportedLayoutError> {
        let is_selected = |(object, LocatedFinding { finding, .. }): &(&ObjectReport, &LocatedFinding)| {
            ObjectName::from(object.object_ref) == self.object
                && (&finding.rule, &finding.path.to_string(), &finding.message)
                    == (&self.rule, &self.path, &self.message)
        };
        let waivers = waiver::collect_waivers(report.findings().filter(is_selected));
        let terms = WaiverTerms { reason: &self.reason, until: &self.until };
        Ok(PaneEdit::from_edited_text(settings, &waiver::add_exceptions(settings, &waivers, terms)?))
    }
}
