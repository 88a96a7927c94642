//! Generates the rule reference, and the table of keys on the settings page.

use std::fs;

use anyhow::{Context, Result};
use mcpg_policies::engine::{ModuleMetadata, RuleAction, RuleMetadata, builtin};
use mcpg_policies::settings::Setting;
use mcpg_policies::{Level, Module, registry};

use super::file::{GeneratedFile, NOTICE};
use super::markdown::{format_code_list, format_table, to_anchor};
use crate::paths::repository_root;

const RULES_INTRODUCTION: &str = "\
# Rules

Each rule links to its rationale and examples. [Settings](settings.md) can change the level of a rule, or waive it for some
objects.

**Upstream** marks a rule that the project that defines the kind also enforces. For MCPG's kinds, the operator's webhook
does so. Waiving such a rule in the settings has no effect on the upstream check.

**Fix** marks a rule whose findings [`check --fix`](cli.md#fixes) can correct. An unsafe fix also needs `--unsafe-fixes`.
";

pub(super) fn generate_rules_page() -> GeneratedFile {
    let mut page = RULES_INTRODUCTION.to_owned();
    for metadata in registry::MODULES.iter().filter(|metadata| !metadata.rules.is_empty()) {
        let rows = metadata.rules.iter().copied().flatten().map(|rule| format_rule_row(metadata, rule));
        let table = format_table(["Rule", "Default", "Upstream", "Fix", "Reports"], rows);
        page += &format!("\n## {}\n\n{}\n\n{table}", metadata.module.name, metadata.summary);
    }
    let rows = builtin::METADATA.iter().map(|metadata| {
        let (id, action) = (format!("`{}`", metadata.rule.id), describe_default_action(metadata));
        let fix = metadata.fix_label().unwrap_or_default();
        [id, action.into(), fix.into(), metadata.description.into(), metadata.rationale.into()]
    });
    let table = format_table(["Rule", "Default", "Fix", "Reports", "Rationale"], rows);
    GeneratedFile::from_markdown("docs/rules.md", &format!("{page}\n## Rules of the engine\n\n{table}"))
}

fn format_rule_row(module_metadata: &ModuleMetadata, metadata: &RuleMetadata) -> [String; 5] {
    let id = metadata.rule.id;
    let link = format!("[`{id}`](../policies/{}/README.md#{})", module_metadata.module.name, to_anchor(id));
    let upstream = if metadata.enforced_upstream { "yes" } else { "" };
    let fix = metadata.fix_label().unwrap_or_default();
    [link, describe_default_action(metadata).into(), upstream.into(), fix.into(), metadata.description.into()]
}

/// Returns what the rule does with empty settings.
pub(super) fn describe_default_action(metadata: &RuleMetadata) -> &'static str {
    match (metadata.rule.action, metadata.rule.level) {
        (RuleAction::Report, Level::Deny) => "Denies",
        (RuleAction::Report, Level::Warn) => "Warns",
        (RuleAction::Patch, _) => "Patches",
        (RuleAction::Skip, _) => "Skips",
        (RuleAction::RejectSettings, _) => "Rejects the settings",
    }
}

/// Keeps the settings page up to its [`NOTICE`] comment, and replaces the rest with the table of keys.
pub(super) fn generate_settings_page() -> Result<GeneratedFile> {
    const PATH: &str = "docs/settings.md";
    let marker = format!("<!-- {NOTICE} -->\n");
    let page = fs::read_to_string(repository_root().join(PATH))?;
    let (introduction, _) = page.split_once(&marker).with_context(|| format!("{PATH} is missing the line {marker}"))?;
    let rows = registry::SETTINGS.into_iter().map(|setting| {
        let key = format!("`{}`", setting.key);
        [key, setting.value_type.to_string(), format_reading_modules(setting), setting.description.into()]
    });
    let table = format_table(["Key", "Type", "Read by", "Description"], rows);
    Ok(GeneratedFile::new(PATH, format!("{introduction}{marker}{table}")))
}

/// Formats the names of the modules that declare `setting`. A setting that no module declares is read by all.
fn format_reading_modules(setting: &Setting) -> String {
    let declares_setting = |module: &&Module| module.settings.iter().any(|declared| declared.key == setting.key);
    let names = registry::leaf_modules().filter(declares_setting).map(|module| module.name);
    format_code_list(names).unwrap_or_else(|| "all".into())
}
