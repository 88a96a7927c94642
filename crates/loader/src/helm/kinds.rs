//! Finds the kinds that the text of a chart can produce, without rendering it.

use std::collections::BTreeSet;

use mcpg_policies::GroupVersionKind;

/// Selects the kinds that a check needs. Only the group and the kind of its argument are meaningful.
pub(crate) type KindFilter<'a> = &'a (dyn Fn(&GroupVersionKind) -> bool + Sync);

/// Searches the texts of one chart for matched kinds.
pub(super) struct KindScanner<'a> {
    /// A template often gets its `apiVersion` from a helper, so the groups of all texts apply to each.
    groups: BTreeSet<&'a str>,
    is_matched: KindFilter<'a>,
}

impl<'a> KindScanner<'a> {
    pub(super) fn new(texts: impl IntoIterator<Item = &'a str>, is_matched: KindFilter<'a>) -> Self {
        let api_versions = texts.into_iter().flat_map(split_words).filter_map(|word| word.split_once("/v"));
        KindScanner { groups: api_versions.map(|(group, _)| group).chain([""]).collect(), is_matched }
    }

    /// Returns whether `text` has a matched kind on a line that mentions a kind, or as a string of a template action.
    pub(super) fn has_matched_kind(&self, text: &str) -> bool {
        let lines = text.lines().filter(|line| line.contains("kind") || line.contains("Kind") || line.contains("{{"));
        let kinds: BTreeSet<_> =
            lines.flat_map(split_words).filter(|word| word.starts_with(char::is_uppercase)).collect();
        let is_matched_kind = |kind: &&str| {
            self.groups.iter().any(|group| (self.is_matched)(&GroupVersionKind { group, version: "", kind }))
        };
        kinds.iter().any(is_matched_kind)
    }
}

fn split_words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_ascii_alphanumeric() && !"./-".contains(character))
}
