//! Converts a structural schema to JSON Schema, for validators other than the API server.

use mcpg_policies::value::ExpectedType;
use serde_json::{Map, Value, json};

use crate::schema::{Combinator, CombinatorKind, EMPTY_SCHEMA, Schema};

impl Schema {
    /// Returns a JSON Schema (draft 7) for a value as it is written in a manifest, before defaults are set and nulls
    /// are pruned. It rejects unknown fields, and omits `x-kubernetes-validations` and the key fields of lists.
    pub fn to_json_schema(&self) -> Value {
        self.build_json_schema(false)
    }

    /// With `allows_null`, null is valid even if the schema is not nullable.
    fn build_json_schema(&self, allows_null: bool) -> Value {
        let allows_null = allows_null || self.nullable || self.default.is_some();
        let mut keywords = self.constraints.to_json_keywords(self.schema_type, allows_null);
        let mut type_names = list_type_names(self.schema_type).to_vec();
        if !type_names.is_empty() {
            type_names.extend(allows_null.then_some("null"));
            keywords.insert("type".into(), if let [name] = type_names[..] { name.into() } else { type_names.into() });
        }
        if matches!(self.schema_type, ExpectedType::Object | ExpectedType::Any) {
            self.insert_object_keywords(&mut keywords);
        }
        if self.schema_type == ExpectedType::List && (self.element_schema.is_some() || !self.preserve_unknown_fields) {
            keywords.insert("items".into(), self.element_schema.as_deref().unwrap_or(&EMPTY_SCHEMA).to_json_schema());
        }
        if let Some(default) = &self.default {
            keywords.insert("default".into(), json!(default));
        }
        if !self.combinators.is_empty() {
            // The API server does not apply them to null.
            keywords.insert("if".into(), json!({"type": "null"}));
            keywords.insert("else".into(), self.combinators.iter().map(Combinator::to_json_keyword).collect());
        }
        keywords.into()
    }

    fn insert_object_keywords(&self, keywords: &mut Map<String, Value>) {
        let has_default = |name: &str| self.get_field(name).is_some_and(|field| field.default.is_some());
        let required: Vec<_> = self.required.iter().filter(|name| !has_default(name)).collect();
        // The API server prunes a null field, which is an error only if the field is required.
        let to_property =
            |(name, field): &(String, Schema)| (name.clone(), field.build_json_schema(!required.contains(&name)));
        if !self.properties.is_empty() {
            keywords.insert("properties".into(), self.properties.iter().map(to_property).collect());
        }
        if !required.is_empty() {
            keywords.insert("required".into(), json!(required));
        }
        if let Some(element_schema) = &self.element_schema {
            keywords.insert("additionalProperties".into(), element_schema.build_json_schema(true));
        } else if !self.preserve_unknown_fields {
            keywords.insert("additionalProperties".into(), false.into());
        }
    }
}

impl Combinator {
    fn to_json_keyword(&self) -> (&'static str, Value) {
        let branches: Value = self.branches.iter().map(Schema::to_json_schema).collect();
        match self.kind {
            CombinatorKind::AllOf => ("allOf", branches),
            CombinatorKind::AnyOf => ("anyOf", branches),
            CombinatorKind::OneOf => ("oneOf", branches),
            CombinatorKind::Not => ("not", json!({"anyOf": branches})),
        }
    }
}

/// Returns the JSON Schema types of `schema_type`, or none if every type is valid.
fn list_type_names(schema_type: ExpectedType) -> &'static [&'static str] {
    match schema_type {
        ExpectedType::Any => &[],
        ExpectedType::Bool => &["boolean"],
        ExpectedType::Integer => &["integer"],
        ExpectedType::Number => &["number"],
        ExpectedType::String => &["string"],
        ExpectedType::IntOrString => &["integer", "string"],
        ExpectedType::List => &["array"],
        ExpectedType::Object => &["object"],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the JSON Schema of the optional field that has the OpenAPI schema `definition`.
    fn convert_field(definition: &str) -> Value {
        let text = format!("properties: {{field: {definition}}}");
        let root = Schema::from_root_definition(&mcpg_yaml::parse_documents(&text).unwrap()[0], false);
        root.to_json_schema()["properties"]["field"].take()
    }

    #[test]
    fn constraints_become_keywords_of_their_type() {
        assert_eq!(
            convert_field("{type: number, minimum: 0.5, maximum: 9, exclusiveMaximum: true, multipleOf: 2}"),
            json!({"type": ["number", "null"], "minimum": 0.5, "exclusiveMaximum": 9, "multipleOf": 2})
        );
        assert_eq!(
            convert_field("{type: integer, format: int32, minimum: 1}"),
            json!({"type": ["integer", "null"], "minimum": 1, "maximum": i32::MAX})
        );
        assert_eq!(
            convert_field(
                "{type: array, maxItems: 2, x-kubernetes-list-type: set,
                  items: {type: string, minLength: 1, pattern: ^a, enum: [a]}}"
            ),
            json!({
                "type": ["array", "null"], "maxItems": 2, "uniqueItems": true,
                "items": {"type": "string", "minLength": 1, "pattern": "^a", "enum": ["a"]},
            })
        );
    }

    #[test]
    fn required_field_is_optional_if_it_has_default() {
        assert_eq!(
            convert_field(
                "{type: object, required: [a, b], properties: {a: {type: string}, b: {type: string, default: x}}}"
            ),
            json!({
                "type": ["object", "null"], "required": ["a"], "additionalProperties": false,
                "properties": {"a": {"type": "string"}, "b": {"type": ["string", "null"], "default": "x"}},
            })
        );
    }

    #[test]
    fn combinator_branches_allow_other_fields() {
        let schema = convert_field("{type: object, oneOf: [{required: [a]}, {required: [b]}], not: {required: [c]}}");
        let expected =
            json!({"oneOf": [{"required": ["a"]}, {"required": ["b"]}], "not": {"anyOf": [{"required": ["c"]}]}});
        assert_eq!(schema["else"], expected);
    }
}
