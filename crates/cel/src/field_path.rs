//! The `fieldPath` of a validation, which is the path of its findings.

use mcpg_policies::MAX_OBJECT_DEPTH;
use mcpg_policies::value::{CursorState, FieldPath, Node, PathSegment, Value};

/// Parses a path such as `spec.entries[0].id` or `metadata.labels['example.com/team']`, with or without a leading dot.
/// Returns `None` if `text` is invalid or has more than [`MAX_OBJECT_DEPTH`] segments.
pub(crate) fn parse_path(text: &str) -> Option<FieldPath> {
    let dotted = if text.starts_with(['.', '[']) { text.into() } else { format!(".{text}") };
    let (mut rest, mut segments) = (dotted.as_str(), Vec::new());
    while !rest.is_empty() {
        let (segment, remaining) = parse_segment(rest)?;
        segments.push(segment);
        rest = remaining;
    }
    (segments.len() <= MAX_OBJECT_DEPTH).then(|| segments.into_iter().collect())
}

/// Returns the first segment of `text`, and the text after it.
fn parse_segment(text: &str) -> Option<(PathSegment, &str)> {
    if let Some(text) = text.strip_prefix('.') {
        let (key, rest) = text.split_at(text.find(['.', '[']).unwrap_or(text.len()));
        let is_valid_key = !key.is_empty() && !key.contains(|c: char| c.is_whitespace() || "]'\"".contains(c));
        return is_valid_key.then(|| (PathSegment::Key(key.into()), rest));
    }
    for (open, close) in [("['", "']"), ("[\"", "\"]")] {
        if let Some((key, rest)) = text.strip_prefix(open).and_then(|text| text.split_once(close)) {
            return Some((PathSegment::Key(key.into()), rest));
        }
    }
    let (index, rest) = text.strip_prefix('[')?.split_once(']')?;
    Some((PathSegment::Index(index.parse().ok().filter(|_| index.len() <= 4)?), rest))
}

/// Calls `callback` with a node at `path`. The node belongs to a placeholder object, because the field may be absent
/// from the evaluated object.
pub(crate) fn with_node(path: &FieldPath, callback: impl FnOnce(Node)) {
    let object = path.segments().iter().rev().fold(Value::Null, |child, segment| match segment {
        PathSegment::Key(key) => Value::Map([(key.as_str(), child)].into_iter().collect()),
        PathSegment::Index(index) => Value::List(std::iter::repeat_n(Value::Null, *index).chain([child]).collect()),
    });
    let cursor_state = CursorState::default();
    callback(path.segments().iter().fold(cursor_state.root(&object), |node, segment| match segment {
        PathSegment::Key(key) => node.get_key(key),
        PathSegment::Index(_) => node.items().last().unwrap_or(node),
    }));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parse_path_accepts_keys_indexes_and_quoted_keys() {
        for (text, expected) in [
            ("spec.entries[2].id", "spec.entries[2].id"),
            (".spec.replicas", "spec.replicas"),
            ("metadata.labels['example.com/team']", r#"metadata.labels["example.com/team"]"#),
        ] {
            with_node(&parse_path(text).unwrap(), |node| assert_eq!(node.path().to_string(), expected));
        }
    }

    #[test]
    fn parse_path_rejects_invalid_syntax() {
        for invalid in ["spec..a", "spec.", "spec[", "spec[*]", "spec[-1]", "spec[10000]", "spec['a'", "a b", "a[0]b"] {
            assert_eq!(parse_path(invalid), None, "{invalid}");
        }
    }
}
