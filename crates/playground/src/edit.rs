//! Changes to the text of the panes.

use mcpg_check::SourceFile;
use mcpg_yaml::TextEdit;
use serde::Serialize;
use tsify::Tsify;

use crate::location::PaneLocation;

/// Replaces the text at `location`. It is only valid for the text that it was computed from.
#[derive(Clone, Serialize, Tsify)]
pub struct PaneEdit {
    location: PaneLocation,
    replacement: String,
}

impl PaneEdit {
    /// Returns `None` if `source`, whose text the edit is for, is not a pane.
    pub(crate) fn new(source: &SourceFile, TextEdit { range, replacement }: TextEdit) -> Option<Self> {
        Some(PaneEdit { location: PaneLocation::from_source(&source.locate_range(range))?, replacement })
    }

    /// Returns the smallest edit of whole lines that changes the text of `source` to `edited_text`.
    pub(crate) fn from_edited_text(source: &SourceFile, edited_text: &str) -> Option<Self> {
        let sum_equal = |pairs: &mut dyn Iterator<Item = (&str, &str)>| -> usize {
            pairs.take_while(|(left, right)| left == right).map(|(line, _)| line.len()).sum()
        };
        let texts = [source.text(), edited_text];
        let [lines, edited_lines] = texts.map(|text| text.split_inclusive('\n'));
        let prefix_len = sum_equal(&mut lines.zip(edited_lines));
        let [lines, edited_lines] = texts.map(|text| text[prefix_len..].split_inclusive('\n').rev());
        let suffix_len = sum_equal(&mut lines.zip(edited_lines));
        let [range, edited_range] = texts.map(|text| prefix_len..text.len() - suffix_len);
        PaneEdit::new(source, TextEdit { range, replacement: edited_text[edited_range].into() })
    }
}
