//! The content of the Mutations and Response tabs for one object.

use mcpg_check::{Change, ObjectReport};
use serde::Serialize;
use tsify::Tsify;

use super::admission_review::format_admission_review;
use crate::level::LevelView;
use crate::object_ref::ObjectName;

/// The result for one object that the manifests pane declares, or marks as deleted.
#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub(super) struct ObjectView {
    #[serde(flatten)]
    name: ObjectName,
    operation: Operation,
    /// The highest level of the object's findings.
    level: Option<LevelView>,
    /// The response of a webhook that runs every module, as indented JSON.
    admission_review: String,
    /// Null if no module mutates the object, or if it is denied.
    mutation: Option<MutationDiff>,
}

#[derive(Serialize, Tsify)]
#[serde(rename_all = "UPPERCASE")]
enum Operation {
    Create,
    Update,
    Delete,
}

/// The object as YAML, before and after the mutating modules ran.
#[derive(Serialize, Tsify)]
struct MutationDiff {
    before: String,
    after: String,
}

impl ObjectView {
    /// `change` is `None` for a deleted object.
    pub(super) fn new(change: Option<&Change>, report: &ObjectReport) -> Self {
        let level = report.max_level().map(LevelView::from);
        let mutated_object = report.mutated_object.as_ref().filter(|_| level != Some(LevelView::Deny));
        let mutation = change.map(Change::value).zip(mutated_object);
        ObjectView {
            name: report.object_ref.into(),
            operation: match change {
                None => Operation::Delete,
                Some(Change { old_object: Some(_), .. }) => Operation::Update,
                Some(_) => Operation::Create,
            },
            level,
            admission_review: format_admission_review(&report.findings, mutation),
            mutation: mutation.map(|(before, after)| MutationDiff {
                before: mcpg_yaml::to_string(before),
                after: mcpg_yaml::to_string(after),
            }),
        }
    }
}
