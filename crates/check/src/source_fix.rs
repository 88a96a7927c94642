//! The fix of a finding, as edits of a source file.

use std::fmt;

use mcpg_policies::Applicability;
use mcpg_yaml::{Position, TextEdit};
use serde::{Serialize, Serializer};

use crate::location::SourceLocation;
use crate::source::SourceFile;

/// Text edits that remove a finding, and add no denial to its object.
#[derive(Clone)]
pub struct SourceFix {
    /// An imperative sentence on one line, without a period. User input in it is escaped and redacted.
    pub title: String,
    pub applicability: Applicability,
    /// The file that declares the object, with the text that was checked.
    pub source: SourceFile,
    /// Byte ranges of [`SourceFile::text`], sorted and disjoint. They can overlap those of another fix.
    pub edits: Vec<TextEdit>,
}

impl SourceFix {
    /// Returns each edit as lines and columns, with its replacement.
    pub fn locate_edits(&self) -> impl Iterator<Item = (SourceLocation, &str)> {
        self.edits.iter().map(|edit| (self.source.locate_range(edit.range.clone()), edit.replacement.as_str()))
    }
}

/// Omits the text of the file, which can contain secrets.
impl fmt::Debug for SourceFix {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        (formatter.debug_struct("SourceFix"))
            .field("title", &self.title)
            .field("applicability", &self.applicability)
            .field("edits", &self.edits)
            .finish_non_exhaustive()
    }
}

/// The `fix` of a finding in the JSON report.
#[derive(Serialize)]
struct JsonFix<'a> {
    title: &'a str,
    applicability: Applicability,
    edits: Vec<JsonEdit<'a>>,
}

#[derive(Serialize)]
struct JsonEdit<'a> {
    start: Position,
    end: Position,
    replacement: &'a str,
}

impl Serialize for SourceFix {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let to_json = |(SourceLocation { start, end, .. }, replacement)| JsonEdit { start, end, replacement };
        let edits = self.locate_edits().map(to_json).collect();
        JsonFix { title: &self.title, applicability: self.applicability, edits }.serialize(serializer)
    }
}
