//! The content of the Access tab.

use mcpg_check::{AccessChange, AccessReport, AccessRow, CallerRequirements, Comparison, InputError, Note};
use serde::Serialize;
use tsify::Tsify;

/// Who can call each tool after the change, and what the change does to that.
#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct AccessView {
    /// Sorted by gateway and tool.
    rows: Vec<AccessRowView>,
    /// The widened ones come first.
    changes: Vec<AccessChangeView>,
    /// Whether `changes` can lack a change.
    is_incomplete: bool,
    /// Why a gateway has no rows, or is not compared.
    notes: Vec<String>,
}

/// The callers of one tool, or of the other tools with one prefix.
#[derive(Serialize, Tsify)]
struct AccessRowView {
    gateway: String,
    tool: String,
    callers: CallersView,
    /// The `namespace/name` of each active route that lists the tool.
    routes: Vec<String>,
}

/// A side is null if the gateway does not serve the tool there.
#[derive(Serialize, Tsify)]
struct AccessChangeView {
    #[tsify(type = r#""widened" | "added" | "narrowed" | "removed""#)]
    kind: &'static str,
    gateway: String,
    tool: String,
    before: Option<CallersView>,
    after: Option<CallersView>,
}

#[derive(Serialize, Tsify)]
struct CallersView {
    #[tsify(type = r#""tenants" | "conditional" | "authenticated" | "public""#)]
    audience: &'static str,
    /// The tenants, conditions and scopes, on one line. It is empty for an open audience.
    requirements: String,
}

impl AccessView {
    pub(crate) fn new(report: AccessReport, comparison: &Comparison) -> Self {
        let errors = report.errors.iter().map(InputError::format_message);
        let notes = report.notes.iter().filter(|note| note.kind.needs_review()).map(Note::to_string);
        AccessView {
            notes: errors.chain(notes).collect(),
            rows: report.rows.into_iter().map(AccessRowView::from).collect(),
            changes: comparison.access_changes.iter().map(AccessChangeView::from).collect(),
            is_incomplete: comparison.is_access_incomplete,
        }
    }
}

impl From<AccessRow> for AccessRowView {
    fn from(AccessRow { gateway, tool, callers, routes, .. }: AccessRow) -> Self {
        AccessRowView { gateway, tool, callers: CallerRequirements::new(&callers).into(), routes }
    }
}

impl From<&AccessChange> for AccessChangeView {
    fn from(change: &AccessChange) -> Self {
        let [before, after] = change.describe_sides().map(|side| side.map(CallersView::from));
        AccessChangeView {
            kind: change.kind.as_str(),
            gateway: change.gateway.clone(),
            tool: change.tool.clone(),
            before,
            after,
        }
    }
}

impl From<CallerRequirements<'_>> for CallersView {
    fn from(requirements: CallerRequirements) -> Self {
        CallersView { audience: requirements.callers.audience.as_str(), requirements: requirements.to_string() }
    }
}
