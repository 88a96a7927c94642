//! Errors that prevent a result, with hints that refer to the page's panes.

use mcpg_check::{InputError, InputErrorKind};
use serde::Serialize;
use tsify::Tsify;

use crate::location::PaneLocation;

/// An error that prevents a result.
#[derive(Serialize, Tsify)]
pub(super) struct ErrorView {
    message: String,
    locations: Vec<PaneLocation>,
}

impl From<InputError> for ErrorView {
    fn from(mut error: InputError) -> Self {
        error.hint = match error.kind {
            InputErrorKind::MissingNamespace { .. } => Some("Set metadata.namespace"),
            InputErrorKind::AbsentNamespace { .. } => Some("Put it in the Cluster pane"),
            InputErrorKind::UnknownValue { .. } => Some("Write the value itself"),
            InputErrorKind::PolicyAsSettings(_) => Some("Convert it with the CLI's `mcpg-policy import`"),
            InputErrorKind::NoTenants => Some("Put the platform's tenants, or a snapshot, in the Cluster pane"),
            InputErrorKind::WithheldValues { .. } | InputErrorKind::KindNotInSnapshot { .. } => {
                Some("Use a snapshot with this namespace in full and these settings, or the objects themselves")
            }
            _ => None,
        };
        ErrorView {
            message: error.format_message(),
            locations: error.locations.iter().filter_map(PaneLocation::from_source).collect(),
        }
    }
}
