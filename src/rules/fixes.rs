//! Fixes that rules of several modules share.

use crate::display::find_similar_name;
use crate::engine::{Correction, CorrectionKind, Fix};
use crate::value::{FieldPath, Node, PathSegment};

/// Returns the fix that replaces the string in `node` with the one of `allowed_values` that it resembles.
pub(super) fn use_similar_value(node: Node, allowed_values: &[&str]) -> Option<Fix> {
    let actual = node.str_or_empty();
    Some(Fix::correct_spelling(node, actual, find_similar_name(actual, allowed_values.iter().copied())?))
}

/// Returns the fix that removes the innermost list item that contains `node`, if it equals an earlier item.
pub(super) fn remove_duplicate_item(node: Node) -> Option<Fix> {
    let path = node.path();
    let depth = path.segments().iter().rposition(|segment| matches!(segment, PathSegment::Index(_)))?;
    let item_path: FieldPath = path.segments()[..=depth].iter().cloned().collect();
    Some(Fix::new_safe(Correction::new(item_path, CorrectionKind::RemoveDuplicate)))
}

/// Returns the fix that replaces the scheme of the URL in `node`, including its `://`, with `replacement`.
pub(super) fn replace_scheme(node: Node, replacement: &str) -> Option<Fix> {
    let url = node.str_or_empty();
    let (scheme, _) = url.split_once("://")?;
    let is_scheme = scheme.trim_start().bytes().all(|byte| byte.is_ascii_alphanumeric());
    is_scheme.then(|| Fix::new_unsafe(Correction::replace_text(node, url, 0..scheme.len() + "://".len(), replacement)))
}

/// Returns the fix that removes the whitespace around the string in `node`, unless nothing would remain.
pub(super) fn trim_whitespace(node: Node) -> Option<Fix> {
    Some(Fix::new_unsafe(Correction::set(node, node.non_blank_str()?.trim())))
}

/// Returns the fix that anchors every branch of the regular expression in `node` at both ends. An expression that ends
/// with a slash is a prefix, so it still allows any suffix.
pub(super) fn anchor_pattern(node: Node) -> Fix {
    let pattern = node.str_or_empty();
    let body = pattern.strip_prefix('^').unwrap_or(pattern);
    let body = body.strip_suffix('$').filter(|body| !body.ends_with('\\')).unwrap_or(body);
    let suffix = if pattern.ends_with('/') { ".*" } else { "" };
    let anchored = if body.contains('|') { format!("^({body}{suffix})$") } else { format!("^{body}{suffix}$") };
    Fix::new_unsafe(Correction::set(node, anchored))
}
