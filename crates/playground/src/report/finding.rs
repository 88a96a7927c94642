//! One item of the findings list.

use mcpg_check::waiver::Waiver;
use mcpg_check::{ChangeKind, LocatedFinding, ObjectRef, SourceFix};
use mcpg_policies::Applicability;
use serde::Serialize;
use tsify::Tsify;

use crate::edit::PaneEdit;
use crate::level::LevelView;
use crate::location::PaneLocation;
use crate::object_ref::ObjectName;

/// A finding, with the name of its object.
#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub(super) struct FindingView {
    #[serde(flatten)]
    object: ObjectName,
    /// Whether the object is marked as deleted.
    is_deleted: bool,
    rule: String,
    pub(super) level: LevelView,
    path: String,
    message: String,
    help: String,
    location: Option<PaneLocation>,
    fix: Option<FixView>,
    /// Whether an exception can be bound to the finding.
    can_waive: bool,
}

/// Edits that remove a finding.
#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
struct FixView {
    title: String,
    /// Whether the manifest keeps its meaning.
    is_safe: bool,
    edits: Vec<PaneEdit>,
}

impl FindingView {
    pub(super) fn new(
        object: ObjectRef,
        LocatedFinding { finding, location, comparison, fix, .. }: &LocatedFinding,
    ) -> Self {
        FindingView {
            object: object.into(),
            is_deleted: comparison.as_ref().is_some_and(|comparison| comparison.change == ChangeKind::Deleted),
            rule: finding.rule.clone(),
            level: finding.level.into(),
            path: finding.path.to_string(),
            message: finding.message.clone(),
            help: finding.format_help(),
            location: location.as_ref().and_then(PaneLocation::from_source),
            fix: fix.as_deref().and_then(FixView::new),
            can_waive: Waiver::new(object, finding).is_some(),
        }
    }
}

impl FixView {
    /// Returns `None` if the file of the fix is not a pane.
    fn new(SourceFix { title, applicability, source, edits }: &SourceFix) -> Option<Self> {
        Some(FixView {
            title: title.clone(),
            is_safe: *applicability == Applicability::Safe,
            edits: edits.iter().map(|edit| PaneEdit::new(source, edit.clone())).collect::<Option<_>>()?,
        })
    }
}
