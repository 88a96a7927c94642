//! Explanations of fields, settings, kinds and rules.

use mcpg_ide::DocumentKind::{self, Manifests, PolicyTest, Project, Settings};
use mcpg_ide::{Document, explain_rule};
use mcpg_policies::registry;
use mcpg_schema::CrdRegistry;

use crate::support::{GATEWAY, split_marker};

/// Returns the text in the range of the hover, and its Markdown.
fn hover(kind: DocumentKind, marked_text: &str) -> Option<(String, String)> {
    let (text, offset) = split_marker(marked_text);
    let hover = Document::new(&text, kind, &CrdRegistry::built_in()).hover(offset)?;
    Some((text[hover.range].into(), hover.markdown))
}

#[track_caller]
fn get_markdown(kind: DocumentKind, marked_text: &str) -> String {
    hover(kind, marked_text).unwrap().1
}

#[test]
fn field_hover_has_type_description_and_values() {
    let (key, markdown) = hover(Manifests, &format!("{GATEWAY}  image: {{tag: é, \"pull^Policy\": x\n")).unwrap();
    assert_eq!(key, "\"pullPolicy\"");
    assert_eq!(
        markdown,
        "`pullPolicy`: string\n\nWhen a node pulls the image.\n\nValues: `Always`, `IfNotPresent`, `Never`."
    );
    assert_eq!(
        get_markdown(Manifests, "kind: MCPGPluginSet\nspec:\n  entries:\n  - ^enabled: false"),
        "`enabled`: boolean\n\nWhether the gateway loads the plugin.\n\nDefault: `true`."
    );
}

#[test]
fn field_hover_has_only_type_without_description() {
    assert_eq!(get_markdown(Manifests, "kind: Certificate\nspec:\n  dns^Names: []"), "`dnsNames`: list of string");
}

#[test]
fn key_hover_explains_settings_project_and_test_files() {
    assert_eq!(
        get_markdown(Settings, "air^Gapped: true"),
        "`airGapped`: boolean\n\nWhether every plugin must be pulled through a mirror. The default is `false`."
    );
    assert!(
        get_markdown(Settings, "exceptions:\n- rea^son: a").starts_with("`reason`: string, required\n\nWhy the rule")
    );
    assert!(get_markdown(Project, "clusters: {prod: {con^text: []}}").ends_with("the cluster's current state."));
    assert!(get_markdown(PolicyTest, "cases:\n- ^object: {kind: MCPGRoute}").ends_with("the request is a CREATE."));
}

#[test]
fn kind_hover_explains_kind() {
    let expected = "`MCPGRoute`\n\nRestricts tools of a gateway to the callers of one tenant.";
    assert_eq!(get_markdown(Manifests, "kind: MCPG^Route"), expected);
    assert_eq!(get_markdown(Settings, "validations: [{kinds: [MCPG^Route]}]"), expected);
}

#[test]
fn rule_id_hover_explains_rule() {
    let (_, metadata) = registry::find_rule("quota.replicas").unwrap();
    let title = "`quota.replicas`: deny by default, in `quota-caps`";
    let expected = [title, metadata.description, metadata.rationale].join("\n\n");
    assert_eq!(explain_rule("quota.replicas", None).unwrap(), expected);
    assert_eq!(get_markdown(Settings, "rules:\n  quota.^replicas: warn"), expected);
    assert_eq!(get_markdown(Settings, "exceptions:\n- rule: quota.^replicas"), expected);
    assert_eq!(get_markdown(PolicyTest, "cases:\n- expect: {warned: [quota.^replicas]}"), expected);
}

#[test]
fn custom_rule_explanation_keeps_message_as_text() {
    let settings = "validations:\n- {id: custom.a, message: '`[link](https://example.com)`', expression: 'false'}";
    assert_eq!(
        explain_rule("custom.a", Some(settings)).unwrap(),
        "`custom.a`: a custom rule in the settings\n\nMessage: `'[link](https://example.com)'`\n\nExpression: `false`"
    );
    assert_eq!(explain_rule("custom.b", Some(settings)), None);
    assert_eq!(explain_rule("custom.a", None), None);
}

#[test]
fn hover_is_absent_outside_known_names() {
    for spec in [
        "  replc^as: 1",
        "  replicas: ^1",
        "  ^",
        "  # repl^icas: 1",
        "  config: {repl^icas: 1}",
        "  podLabels: {_^: a}",
    ] {
        assert_eq!(hover(Manifests, &format!("{GATEWAY}{spec}")), None, "{spec}");
    }
    assert_eq!(hover(Settings, "rules: {quota.rep^: warn}"), None);
}
