//! The rule list, and the examples of the rules.

use mcpg_check::example;
use mcpg_policies::engine::{ModuleMetadata, RuleAction};
use mcpg_policies::rules::custom_rules;
use mcpg_policies::{Level, Rule, registry};
use serde::Serialize;
use tsify::Tsify;

use crate::pane::PaneTexts;

/// The documentation of a rule.
#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct RuleView {
    id: &'static str,
    default_action: DefaultAction,
    /// Null for a rule about the evaluation itself, which every module has.
    module: Option<&'static str>,
    kinds: Vec<&'static str>,
    description: &'static str,
    rationale: &'static str,
    /// Whether the MCPG operator also enforces the rule.
    is_enforced_upstream: bool,
    has_example: bool,
}

/// What a rule does with the default settings.
#[derive(Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
enum DefaultAction {
    Deny,
    Warn,
    Patch,
    Skip,
    RejectSettings,
}

impl From<Rule<'_>> for DefaultAction {
    fn from(rule: Rule) -> Self {
        match (rule.action, rule.level) {
            (RuleAction::Report, Level::Deny) => DefaultAction::Deny,
            (RuleAction::Report, Level::Warn) => DefaultAction::Warn,
            (RuleAction::Patch, _) => DefaultAction::Patch,
            (RuleAction::Skip, _) => DefaultAction::Skip,
            (RuleAction::RejectSettings, _) => DefaultAction::RejectSettings,
        }
    }
}

pub(crate) fn list_rules() -> impl Iterator<Item = RuleView> {
    registry::rules().map(|(owner, metadata)| RuleView {
        id: metadata.rule.id,
        default_action: metadata.rule.into(),
        module: owner.map(|owner| owner.module.name),
        kinds: metadata.resources.iter().map(|resource| resource.kind).collect(),
        description: metadata.description,
        rationale: metadata.rationale,
        is_enforced_upstream: metadata.enforced_upstream,
        has_example: owner.is_some() && metadata.example.is_some(),
    })
}

/// Returns pane texts that trigger the rule `rule_id`, or `None` if there is no such rule or it has no example.
pub(crate) fn build_invalid_example(rule_id: &str) -> Option<PaneTexts> {
    let (owner, metadata) = registry::find_rule(rule_id)?;
    let owner = owner?;
    // A check skips the kinds that no rule names, so a rule that matches any kind is shown on an MCPG object.
    let matches_any_kind = owner.module.target_resources().is_empty();
    let fixtures = if matches_any_kind { custom_rules::METADATA.fixtures } else { owner.fixtures };
    let example = example::resolve_example(&ModuleMetadata { fixtures, ..*owner }, metadata)?;
    let cluster_documents: Vec<_> =
        example.cluster.iter().chain(&example.old_object).map(mcpg_yaml::to_string).collect();
    let has_settings = example.settings.as_map().is_some_and(|settings| settings.iter().len() > 0);
    Some(PaneTexts {
        manifests: mcpg_yaml::to_string(&example.invalid),
        cluster: cluster_documents.join("---\n"),
        settings: if has_settings { mcpg_yaml::to_string(&example.settings) } else { String::new() },
    })
}
