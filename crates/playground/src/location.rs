//! Ranges of text in the panes.

use mcpg_check::SourceLocation;
use mcpg_yaml::Position;
use serde::Serialize;
use tsify::Tsify;

use crate::pane::Pane;

/// A range of text in a pane. `end` is exclusive.
#[derive(Clone, Debug, Serialize, Tsify)]
pub struct PaneLocation {
    pane: Pane,
    pub(crate) start: PanePosition,
    pub(crate) end: PanePosition,
}

/// `line` and `column` start at 1, and `column` counts code points.
#[derive(Clone, Debug, Serialize, Tsify)]
pub(crate) struct PanePosition {
    pub(crate) line: usize,
    column: usize,
}

impl PaneLocation {
    /// Returns `None` if the file of `location` is not a pane.
    pub(crate) fn from_source(location: &SourceLocation) -> Option<PaneLocation> {
        let pane = Pane::from_name(&location.file)?;
        Some(PaneLocation { pane, start: location.start.into(), end: location.end.into() })
    }
}

impl From<Position> for PanePosition {
    fn from(Position { line, column }: Position) -> Self {
        PanePosition { line, column }
    }
}
