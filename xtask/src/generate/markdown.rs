//! Formats Markdown.

/// Formats `names` as code spans, separated by commas. Returns `None` if `names` is empty.
pub(super) fn format_code_list<'a>(names: impl IntoIterator<Item = &'a str>) -> Option<String> {
    names.into_iter().map(|name| format!("`{name}`")).reduce(|list, name| format!("{list}, {name}"))
}

pub(super) fn format_table<const N: usize>(header: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    let format_row = |cells: [String; N]| format!("| {} |\n", cells.map(|cell| cell.replace('|', "\\|")).join(" | "));
    [header.map(String::from), ["---"; N].map(String::from)].into_iter().chain(rows).map(format_row).collect()
}

/// Returns the URL fragment that GitHub assigns to a heading that consists of `rule_id`.
pub(super) fn to_anchor(rule_id: &str) -> String {
    rule_id.replace('.', "").to_lowercase()
}
