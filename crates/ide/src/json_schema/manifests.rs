//! The schemas of MCPG's kinds, and the schema that selects one of them for each document.

use std::collections::BTreeSet;

use mcpg_policies::model::gateway;
use mcpg_schema::{Crd, CrdRegistry, CrdVersion};
use serde_json::{Value, json};

use super::annotation::annotate_schema;
use crate::field::Field;
use crate::kinds::TypeFields;

const MCPG_GROUP: &str = gateway::RESOURCE.group;

/// Matches a string that Flux replaces before the API server validates it: one with a variable, or a value that SOPS
/// encrypted.
const SUBSTITUTED_PATTERN: &str = r"\$\{|^ENC\[";

/// The keywords that constrain a string, which such a string need not satisfy.
const STRING_KEYWORDS: [&str; 5] = ["enum", "format", "pattern", "minLength", "maxLength"];

/// The schema of one version of a kind.
pub(super) struct KindSchema {
    /// `{{.Group}}/{{.ResourceKind}}_{{.ResourceAPIVersion}}.json`, as kubeconform expands it.
    pub(super) path: String,
    pub(super) schema: Value,
    api_version: String,
    kind: String,
}

/// Returns the schema of each version of each MCPG kind.
pub(super) fn build_kind_schemas() -> Vec<KindSchema> {
    let crds = &CrdRegistry::built_in();
    let mcpg_crds = crds.filter_crds(|crd| crd.group == MCPG_GROUP);
    mcpg_crds.flat_map(|crd| crd.versions.iter().map(move |version| build_kind_schema(crds, crd, version))).collect()
}

fn build_kind_schema(crds: &CrdRegistry, crd: &Crd, version: &CrdVersion) -> KindSchema {
    let (api_version, kind) = (format!("{}/{}", crd.group, version.name), crd.kind.clone());
    let mut schema = version.schema.to_json_schema();
    let type_fields = TypeFields { api_version: Some(&api_version), kind: Some(&kind) };
    annotate_schema(&mut schema, &Field::from_object(type_fields, crds));
    allow_substitution(&mut schema);

    // The API server requires these fields of every object, so no CRD declares that.
    let required =
        ["apiVersion", "kind", "metadata"].into_iter().chain(version.schema.required.iter().map(String::as_str));
    schema["required"] = required.collect();
    let properties = &mut schema["properties"];
    properties["apiVersion"]["enum"] = json!([api_version]);
    properties["kind"]["enum"] = json!([kind]);
    properties["metadata"]["type"] = "object".into();
    properties["metadata"]["anyOf"] = json!([{"required": ["name"]}, {"required": ["generateName"]}]);
    properties["sops"] =
        json!({"type": "object", "description": "Added by SOPS, and removed on decryption.", "doNotSuggest": true});

    let path = format!("{}/{}_{}.json", crd.group, kind.to_lowercase(), version.name);
    KindSchema { path, schema, api_version, kind }
}

/// Makes each constrained scalar in `schema` accept a string that matches [`SUBSTITUTED_PATTERN`].
fn allow_substitution(schema: &mut Value) {
    let Value::Object(keywords) = schema else { return };
    for (keyword, operand) in keywords.iter_mut() {
        match (keyword.as_str(), operand) {
            ("properties", Value::Object(properties)) => properties.values_mut().for_each(allow_substitution),
            ("items" | "additionalProperties", element_schema) => allow_substitution(element_schema),
            _ => {}
        }
    }
    let Some(types) = keywords.get("type") else { return };
    let has_type =
        |name: &str| types == name || types.as_array().is_some_and(|types| types.iter().any(|item| item == name));
    let is_any_string =
        has_type("string") && !STRING_KEYWORDS.into_iter().any(|keyword| keywords.contains_key(keyword));
    if !(is_any_string || has_type("object") || has_type("array")) {
        let literal_keywords = STRING_KEYWORDS.into_iter().chain(["type"]);
        let literal: Value = literal_keywords.filter_map(|keyword| keywords.remove_entry(keyword)).collect();
        keywords.insert("anyOf".into(), json!([literal, {"type": "string", "pattern": SUBSTITUTED_PATTERN}]));
    }
}

/// Returns a schema that refers to one of `kind_schemas` by `apiVersion` and `kind`, also in the items of a `List`. It
/// accepts every document of another API group.
pub(super) fn build_selector_schema(kind_schemas: &[KindSchema]) -> Value {
    let build_branch = |api_version: Value, kind: Value, schema: Value| {
        let properties = json!({"apiVersion": api_version, "kind": kind});
        json!({"if": {"type": "object", "required": ["apiVersion", "kind"], "properties": properties}, "then": schema})
    };
    let list_schema = json!({"properties": {"items": {"items": {"$ref": "#"}}}});
    let list_branch = build_branch(json!({"const": "v1"}), json!({"const": "List"}), list_schema);

    // This rejects a misspelled kind or version, which no other branch matches.
    let api_versions: BTreeSet<_> = kind_schemas.iter().map(|schema| &schema.api_version).collect();
    let kinds: BTreeSet<_> = kind_schemas.iter().map(|schema| &schema.kind).collect();
    let typed_list_kinds: Vec<_> = kinds.iter().map(|kind| format!("{kind}List")).collect();
    let group_branch = build_branch(
        json!({"type": "string", "pattern": format!("^{}/", MCPG_GROUP.replace('.', r"\."))}),
        json!({"not": {"enum": typed_list_kinds}}),
        json!({"properties": {"apiVersion": {"enum": api_versions}, "kind": {"enum": kinds}}}),
    );

    let kind_branches = kind_schemas.iter().map(|KindSchema { path, api_version, kind, .. }| {
        build_branch(json!({"const": api_version}), json!({"const": kind}), json!({"$ref": path}))
    });
    json!({"allOf": Value::from_iter([list_branch, group_branch].into_iter().chain(kind_branches))})
}
