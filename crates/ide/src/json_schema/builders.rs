//! Builds the schemas of basic types.

use serde_json::{Map, Value, json};

/// The value of `$schema`. Helm, kubeconform and yaml-language-server all support this draft.
pub const DRAFT_7_URI: &str = "http://json-schema.org/draft-07/schema#";

/// Returns the schema of a string that has a character other than whitespace.
pub fn build_non_blank_string_schema() -> Value {
    json!({"type": "string", "pattern": r"\S"})
}

/// Returns the schema of a list whose items match `item`.
pub fn build_array_schema(item: Value) -> Value {
    json!({"type": "array", "items": item})
}

/// Returns the schema of an object with any keys, whose values match `value`.
pub fn build_map_schema(value: Value) -> Value {
    json!({"type": "object", "additionalProperties": value})
}

/// Returns the schema of an object with only `fields`.
///
/// A field that is not in `required` is nullable, because a YAML key without a value is null.
pub fn build_object_schema<'a>(fields: impl IntoIterator<Item = (&'a str, Value)>, required: &[&str]) -> Value {
    let to_property =
        |(key, schema): (&str, _)| (key.into(), if required.contains(&key) { schema } else { allow_null(schema) });
    let properties: Map<_, _> = fields.into_iter().map(to_property).collect();
    let mut schema = json!({"type": "object", "additionalProperties": false, "properties": properties});
    if !required.is_empty() {
        schema["required"] = required.into();
    }
    schema
}

/// Returns `schema` with null as a further valid value.
pub(super) fn allow_null(mut schema: Value) -> Value {
    if let Some(Value::Array(enum_values)) = schema.get_mut("enum") {
        enum_values.push(Value::Null);
    }
    match schema.get_mut("type") {
        Some(Value::Array(types)) => types.push("null".into()),
        Some(single) => *single = json!([single, "null"]),
        None => {}
    }
    schema
}

/// Returns `schema` with its `description` set.
pub fn with_description(mut schema: Value, description: &str) -> Value {
    schema["description"] = description.into();
    schema
}
