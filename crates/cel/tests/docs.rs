//! The list of functions in the documentation defines the subset of CEL that users can rely on.

#[test]
fn documentation_lists_every_function() {
    let documentation = include_str!("../../../docs/custom-rules.md");
    let missing_names: Vec<_> =
        mcpg_cel::function_names().filter(|name| !documentation.contains(&format!("`{name}`"))).collect();
    assert!(missing_names.is_empty(), "docs/custom-rules.md does not list {missing_names:?}");
}
