//! Presents fixes as actions on a text.

use mcpg_check::SourceFix;
use mcpg_policies::Applicability;
use mcpg_yaml::TextEdit;

/// A change that a user can apply to a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CodeAction {
    pub title: String,
    /// Whether it keeps the meaning of the manifest, so that an editor may apply it without a review.
    pub is_safe: bool,
    /// Sorted and disjoint.
    pub edits: Vec<TextEdit>,
}

impl CodeAction {
    /// Returns the action that applies `fix` to `text`, or `None` if `fix` is for another text.
    pub fn from_fix(fix: &SourceFix, text: &str) -> Option<Self> {
        let is_safe = fix.applicability == Applicability::Safe;
        let title = if is_safe { fix.title.clone() } else { format!("{} (unsafe)", fix.title) };
        (fix.source.text() == text).then(|| Self { title, is_safe, edits: fix.edits.clone() })
    }

    /// Returns the action that changes `text` to `fixed_text`, which has every safe fix, or `None` if they are equal.
    ///
    /// Its edit spans from the first changed line to the last.
    pub fn from_fixed_text(text: &str, fixed_text: &str) -> Option<Self> {
        fn measure_common_lines<'t>(pairs: impl Iterator<Item = (&'t str, &'t str)>) -> usize {
            pairs.take_while(|(line, fixed_line)| line == fixed_line).map(|(line, _)| line.len()).sum()
        }

        let start = measure_common_lines(text.split_inclusive('\n').zip(fixed_text.split_inclusive('\n')));
        let [lines, fixed_lines] = [text, fixed_text].map(|text| text[start..].split_inclusive('\n').rev());
        let suffix_len = measure_common_lines(lines.zip(fixed_lines));
        let replacement = fixed_text[start..fixed_text.len() - suffix_len].into();
        let edits = vec![TextEdit { range: start..text.len() - suffix_len, replacement }];
        (text != fixed_text).then(|| Self { title: "Apply all safe fixes".into(), is_safe: true, edits })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fix_all_edit_spans_only_changed_lines() {
        for (text, fixed_text, range, replacement) in [
            ("a\r\né\r\nc\r\nd\r\ne", "a\r\nè\r\nc\r\nD\r\ne", 3..13, "è\r\nc\r\nD\r\n"),
            ("a\na\n", "a\n", 2..4, ""),
            ("a\nb", "a\nb\nc", 2..3, "b\nc"),
        ] {
            let edits = CodeAction::from_fixed_text(text, fixed_text).unwrap().edits;
            assert_eq!(edits, [TextEdit { range, replacement: replacement.into() }], "{text:?}");
        }
    }

    #[test]
    fn fix_all_is_none_when_text_is_unchanged() {
        assert_eq!(CodeAction::from_fixed_text("a\n", "a\n"), None);
    }
}
