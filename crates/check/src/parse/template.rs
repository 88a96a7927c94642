//! Distinguishes a Go or Jinja template, which is only YAML after rendering, from an invalid manifest.

use crate::resources::registered_resources;

/// Returns whether `text` has `{{` or `{%` where YAML expects a key or a value. Strings and comments are ignored.
pub(super) fn contains_action(text: &str) -> bool {
    let starts_with_action = |text: &str| text.starts_with("{{") || text.starts_with("{%");
    let mut block_scalar_indent = None;
    text.lines().filter(|line| !line.trim().is_empty()).any(|line| {
        let indent = line.len() - line.trim_start().len();
        if block_scalar_indent.is_some_and(|header_indent| indent > header_indent) {
            return false;
        }
        let content = line.trim().trim_start_matches("- ");
        block_scalar_indent = content.trim_end_matches(['-', '+']).ends_with(['|', '>']).then_some(indent);
        let value = content.split_once(": ").map_or("", |(_, value)| value.trim_start());
        !content.starts_with('#') && (starts_with_action(content) || starts_with_action(value))
    })
}

/// Returns whether `text`, which cannot be parsed, has the `kind:` line and the API group of a registered resource.
pub(super) fn mentions_registered_kind(text: &str) -> bool {
    text.lines()
        .filter_map(|line| line.trim_start_matches([' ', '-']).strip_prefix("kind:"))
        .map(|kind| kind.trim().trim_matches(['"', '\'']))
        .any(|kind| {
            registered_resources().iter().any(|resource| resource.kind == kind && text.contains(resource.group))
        })
}
