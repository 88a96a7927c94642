//! The set of schema files, and their names.

use serde_json::{Value, json};

use super::annotation::annotate_schema;
use super::builders::{DRAFT_7_URI, allow_null};
use super::manifests::{build_kind_schemas, build_selector_schema};
use super::settings::build_keys_schema;
use crate::document::DocumentKind;
use crate::field::Field;

/// Returns the relative path and the JSON text of each schema: `manifests.json`, `settings.json`, `project.json`,
/// `test.json`, and one in `mcpg.dev/` for each kind, to which `manifests.json` refers.
pub fn generate_files() -> Vec<(String, String)> {
    let kind_schemas = build_kind_schemas();
    let mut test_schema = build_document_schema(DocumentKind::PolicyTest);
    test_schema["required"] = json!(["cases"]);
    let schemas = [
        ("manifests.json".into(), build_selector_schema(&kind_schemas)),
        // An empty file is null, and is equivalent to `{}`.
        ("settings.json".into(), allow_null(build_document_schema(DocumentKind::Settings))),
        ("project.json".into(), allow_null(build_document_schema(DocumentKind::Project))),
        ("test.json".into(), test_schema),
    ];
    let kind_schemas = kind_schemas.into_iter().map(|kind_schema| (kind_schema.path, kind_schema.schema));
    let format_file = |(path, mut schema): (String, Value)| {
        schema["$schema"] = DRAFT_7_URI.into();
        (path, format!("{schema:#}\n"))
    };
    schemas.into_iter().chain(kind_schemas).map(format_file).collect()
}

fn build_document_schema(kind: DocumentKind) -> Value {
    let mut schema = build_keys_schema(kind.keys());
    annotate_schema(&mut schema, &Field::from_document_kind(kind));
    schema
}
