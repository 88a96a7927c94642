//! The sections of a comment, and their truncation to its size limit.

use crate::output::stream::escape_ci_commands;

/// How much of a section is visible at first.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Visibility {
    Expanded,
    Folded,
}

/// A list or a table with a title.
pub(super) struct Section {
    /// Not escaped.
    pub(super) title: &'static str,
    pub(super) visibility: Visibility,
    /// The lines before the first item.
    pub(super) header: String,
    /// Each ends with a line break.
    pub(super) items: Vec<String>,
}

/// More than the bytes of a section's title, tags and notice of truncation.
const MAX_FRAME_BYTES: usize = 256;

impl Section {
    /// Creates a section without a header.
    pub(super) fn new(title: &'static str, visibility: Visibility, items: impl IntoIterator<Item = String>) -> Self {
        let items = items.into_iter().map(|item| escape_ci_commands(&item)).collect();
        Section { title, visibility, header: String::new(), items }
    }

    fn measure_bytes(&self) -> usize {
        MAX_FRAME_BYTES + self.header.len() + self.items.iter().map(String::len).sum::<usize>()
    }

    /// Formats the title and as many of the first items as fit into `max_bytes`.
    fn format_within(&self, max_bytes: usize) -> String {
        let Section { title, visibility, header, items } = self;
        let mut byte_count = MAX_FRAME_BYTES + header.len();
        let is_within_limit = |item: &&String| {
            byte_count += item.len();
            byte_count <= max_bytes
        };
        let shown_count = items.iter().take_while(is_within_limit).count();
        let mut body = format!("{header}{}", items[..shown_count].concat());
        if shown_count < items.len() {
            body += &format!(
                "\n{} more are omitted to fit a comment. `--format json` has all.\n",
                items.len() - shown_count
            );
        }
        match visibility {
            Visibility::Expanded => format!("\n#### {title} ({})\n\n{body}", items.len()),
            Visibility::Folded => {
                format!("\n<details><summary>{title} ({})</summary>\n\n{body}\n</details>\n", items.len())
            }
        }
    }
}

/// Formats the `sections` that have items, in at most `max_bytes`.
///
/// The sections get equal shares, and what one does not need goes to the larger ones. So no number of warnings can
/// displace a denial or a widened tool.
pub(super) fn format_sections(sections: &[Section], max_bytes: usize) -> String {
    let mut by_size: Vec<_> = sections.iter().enumerate().filter(|(_, section)| !section.items.is_empty()).collect();
    by_size.sort_by_cached_key(|(_, section)| section.measure_bytes());
    let (mut texts, mut remaining_bytes) = (vec![String::new(); sections.len()], max_bytes);
    for (formatted_count, &(index, section)) in by_size.iter().enumerate() {
        texts[index] = section.format_within(remaining_bytes / (by_size.len() - formatted_count));
        remaining_bytes = remaining_bytes.saturating_sub(texts[index].len());
    }
    texts.concat()
}
