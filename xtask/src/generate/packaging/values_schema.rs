//! Builds `values.schema.json`, with which Helm rejects invalid settings before they can stop a policy server.

use std::collections::BTreeSet;

use mcpg_ide::json_schema::{
    DRAFT_7_URI, build_array_schema, build_keys_schema, build_map_schema, build_non_blank_string_schema,
    build_object_schema, with_description,
};
use mcpg_policies::registry;
use serde_json::{Value, json};

use super::chart_modules::{installable_modules, matches_any_kind, webhook_resources};
use crate::generate::file::NOTICE;

pub(super) fn build_schema() -> Value {
    let type_schema = |name| json!({"type": name});
    let server_fields = [
        ("affinity", type_schema("object")),
        ("annotations", build_map_schema(type_schema("string"))),
        ("env", build_array_schema(type_schema("object"))),
        ("image", build_non_blank_string_schema()),
        ("imagePullSecret", type_schema("string")),
        ("insecureSources", build_array_schema(build_non_blank_string_schema())),
        ("labels", build_map_schema(type_schema("string"))),
        ("limits", type_schema("object")),
        ("maxUnavailable", json!({"type": ["integer", "string"], "minimum": 1})),
        ("priorityClassName", type_schema("string")),
        ("replicas", json!({"type": "integer", "minimum": 1})),
        ("requests", type_schema("object")),
        ("securityContexts", type_schema("object")),
        ("sigstoreTrustConfig", type_schema("string")),
        ("sourceAuthorities", build_map_schema(build_array_schema(build_non_blank_string_schema()))),
        ("tolerations", build_array_schema(type_schema("object"))),
        ("verificationConfig", type_schema("string")),
    ];
    let audit_fields = [("enabled", type_schema("boolean")), ("serviceAccountName", build_non_blank_string_schema())];
    let values = [
        ("auditScanner", build_object_schema(audit_fields, &["enabled", "serviceAccountName"])),
        // Helm adds this key to the values of a subchart.
        ("global", type_schema("object")),
        ("kubewardenNamespace", build_non_blank_string_schema()),
        ("mode", mode_schema()),
        ("modules", modules_schema()),
        ("policyServer", build_object_schema(server_fields, &["image", "replicas"])),
        // Optional in the schema, because the template's error message says how to set it.
        ("registry", type_schema("string")),
        ("requireSupportedVersions", type_schema("boolean")),
        ("reserveNamespace", type_schema("boolean")),
        ("reserveServer", type_schema("boolean")),
        ("settings", build_keys_schema(&registry::SETTINGS)),
        ("unserved", build_array_schema(json!({"enum": kinds_and_versions()}))),
    ];
    let mut schema =
        build_object_schema(values, &["auditScanner", "kubewardenNamespace", "mode", "modules", "policyServer"]);
    schema["$schema"] = DRAFT_7_URI.into();
    schema["$comment"] = NOTICE.into();
    schema
}

fn modules_schema() -> Value {
    // The patterns exclude wildcards, which the audit scanner skips, and subresources, which the modules always admit.
    let kind_fields = [
        ("apiVersion", json!({"type": "string", "pattern": "^([a-z0-9.-]+/)?v[a-z0-9]+$"})),
        ("kind", json!({"type": "string", "pattern": "^[A-Z][A-Za-z0-9]*$"})),
        ("resource", json!({"type": "string", "pattern": "^[a-z][a-z0-9-]*$"})),
    ];
    let kinds = ("kinds", build_array_schema(build_object_schema(kind_fields, &["apiVersion", "resource"])));
    let common_fields = [
        ("digest", json!({"type": "string", "pattern": "^sha256:[0-9a-f]{64}$"})),
        ("excludedNamespaces", build_array_schema(build_non_blank_string_schema())),
        ("mode", mode_schema()),
    ];
    let modules = installable_modules().map(|metadata| {
        let fields = common_fields.iter().chain(matches_any_kind(metadata.module).then_some(&kinds)).cloned();
        let mut schema = build_object_schema(fields.clone(), &[]);
        schema["properties"]["enabled"] = json!({"type": "boolean"});
        // The values that `make push` writes pin every module, and enable none.
        schema["dependencies"] =
            fields.filter(|(key, _)| *key != "digest").map(|(key, _)| (key, json!(["enabled"]))).collect();
        (metadata.module.name, with_description(schema, metadata.summary))
    });
    build_object_schema(modules, &[])
}

/// Returns the valid items of `unserved`: every kind and API version that a webhook can match.
fn kinds_and_versions() -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for resource in installable_modules().flat_map(|metadata| webhook_resources(metadata.module)) {
        names.insert(resource.kind.into());
        names.extend(resource.versions.iter().map(|version| format!("{}/{version}", resource.group)));
    }
    names
}

fn mode_schema() -> Value {
    json!({"enum": ["protect", "monitor"]})
}
