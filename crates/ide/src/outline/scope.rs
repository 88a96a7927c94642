//! Finds the document at an offset, without reading the other documents.

use std::ops::Range;

/// How kubectl starts each item of a `List`, which can contain a whole cluster.
const LIST_ITEM_PREFIX: &str = "- apiVersion:";

/// Returns the range of the document that contains `offset`, without its `---` line. With `splits_lists`, each item of
/// a `List` that kubectl wrote is a document.
pub(crate) fn find_document_range(text: &str, offset: usize, splits_lists: bool) -> Range<usize> {
    let is_boundary = |line: &str| is_document_marker(line) || (splits_lists && line.starts_with(LIST_ITEM_PREFIX));
    let line_end = text[offset..].find('\n').map_or(text.len(), |length| offset + length + 1);

    let mut start = line_end;
    for line in text[..line_end].split_inclusive('\n').rev() {
        if is_document_marker(line) {
            break;
        }
        start -= line.len();
        if is_boundary(line) {
            break;
        }
    }
    let following_lines = text[line_end..].split_inclusive('\n').take_while(|line| !is_boundary(line));
    start..line_end + following_lines.map(str::len).sum::<usize>()
}

fn is_document_marker(line: &str) -> bool {
    let rest = line.trim_start_matches('\u{feff}').strip_prefix("---");
    rest.is_some_and(|rest| rest.bytes().next().is_none_or(|byte| byte.is_ascii_whitespace()))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `^` marks the offset in `marked_text`.
    fn find_document(marked_text: &str, splits_lists: bool) -> String {
        let text = marked_text.replace('^', "");
        text[find_document_range(&text, marked_text.find('^').unwrap(), splits_lists)].into()
    }

    #[test]
    fn range_excludes_other_documents() {
        assert_eq!(find_document("a: 1\n--- # b\r\nb: ^2\r\n---x: 3\r\n---\r\nc: 4", false), "b: 2\r\n---x: 3\r\n");
        assert_eq!(find_document("a: 1\n---\n^", false), "");
        assert_eq!(find_document("\u{feff}---\na: 1^\n---", false), "a: 1\n");
    }

    #[test]
    fn range_excludes_other_list_items_if_lists_are_split() {
        let text = "items:\n- apiVersion: v1\n  kind: A\n- apiVersion: v1\n  kind: ^B\n- apiVersion: v1\n";
        assert_eq!(find_document(text, true), "- apiVersion: v1\n  kind: B\n");
        assert_eq!(find_document(text, false), text.replace('^', ""));
    }
}
