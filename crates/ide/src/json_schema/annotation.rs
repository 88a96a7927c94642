//! Adds what an editor shows to a schema, without changing which values it accepts.

use mcpg_policies::value::ExpectedType;
use serde_json::{Value, json};

use crate::field::{Field, Reference};
use crate::rules::{explain_rule, list_rules};

/// Adds the descriptions and the suggested values of `field`, and of its fields at any depth, to its `schema`.
pub(super) fn annotate_schema(schema: &mut Value, field: &Field) {
    if let Some(description) = field.description {
        set_description(schema, description);
    }
    annotate_contents(schema, field);
}

fn annotate_contents(schema: &mut Value, field: &Field) {
    // These values are only suggested: settings can define more rules, and can waive one that limits the values.
    let examples: Vec<_> = match field.find_reference() {
        Some(Reference::Rule(rule_set)) => list_rules(rule_set, None).map(|rule| json!(rule.id)).collect(),
        _ if field.field_type.list_values().is_empty() => {
            field.list_values().iter().map(|value| json!(value)).collect()
        }
        _ => Vec::new(),
    };
    if !examples.is_empty() {
        schema["examples"] = examples.into();
    }
    for (key, property) in schema.get_mut("properties").and_then(Value::as_object_mut).into_iter().flatten() {
        if let Some(child) = field.find_field(key) {
            annotate_schema(property, &child);
        } else if let Some(explanation) = explain_rule(key, None).filter(|_| field.is_rule_map()) {
            *property = json!({});
            set_description(property, &explanation);
        }
    }
    let (keyword, element) = match field.field_type.base_type() {
        ExpectedType::List => ("items", field.get_item()),
        _ => ("additionalProperties", field.get_field("*")),
    };
    if let Some(element_schema) = schema.get_mut(keyword).filter(|element_schema| element_schema.is_object()) {
        annotate_contents(element_schema, &element);
    }
}

/// yaml-language-server renders only `markdownDescription` as Markdown, and other tools read only `description`.
fn set_description(schema: &mut Value, markdown: &str) {
    schema["description"] = markdown.into();
    schema["markdownDescription"] = markdown.into();
}
