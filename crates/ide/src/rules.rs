//! The built-in rules and the user's custom rules, with their explanations.

use mcpg_policies::engine::{ModuleMetadata, RuleAction, RuleMetadata, builtin};
use mcpg_policies::registry;
use mcpg_policies::rules::custom_rules::{POLICIES, VALIDATIONS, format_id_prefix};

use crate::markdown::{format_code, join_paragraphs};
use crate::outline::{Node, parse_outline};

/// A rule that settings or a test can name.
pub(crate) struct KnownRule {
    pub(crate) id: String,
    /// The default action of a built-in rule, or `custom`.
    pub(crate) label: &'static str,
    /// In Markdown.
    pub(crate) explanation: String,
    is_configurable: bool,
    has_findings: bool,
}

/// The rules that a field can name.
#[derive(Clone, Copy)]
pub(crate) enum RuleSet {
    /// Those that a level or an exception can change.
    Configurable,
    /// Those that can have a finding.
    Reporting,
}

/// Returns the explanation of the rule `rule_id` in Markdown, or `None` if there is no such rule.
///
/// A custom rule is looked up in `settings_text`, which need not be valid YAML.
pub fn explain_rule(rule_id: &str, settings_text: Option<&str>) -> Option<String> {
    let rule = match registry::find_rule(rule_id) {
        Some((module, metadata)) => KnownRule::from_metadata(module, metadata),
        None => list_custom_rules(settings_text?).into_iter().find(|rule| rule.id == rule_id)?,
    };
    Some(rule.explanation)
}

/// Returns the custom rules in `settings_text`, followed by the built-in rules in `rule_set`.
pub(crate) fn list_rules(rule_set: RuleSet, settings_text: Option<&str>) -> impl Iterator<Item = KnownRule> {
    let built_in_rules = registry::rules().map(|(module, metadata)| KnownRule::from_metadata(module, metadata));
    settings_text.into_iter().flat_map(list_custom_rules).chain(built_in_rules).filter(move |rule| match rule_set {
        RuleSet::Configurable => rule.is_configurable,
        RuleSet::Reporting => rule.has_findings,
    })
}

fn list_custom_rules(settings_text: &str) -> Vec<KnownRule> {
    let outline = parse_outline(settings_text, 0..settings_text.len(), None);
    let policies =
        outline.root().get_items(POLICIES.key).filter_map(|policy| Some((policy, Some(policy.get_str("name")?))));
    let mut rules = Vec::new();
    for (group, policy_name) in [(outline.root(), None)].into_iter().chain(policies) {
        let id_prefix = format_id_prefix(policy_name);
        for (index, validation) in group.get_items(VALIDATIONS.key).enumerate() {
            let id = validation.get_str("id").map_or_else(|| format!("{id_prefix}{index}"), String::from);
            rules.push(KnownRule::from_definition(id, validation));
        }
        for annotation in group.get_items("auditAnnotations") {
            let id = annotation.get_str("key").map(|key| format!("{id_prefix}{key}"));
            rules.extend(id.map(|id| KnownRule::from_definition(id, annotation)));
        }
    }
    rules
}

impl KnownRule {
    fn from_metadata(module: Option<&ModuleMetadata>, metadata: &RuleMetadata) -> Self {
        let RuleMetadata { rule, description, rationale, .. } = *metadata;
        let label = rule.default_action_label();
        let module_label = module.map(|metadata| format!(", in `{}`", metadata.module.name)).unwrap_or_default();
        KnownRule {
            id: rule.id.into(),
            label,
            explanation: format!("`{}`: {label} by default{module_label}\n\n{description}\n\n{rationale}", rule.id),
            is_configurable: matches!(rule.action, RuleAction::Report | RuleAction::Patch)
                && !builtin::is_unconfigurable(rule.id),
            has_findings: rule.action == RuleAction::Report,
        }
    }

    /// Creates a custom rule. `definition` is its item in `validations` or `auditAnnotations`.
    fn from_definition(id: String, definition: Node) -> Self {
        let format_field = |label, key| Some(format!("{label}: {}", format_code(definition.get_str(key)?)));
        let explanation = join_paragraphs([
            Some(format!("{}: a custom rule in the settings", format_code(&id))),
            format_field("Message", "message"),
            format_field("Expression", "expression"),
        ]);
        KnownRule { id, label: "custom", explanation, is_configurable: true, has_findings: true }
    }
}
