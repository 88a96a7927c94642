//! Offsets of lines, and indentation.

pub(super) fn find_line_start(text: &str, offset: usize) -> usize {
    text[..offset].rfind('\n').map_or(0, |index| index + 1)
}

/// Returns the offset of the line ending at or after `offset`, or else the length of `text`.
pub(super) fn find_line_end(text: &str, offset: usize) -> usize {
    text[offset..].find(['\r', '\n']).map_or(text.len(), |index| offset + index)
}

/// Returns the number of bytes between the start of its line and `offset`.
pub(super) fn get_column(text: &str, offset: usize) -> usize {
    offset - find_line_start(text, offset)
}

/// Returns the text between the start of its line and `offset`, if that is only whitespace.
pub(super) fn get_indentation(text: &str, offset: usize) -> Option<&str> {
    let line_prefix = text[..offset].trim_end_matches([' ', '\t']);
    (line_prefix.is_empty() || line_prefix.ends_with('\n')).then(|| &text[line_prefix.len()..offset])
}

/// Returns the line ending of the line at `offset`, or of the previous line if it has none.
pub(super) fn detect_line_ending(text: &str, offset: usize) -> &'static str {
    let line_feed_offset = text[offset..].find('\n').map(|index| offset + index).or_else(|| text.rfind('\n'));
    if line_feed_offset.is_some_and(|offset| text[..offset].ends_with('\r')) { "\r\n" } else { "\n" }
}

/// Returns the offset after the last content line before `end`, in a block whose entries start at `column`.
///
/// The blank lines and comments after that line describe what follows, so they are not part of an entry.
pub(super) fn find_content_end(text: &str, end: usize, column: usize) -> usize {
    let is_trivia = |line: &&str| {
        let content = line.trim_start();
        content.is_empty() || content.starts_with('#') && line.len() - content.len() <= column
    };
    end - text[..end].split_inclusive('\n').rev().take_while(is_trivia).map(str::len).sum::<usize>()
}

pub(super) fn indent_lines(lines: &str, width: usize) -> String {
    let indent_line = |line: &str| if line == "\n" { line.into() } else { format!("{:width$}{line}", "") };
    lines.split_inclusive('\n').map::<String, _>(indent_line).collect()
}
