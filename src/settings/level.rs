//! The severity of a finding.

use serde::Serialize;

/// The severity of a finding. `Deny` is greater than `Warn`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Warn,
    Deny,
}

impl Level {
    /// Returns the name that settings and reports use.
    pub fn as_str(self) -> &'static str {
        match self {
            Level::Warn => "warn",
            Level::Deny => "deny",
        }
    }

    /// Returns the level named `name`, or `None` for any other string, including `ignore`.
    pub fn from_name(name: &str) -> Option<Self> {
        [Level::Deny, Level::Warn].into_iter().find(|level| level.as_str() == name)
    }
}
