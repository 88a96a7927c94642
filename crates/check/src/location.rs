//! A range in a source file.

use std::fmt;

use mcpg_policies::display::Sanitized;
use mcpg_yaml::Position;
use serde::Serialize;

/// A range in a source file. It is displayed and serialized with only its start.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct SourceLocation {
    /// The name of the file.
    pub file: String,
    #[serde(flatten)]
    pub start: Position,
    /// Exclusive.
    #[serde(skip)]
    pub end: Position,
}

/// Formats `file:line:column`, sanitized.
impl fmt::Display for SourceLocation {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}:{}:{}", Sanitized(&self.file), self.start.line, self.start.column)
    }
}
