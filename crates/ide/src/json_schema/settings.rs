//! Converts setting definitions, which also define the project file and test files.

use mcpg_policies::engine::builtin;
use mcpg_policies::registry;
use mcpg_policies::settings::{CUSTOM_PREFIX, Setting, SettingType, WILDCARD_RULE_ID};
use serde_json::{Value, json};

use super::builders::{
    allow_null, build_array_schema, build_map_schema, build_non_blank_string_schema, build_object_schema,
    with_description,
};

/// Returns the schema of an object with only `keys`, each with its description.
pub fn build_keys_schema(keys: &[&Setting]) -> Value {
    let to_field = |setting: &&Setting| {
        (setting.key, with_description(build_type_schema(&setting.value_type), setting.description))
    };
    build_object_schema(keys.iter().map(to_field), &[])
}

fn build_type_schema(value_type: &SettingType) -> Value {
    let custom_id_pattern = || format!("^{}", CUSTOM_PREFIX.replace('.', r"\."));
    match value_type {
        SettingType::Any => json!({}),
        SettingType::Bool => json!({"type": "boolean"}),
        SettingType::Integer => json!({"type": "integer"}),
        SettingType::Namespace => json!({"type": "string", "pattern": "^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$"}),
        SettingType::Fingerprint => json!({"type": "string", "pattern": "^[0-9a-fA-F]{16}$"}),
        SettingType::String => json!({"type": "string"}),
        SettingType::NonBlankString => build_non_blank_string_schema(),
        SettingType::Timestamp => json!({"type": "string", "format": "date-time"}),
        SettingType::Enum(enum_values) => json!({"enum": enum_values}),
        SettingType::RuleId => {
            let rule_ids: Vec<_> = list_configurable_rule_ids().collect();
            json!({"type": "string", "if": {"pattern": custom_id_pattern()}, "else": {"enum": rule_ids}})
        }
        SettingType::List(item) => build_array_schema(build_type_schema(item)),
        SettingType::Map(value) => build_map_schema(allow_null(build_type_schema(value))),
        SettingType::RuleMap(value) => {
            // With `properties`, an error names only the misspelled id. With an enum, it would list every id.
            let mut schema = build_object_schema([], &[]);
            schema["properties"] =
                list_configurable_rule_ids().chain([WILDCARD_RULE_ID]).map(|id| (id, true)).collect();
            schema["patternProperties"] = json!({custom_id_pattern(): true});
            schema["allOf"] = json!([{"additionalProperties": allow_null(build_type_schema(value))}]);
            schema
        }
        SettingType::Object(fields) => {
            let required: Vec<_> = fields.iter().filter(|field| field.required).map(|field| field.key).collect();
            build_object_schema(fields.iter().map(|field| (field.key, build_type_schema(&field.value_type))), &required)
        }
    }
}

/// Returns the ids of the rules that settings can configure, other than custom rules.
fn list_configurable_rule_ids() -> impl Iterator<Item = &'static str> {
    registry::RULE_IDS.into_iter().filter(|id| !builtin::is_unconfigurable(id))
}
