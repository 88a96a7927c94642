//! The page's type for the level of a finding.

use mcpg_check::LocatedFinding;
use mcpg_policies::Level;
use serde::Serialize;
use tsify::Tsify;

/// The level of a finding, in increasing order of severity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Tsify)]
#[serde(rename_all = "lowercase")]
pub(crate) enum LevelView {
    Warn,
    Deny,
}

impl From<Level> for LevelView {
    fn from(level: Level) -> Self {
        match level {
            Level::Warn => LevelView::Warn,
            Level::Deny => LevelView::Deny,
        }
    }
}

/// Returns `None` if `findings` is empty.
pub(crate) fn find_highest_level<'a>(findings: impl IntoIterator<Item = &'a LocatedFinding>) -> Option<LevelView> {
    findings.into_iter().map(|located| located.finding.level.into()).max()
}
