//! `schema`: the files that it writes, and which documents they accept.

use std::fs;
use std::path::Path;

use mcpg_check::example::resolve_example;
use mcpg_policies::registry;
use serde_json::{Value, json};

use crate::support::{TestRepository, build_gateway, get_example_path};

const GATEWAY_SCHEMA: &str = "mcpg.dev/mcpggateway_v1alpha1.json";

/// Validates documents against the files that `schema` writes.
struct Validator {
    repository: TestRepository,
    compiler: boon::Compiler,
    schemas: boon::Schemas,
}

impl Validator {
    fn new() -> Self {
        let repository = TestRepository::empty();
        repository.run_cli("schema --out schemas").expect_success();
        let mut compiler = boon::Compiler::new();
        compiler.enable_format_assertions();
        Validator { repository, compiler, schemas: boon::Schemas::new() }
    }

    fn validate(&mut self, schema_path: &str, document: &Value) -> Result<(), String> {
        let path = self.repository.resolve_path("schemas").join(schema_path);
        let index = self.compiler.compile(path.to_str().unwrap(), &mut self.schemas).unwrap();
        self.schemas.validate(document, index).map_err(|error| format!("{error:#}"))
    }

    /// Asserts that each `(yaml, cause)` pair in `cases` has an error that contains `cause`, or none if that is `None`.
    #[track_caller]
    fn assert_results(&mut self, schema_path: &str, cases: &[(&str, Option<&str>)]) {
        for &(yaml, cause) in cases {
            let document = parse_documents(yaml).pop().unwrap_or_default();
            match (self.validate(schema_path, &document), cause) {
                (Ok(()), None) => {}
                (Err(error), Some(cause)) if error.contains(cause) => {}
                (result, _) => panic!("expected {cause:?} for {yaml}, but the result is {result:?}"),
            }
        }
    }
}

fn parse_documents(yaml: &str) -> Vec<Value> {
    mcpg_yaml::parse_documents(yaml).unwrap().iter().map(|document| json!(document)).collect()
}

#[test]
fn schema_writes_and_lists_file_for_each_format_and_kind() {
    let repository = TestRepository::empty();
    let output = repository.run_cli("schema --out editor/schemas");
    let paths: Vec<_> = output.expect_success().lines().collect();
    let names: Vec<_> = paths.iter().filter_map(|path| path.strip_prefix("editor/schemas/")).collect();
    assert_eq!(names[..4], ["manifests.json", "settings.json", "project.json", "test.json"]);
    assert_eq!((names.len(), names.contains(&GATEWAY_SCHEMA)), (4 + 9, true));

    let read_schema = |name| repository.read_file(&format!("editor/schemas/{name}")).parse::<Value>().unwrap();
    let service_type =
        &read_schema(GATEWAY_SCHEMA)["properties"]["spec"]["properties"]["service"]["properties"]["type"];
    assert_eq!(service_type["description"], "The type of the Service. The default is `ClusterIP`.");
    assert_eq!(service_type["examples"], json!(["ClusterIP", "NodePort", "LoadBalancer"]));
    let rule = &read_schema("settings.json")["properties"]["rules"]["properties"]["quota.replicas"];
    assert_eq!(rule["description"].as_str(), mcpg_ide::explain_rule("quota.replicas", None).as_deref());
}

#[test]
fn schema_replaces_only_its_own_unmodified_files() {
    let repository = TestRepository::new([(".vscode/settings.json", "{}"), ("schemas/other.json", "{}")]);
    repository.run_cli("schema --out .vscode").assert_error("settings.json is not overwritten");
    assert_eq!(fs::read_dir(repository.resolve_path(".vscode")).unwrap().count(), 1);
    assert_eq!(repository.read_file(".vscode/settings.json"), "{}");

    for _ in 0..2 {
        repository.run_cli("schema --out schemas").expect_success();
    }
    let get_permissions = |path| fs::metadata(repository.resolve_path(path)).unwrap().permissions();
    assert_eq!(get_permissions("schemas/test.json"), get_permissions("schemas/other.json"));
    assert_eq!(repository.read_file("schemas/other.json"), "{}");

    repository.write_file(&format!("schemas/{GATEWAY_SCHEMA}"), "edited");
    repository.run_cli("schema --out schemas").assert_error("mcpggateway_v1alpha1.json is not overwritten");
    repository.run_cli("schema --out schemas/other.json").assert_error("cannot create");
}

#[test]
fn check_skips_written_schemas() {
    let repository = TestRepository::new([("gateway.yaml", build_gateway(1))]);
    repository.run_cli("schema --out schemas").expect_success();
    repository.run_check("--allow-no-tenants").assert_findings(0, &[]);
}

#[test]
fn schemas_accept_example_files() {
    let mut validator = Validator::new();
    let mut validated_schemas = Vec::new();
    for entry in ignore::WalkBuilder::new(get_example_path("")).hidden(false).build() {
        let path = entry.unwrap().into_path();
        let name = path.file_name().unwrap().to_str().unwrap();
        // A Helm template is not YAML, and a kustomize patch lacks the required fields.
        let is_partial = path.parent().is_some_and(|parent| parent.ends_with("templates"))
            || path.ends_with(Path::new("platform/production/capacity.yaml"));
        let schema_path = match name {
            _ if is_partial || !name.ends_with(".yaml") => continue,
            ".mcpg-policy.yaml" => "project.json",
            _ if name.ends_with(".test.yaml") => "test.json",
            _ if name.ends_with("settings.yaml") => "settings.json",
            _ => "manifests.json",
        };
        for document in parse_documents(&fs::read_to_string(&path).unwrap()) {
            assert_eq!(validator.validate(schema_path, &document), Ok(()), "{}", path.display());
            validated_schemas.push(schema_path);
        }
    }
    for schema_path in ["manifests.json", "settings.json", "project.json", "test.json"] {
        assert!(validated_schemas.contains(&schema_path), "no example uses {schema_path}");
    }
}

#[test]
fn schemas_accept_valid_example_of_each_rule() {
    let mut validator = Validator::new();
    let examples: Vec<_> = registry::rules().filter_map(|(module, rule)| resolve_example(module?, rule)).collect();
    assert!(examples.len() > 100);
    for example in examples {
        assert_eq!(validator.validate("manifests.json", &json!(example.valid)), Ok(()));
        assert_eq!(validator.validate("settings.json", &json!(example.settings)), Ok(()));
    }
}

#[test]
fn kind_schemas_agree_with_check() {
    let gateway = |fields| ("MCPGGateway", format!("{{image: {{tag: '1'}}, config: {{}}, {fields}}}"));
    let other = |kind, spec: &str| (kind, spec.to_owned());
    let valid_specs = [
        gateway("podDisruptionBudget: {maxUnavailable: 1, minAvailable: 50%}"),
        gateway("replicas: null, service: null, podLabels: {a: null}, clusterRef: null"),
        gateway("scheduling: {affinity: {any: {thing: [1]}}, tolerations: [{key: a}]}"),
        gateway("service: {type: ExternalName}"),
        other("MCPGCluster", "{backend: null, config: {url: a, ports: [1], empty: {}}}"),
        other("MCPGRevocationList", "{issuedAt: '2027-03-01T00:00:00Z'}"),
    ];
    let invalid_specs = [
        gateway("replcas: 1"),
        gateway("replcas: null"),
        gateway("replicas: two"),
        gateway("replicas: 1.5"),
        gateway("replicas: 2147483648"),
        gateway("podLabels: {a: 1}"),
        gateway("podDisruptionBudget: {minAvailable: true}"),
        gateway("acceptedRouteNamespaces: [null]"),
        gateway("clusterRef: {name: null}"),
        gateway("secretMounts: [{name: a, mountPath: /a, readOnly: true}]"),
        other("MCPGGateway", "{config: {}}"),
        other("MCPGCluster", "{backend: memcached}"),
        other("MCPGCluster", "{config: {tls: {require_tls: true}}}"),
        other("MCPGRevocationList", "{issuedAt: yesterday}"),
        other("MCPGRevocationList", "{version: 256}"),
        other("MCPGRoute", "null"),
    ];
    let (mut validator, crds) = (Validator::new(), mcpg_schema::CrdRegistry::built_in());
    let specs = valid_specs.iter().map(|spec| (spec, true)).chain(invalid_specs.iter().map(|spec| (spec, false)));
    for ((kind, spec), is_valid) in specs {
        let yaml = format!("{{apiVersion: mcpg.dev/v1alpha1, kind: {kind}, metadata: {{name: a}}, spec: {spec}}}");
        let mut object = mcpg_yaml::parse_documents(&yaml).unwrap().remove(0);
        for schema_path in ["manifests.json", &format!("mcpg.dev/{}_v1alpha1.json", kind.to_lowercase())] {
            assert_eq!(validator.validate(schema_path, &json!(object)).is_ok(), is_valid, "{schema_path}: {yaml}");
        }
        assert_eq!(crds.apply_schema(&mut object, |_| false).errors.is_empty(), is_valid, "{yaml}");
    }
}

#[test]
fn manifest_schema_selects_by_api_version_and_kind() {
    let tenant = |fields| format!("{{apiVersion: mcpg.dev/v1alpha1, kind: MCPGTenant, {fields}}}");
    let named = |fields: &str| format!("metadata: {{name: a}}, spec: {{namespaces: [a], {fields}}}");
    let stored_metadata = "metadata: {generateName: a-, creationTimestamp: null, managedFields: [{manager: a}]}";
    Validator::new().assert_results(
        "manifests.json",
        &[
            ("", None),
            ("{apiVersion: apps/v1, kind: Deployment, anything: 1}", None),
            ("{apiVersion: mcpg.dev/v1alpha1, kind: MCPGTenantList, items: []}", None),
            (&tenant(format!("{stored_metadata}, spec: {{namespaces: []}}, status: {{any: 1}}")), None),
            (&tenant(named("quotas: {maxRoutes: '${MAX_ROUTES}'}")), None),
            (&tenant(named("quotas: {maxRoutes: 'ENC[AES256_GCM,data:AA==,type:int]'}") + ", sops: {mac: a}"), None),
            (&tenant(named("quotas: {maxRoutes: $5}")), Some("/spec/quotas/maxRoutes")),
            (&tenant("spec: {namespaces: []}".into()), Some("'metadata'")),
            (&tenant("metadata: {}, spec: {namespaces: []}".into()), Some("'name'")),
            (&tenant("metadata: {name: a, label: {}}, spec: {namespaces: []}".into()), Some("'label'")),
            (&format!("{{apiVersion: v1, kind: List, items: [{}]}}", tenant(named("quota: {}"))), Some("'quota'")),
            ("{apiVersion: mcpg.dev/v1alpha1, kind: MCPGTenan}", Some("/kind")),
            ("{apiVersion: mcpg.dev/v1, kind: MCPGTenant}", Some("/apiVersion")),
        ],
    );
}

#[test]
fn configuration_schemas_reject_unknown_names_and_wrong_types() {
    let mut validator = Validator::new();
    validator.assert_results(
        "settings.json",
        &[
            ("", None),
            (
                "{rules: {'*': warn, custom.a: ignore}, exceptions: [{rule: custom.a, reason: b}], airGapped: null}",
                None,
            ),
            ("airGaped: true", Some("'airGaped'")),
            ("rules: {quota.replica: warn}", Some("'quota.replica'")),
            ("rules: {object.malformed: warn}", Some("'object.malformed'")),
            ("rules: {quota.replicas: off}", Some("/rules/quota.replicas")),
            ("exceptions: [{rule: quota.replicas}]", Some("'reason'")),
            ("exceptions: [{rule: quota, reason: a}]", Some("/exceptions/0/rule")),
        ],
    );
    validator.assert_results(
        "project.json",
        &[
            ("", None),
            ("excludes: []", Some("'excludes'")),
            ("clusters: {a: {variables: {B: 1}}}", Some("/variables/B")),
        ],
    );
    validator.assert_results(
        "test.json",
        &[
            ("cases: [{name: a, object: {kind: MCPGRoute, invalid: 1}, expect: {denied: [custom.a]}}]", None),
            ("context: []", Some("'cases'")),
            ("cases: [{name: a, object: a.yaml}]", Some("'expect'")),
            ("cases: [{name: a, object: a.yaml, expect: {deny: []}}]", Some("'deny'")),
        ],
    );
}
