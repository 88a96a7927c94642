//! The errors of settings validation.

use std::fmt;

use crate::value::FieldPath;

/// The invalid settings of one settings object. It is displayed with one line for each.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{}", .0.iter().map(InvalidSetting::to_string).collect::<Vec<_>>().join("\n"))]
pub struct SettingsError(pub Vec<InvalidSetting>);

/// One rejected field of the settings.
#[derive(Clone, Debug, PartialEq)]
pub struct InvalidSetting {
    pub path: FieldPath,
    /// The cause and the correction, as complete sentences.
    pub message: String,
}

impl fmt::Display for InvalidSetting {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.path.segments() {
            [] => write!(f, "settings: {}", self.message),
            _ => write!(f, "{}: {}", self.path, self.message),
        }
    }
}
