//! Builds `questions-ui.yml`, which defines Rancher's form for the settings of a module.

use mcpg_policies::settings::{Setting, SettingField, SettingType};
use mcpg_policies::{Module, registry};
use serde_json::{Value, json};

pub(super) fn build_form(module: &'static Module) -> Value {
    let is_read_by_module = |setting: &&Setting| {
        let declared = module.with_included().flat_map(|module| module.settings).copied();
        declared.chain([&Setting::RULES, &Setting::EXCEPTIONS]).any(|declared| declared.key == setting.key)
    };
    let to_question = |setting: &Setting| {
        let mut question = build_question(setting.key, &setting.value_type, false)?;
        question["tooltip"] = setting.description.into();
        Some(question)
    };
    let questions: Vec<_> = registry::SETTINGS.into_iter().filter(is_read_by_module).filter_map(to_question).collect();
    json!({"questions": questions})
}

/// Returns `None` if the form has no field for `value_type`, such as a map of lists. Users set such a key in YAML.
///
/// A question has no default, because an empty list or string is not equivalent to an absent setting.
fn build_question(key: &str, value_type: &SettingType, is_required: bool) -> Option<Value> {
    let to_question = |field: &SettingField| build_question(field.key, &field.value_type, field.required);
    let mut question = match value_type {
        SettingType::Bool => json!({"type": "boolean"}),
        SettingType::Enum(values) => json!({"type": "enum", "options": values}),
        scalar if is_string(scalar) => json!({"type": "string"}),
        SettingType::List(item) if is_string(item) => json!({"type": "array["}),
        SettingType::Map(value) | SettingType::RuleMap(value) if is_string(value) => json!({"type": "map["}),
        SettingType::List(SettingType::Object(fields))
            if fields.iter().all(|field| !field.required || to_question(field).is_some()) =>
        {
            json!({"type": "sequence[", "sequence_questions": Vec::from_iter(fields.iter().filter_map(to_question))})
        }
        _ => return None,
    };
    question["variable"] = key.into();
    question["label"] = format_label(key).into();
    question["group"] = "Settings".into();
    question["required"] = is_required.into();
    Some(question)
}

fn is_string(value_type: &SettingType) -> bool {
    use SettingType::{Enum, Namespace, NonBlankString, RuleId, String, Timestamp};
    matches!(value_type, String | NonBlankString | Namespace | Timestamp | RuleId | Enum(_))
}

/// Converts a camelCase `key` to sentence case: `trustedRegistries` becomes "Trusted registries".
fn format_label(key: &str) -> String {
    let mut label = String::new();
    for character in key.chars() {
        match character {
            _ if label.is_empty() => label.push(character.to_ascii_uppercase()),
            'A'..='Z' => label.extend([' ', character.to_ascii_lowercase()]),
            _ => label.push(character),
        }
    }
    label
}
