//! A repository with the example platform and its base, and builders of the objects that decide access.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::{CliOutput, TestRepository, get_example_path};

/// Returns a repository that has the example platform both in the work tree and in the directory `.base`.
pub(crate) fn create_platform_with_base() -> TestRepository {
    let repository = TestRepository::from_directory(Path::new(&get_example_path("platform")));
    for file_name in ["payments.yaml", "plugins.yaml", "research.yaml", "shared-gateway.yaml", "tenants.yaml"] {
        repository.write_file(&format!(".base/{file_name}"), repository.read_file(file_name));
    }
    repository
}

/// Returns a document with the MCPG object `name`, which has the form `[namespace/]name`.
pub(crate) fn build_document(kind: &str, name: &str, spec: Value) -> String {
    let metadata = match name.split_once('/') {
        Some((namespace, name)) => json!({"name": name, "namespace": namespace}),
        None => json!({"name": name}),
    };
    format!("---\napiVersion: mcpg.dev/v1alpha1\nkind: {kind}\nmetadata: {metadata}\nspec: {spec}\n")
}

/// Returns a route to `platform/shared`.
pub(crate) fn build_route(name: &str, tools: &[&str], tenant: Option<&str>) -> String {
    let spec = json!({
        "gatewayRef": {"name": "shared", "namespace": "platform"},
        "match": {"tools": Value::from_iter(tools.iter().map(|id| json!({"id": id})))},
        "attributes": Value::from_iter(tenant.map(|tenant| ("tenant", tenant))),
    });
    build_document("MCPGRoute", name, spec)
}

/// Returns the gateway `platform/shared`, which accepts the routes of `payments` and `research`.
pub(crate) fn build_shared_gateway(config: Value) -> String {
    let spec =
        json!({"image": {"tag": "1.0.0"}, "acceptedRouteNamespaces": ["payments", "research"], "config": config});
    build_document("MCPGGateway", "platform/shared", spec)
}

/// Formats each item of the JSON list `key` as the values at `pointers`, without quotes and separated by spaces.
pub(crate) fn format_items(output: &CliOutput, key: &str, pointers: &[&str]) -> Vec<String> {
    let format_item = |item: &Value| {
        Vec::from_iter(pointers.iter().map(|pointer| item.pointer(pointer).unwrap_or(&Value::Null).to_string()))
            .join(" ")
            .replace('"', "")
    };
    output.parse_json()[key]
        .as_array()
        .unwrap_or_else(|| panic!("no {key}: {output:?}"))
        .iter()
        .map(format_item)
        .collect()
}

/// Runs `check --format json` with `arguments`, against the directory `.base`.
pub(crate) fn check_base(repository: &TestRepository, arguments: &str) -> CliOutput {
    repository.run_check(&format!("--base .base {arguments}"))
}

/// Asserts the exit code, and the `level rule name change` of each finding.
#[track_caller]
pub(crate) fn assert_changes(output: &CliOutput, exit_code: i32, expected: &[&str]) {
    assert_eq!(
        format_items(output, "findings", &["/level", "/rule", "/name", "/change"]),
        expected,
        "{}",
        output.stderr
    );
    assert_eq!(output.exit_code, exit_code, "{}", output.stderr);
}

pub(crate) fn delete_file(repository: &TestRepository, path: &str) {
    fs::remove_file(repository.resolve_path(path)).expect("the file is removable");
}
