//! Pins the keys and values that users of the generated files depend on.
//!
//! The staleness test only requires the files to match the declarations, so it passes when a rename in Rust changes
//! both. These snapshots change only when someone accepts the difference. Prose is redacted, and can be reworded
//! freely.
#![cfg(test)]

use std::fmt::Write;
use std::fs;
use std::path::Path;

use insta::assert_snapshot;
use mcpg_policies::registry;
use serde_json::{Value, json};

/// The keys whose string values are prose.
const PROSE_KEYS: [&str; 6] =
    ["$comment", "description", "install", "io.kubewarden.policy.description", "message", "tooltip"];

/// A value whose JSON is longer than this gets one line for each of its children.
const MAX_LINE_LENGTH: usize = 400;

#[test]
fn module_metadata_matches_snapshot() {
    assert_snapshot!(format_each_module(|module| read_document(&format!("policies/{module}/metadata.yml"))));
}

#[test]
fn module_questions_match_snapshot() {
    assert_snapshot!(format_each_module(|module| read_document(&format!("policies/{module}/questions-ui.yml"))));
}

#[test]
fn artifact_hub_packages_match_snapshot() {
    assert_eq!(read_document("artifacthub-pkg.yml"), read_document("policies/mcpg-all/artifacthub-pkg.yml"));
    let packages = format_each_module(|module| {
        let read_module_file = |name| read_document(&format!("policies/{module}/{name}"));
        let (mut package, metadata) = (read_module_file("artifacthub-pkg.yml"), read_module_file("metadata.yml"));
        // These annotations embed YAML that the other snapshots already pin.
        for (key, source, expected) in [
            ("kubewarden/contextAwareResources", "metadata.yml", &metadata["contextAwareResources"]),
            ("kubewarden/questions-ui", "questions-ui.yml", &read_module_file("questions-ui.yml")),
            ("kubewarden/rules", "metadata.yml", &metadata["rules"]),
        ] {
            if let Some(annotation) = package["annotations"].get_mut(key) {
                assert_eq!(&parse_documents(annotation.as_str().unwrap())[0], expected, "{key} of {module}");
                *annotation = json!(format!("[as in {source}]"));
            }
        }
        package
    });
    assert_snapshot!(packages);
}

#[test]
fn chart_modules_match_snapshot() {
    assert_snapshot!(format_document(read_document("charts/mcpg-policies/modules.yaml")));
}

#[test]
fn chart_values_schema_matches_snapshot() {
    assert_snapshot!(format_document(read_document("charts/mcpg-policies/values.schema.json")));
}

#[test]
fn rendered_chart_matches_snapshot() {
    let objects = parse_documents(&read_file("deploy/mcpg-policies.yaml"));
    assert_snapshot!(objects.into_iter().map(format_document).collect::<Vec<_>>().join("---\n"));
}

fn read_file(path: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)).unwrap()
}

fn read_document(path: &str) -> Value {
    parse_documents(&read_file(path)).remove(0)
}

fn parse_documents(source: &str) -> Vec<Value> {
    mcpg_yaml::parse_documents(source).unwrap().iter().map(|document| serde_json::to_value(document).unwrap()).collect()
}

fn format_each_module(read_module_document: impl Fn(&str) -> Value) -> String {
    let names = registry::MODULES.iter().map(|metadata| metadata.module.name);
    format_document(names.map(|name| (name, read_module_document(name))).collect())
}

/// Formats `document` as indented lines of compact JSON, with keys sorted, and with prose and the version redacted.
fn format_document(mut document: Value) -> String {
    document.sort_all_objects();
    redact_prose(&mut document);
    let mut output = String::new();
    write_children(&mut output, &document, 0);
    output.replace(env!("CARGO_PKG_VERSION"), "[version]")
}

fn redact_prose(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(redact_prose),
        Value::Object(fields) => {
            for (key, field) in fields {
                if field.is_string() && PROSE_KEYS.contains(&key.as_str()) {
                    *field = json!("[prose]");
                }
                redact_prose(field);
            }
        }
        _ => {}
    }
}

fn write_children(output: &mut String, parent: &Value, indent: usize) {
    let items = parent.as_array().into_iter().flatten().map(|item| ("-".to_owned(), item));
    let fields = parent.as_object().into_iter().flatten().map(|(key, field)| (format!("{key}:"), field));
    for (label, child) in items.chain(fields) {
        let compact = child.to_string();
        if compact.len() > MAX_LINE_LENGTH && !child.is_string() {
            writeln!(output, "{:indent$}{label}", "").unwrap();
            write_children(output, child, indent + 2);
        } else {
            writeln!(output, "{:indent$}{label} {compact}", "").unwrap();
        }
    }
}
