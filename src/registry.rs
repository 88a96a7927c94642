//! The list of all modules, rules and settings. Settings validation, the docs, the CLI and the playground read it.

use std::sync::LazyLock;

use crate::engine::{Module, ModuleMetadata, RuleMetadata, builtin, const_for};
use crate::rules;
use crate::settings::{Setting, SettingType, Settings, SettingsError, SettingsSchema};
use crate::store::ErasedIndex;
use crate::value::Value;

/// Every module. Adding a module here adds it to every interface.
pub const MODULES: &[&ModuleMetadata] = &[
    &rules::tenant_allowlist::METADATA,
    &rules::route_acceptance::METADATA,
    &rules::quota_caps::METADATA,
    &rules::revocation_format::METADATA,
    &rules::tenant_boundary::METADATA,
    &rules::plugin_trust::METADATA,
    &rules::plugin_set::METADATA,
    &rules::gateway_spec::METADATA,
    &rules::tenant_isolation::METADATA,
    &rules::mcpg_all::METADATA,
    &rules::custom_rules::METADATA,
    &rules::certificates::METADATA,
    &rules::flux_sources::METADATA,
    &rules::cluster_config::METADATA,
    &rules::default_metadata::METADATA,
];

/// Returns the module with this `name`, such as `quota-caps`.
pub fn find_module(name: &str) -> Option<&'static ModuleMetadata> {
    MODULES.iter().copied().find(|metadata| metadata.module.name == name)
}

/// Returns the modules that include no other module. Together they run every rule exactly once.
pub fn leaf_modules() -> impl Iterator<Item = &'static Module> {
    MODULES.iter().map(|metadata| metadata.module).filter(|module| module.includes.is_empty())
}

/// Returns every rule with the module that defines it. The module is `None` for a [`builtin`] rule.
pub fn rules() -> impl Iterator<Item = (Option<&'static ModuleMetadata>, &'static RuleMetadata)> {
    let module_rules =
        MODULES.iter().flat_map(|&module| module.rules.iter().copied().flatten().map(move |rule| (Some(module), rule)));
    module_rules.chain(builtin::METADATA.iter().map(|rule| (None, rule)))
}

/// Returns the item of [`rules()`] with this `id`.
pub fn find_rule(id: &str) -> Option<(Option<&'static ModuleMetadata>, &'static RuleMetadata)> {
    rules().find(|(_, metadata)| metadata.rule.id == id)
}

/// Returns the rules of `module` and of the modules that it includes.
pub fn rules_in_module(module: &'static Module) -> impl Iterator<Item = &'static RuleMetadata> {
    let is_included =
        move |owner: &ModuleMetadata| module.with_included().any(|included| included.name == owner.module.name);
    rules().filter(move |(owner, _)| owner.is_some_and(is_included)).map(|(_, rule)| rule)
}

/// Returns every index that a check reads, without duplicates.
pub fn indexes() -> &'static [&'static ErasedIndex] {
    static INDEXES: LazyLock<Vec<&ErasedIndex>> = LazyLock::new(|| {
        let mut indexes = Vec::new();
        for index in leaf_modules().flat_map(Module::indexes) {
            if !indexes.contains(&index) {
                indexes.push(index);
            }
        }
        indexes
    });
    &INDEXES
}

/// Validates and parses the settings for `modules`.
///
/// The keys and rule ids of all other modules are accepted too, so that one settings object can configure every module.
///
/// # Errors
///
/// Returns the invalid settings: unknown keys and rule ids, values of the wrong type, and values that one of `modules`
/// rejects.
pub fn parse_settings(input: &Value, modules: &[&'static Module]) -> Result<Settings, SettingsError> {
    // A key is validated against its first definition.
    let own_settings = modules.iter().flat_map(|module| module.settings).copied();
    let settings: Vec<_> = own_settings.chain(&SHARED_SETTINGS).collect();
    let schema =
        SettingsSchema { settings: &settings, rule_ids: &RULE_IDS, unconfigurable_ids: &builtin::UNCONFIGURABLE_IDS };
    Settings::parse(input, &schema, &|settings, report_error| {
        for module in modules.iter().flat_map(|module| module.with_included()) {
            (module.validate_settings)(settings, report_error);
        }
    })
}

// Every Wasm module validates its settings against the two tables below. They are computed at compile time, because
// reading `MODULES` at run time would link the rules of all modules into each one.

/// The id of every rule.
pub static RULE_IDS: [&str; collect_rule_ids(&mut [])] = {
    let mut ids = [""; _];
    collect_rule_ids(&mut ids);
    ids
};

/// [`SETTINGS`] without what would only make every module larger: the descriptions, and the fields of `policies`.
static SHARED_SETTINGS: [Setting; SETTINGS.len()] = {
    let (mut settings, mut index) = ([Setting::RULES; _], 0);
    while index < SETTINGS.len() {
        let Setting { key, value_type, .. } = *SETTINGS[index];
        let is_policies = key.eq_ignore_ascii_case(rules::custom_rules::POLICIES.key);
        settings[index] =
            Setting { key, value_type: if is_policies { SettingType::Any } else { value_type }, description: "" };
        index += 1;
    }
    settings
};

/// Every top-level key of the settings, without duplicates.
pub static SETTINGS: [&Setting; collect_settings().1] = *collect_settings().0.first_chunk().expect("the count fits");

/// Writes as many rule ids to `output` as fit, and returns the total number of rules.
const fn collect_rule_ids(output: &mut [&'static str]) -> usize {
    const fn push_ids(output: &mut [&'static str], count: &mut usize, rules: &[RuleMetadata]) {
        const_for!(metadata in rules => {
            if *count < output.len() {
                output[*count] = metadata.rule.id;
            }
            *count += 1;
        });
    }

    let mut count = 0;
    push_ids(output, &mut count, builtin::METADATA);
    const_for!(module in MODULES => const_for!(rules in module.rules => push_ids(output, &mut count, rules)));
    count
}

/// The capacity of the array that [`collect_settings`] fills. Exceeding it is a compile error.
const MAX_SETTINGS: usize = 64;

/// Returns an array that starts with the distinct settings, and their count.
const fn collect_settings() -> ([&'static Setting; MAX_SETTINGS], usize) {
    let mut settings = [&Setting::RULES; MAX_SETTINGS];
    settings[1] = &Setting::EXCEPTIONS;
    let mut count = 2;
    const_for!(metadata in MODULES => const_for!(setting in metadata.module.settings => {
        let mut is_new = true;
        // `==` on strings is not available in a `const fn`. No two keys differ only in case.
        const_for!(known in settings.split_at(count).0 => is_new &= !known.key.eq_ignore_ascii_case(setting.key));
        if is_new {
            settings[count] = setting;
            count += 1;
        }
    }));
    (settings, count)
}
