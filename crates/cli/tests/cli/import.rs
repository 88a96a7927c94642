//! `import`: the settings that it prints, and their results.

use anyhow::Result;
use mcpg_testbed::{ApiServer, wait_until};
use serde_json::{Value, json};

use crate::support::{CliOutput, TestRepository, read_fixture};

const DEPLOYMENT_RULES: &str =
    "[{apiGroups: [apps], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [deployments]}]";

/// The `paramKind` and a validation that reads the parameters of [`build_config_map`].
pub(crate) const PARAMS_SPEC: &str = "paramKind: {apiVersion: v1, kind: ConfigMap}\n  \
                                      validations: [{expression: object.spec.replicas <= int(params.data.max)}]";

/// Returns the policy `replicas` for Deployments. `spec_fields` start at line 7, column 3.
pub(crate) fn build_policy(spec_fields: &str) -> String {
    format!(
        "---\napiVersion: admissionregistration.k8s.io/v1\nkind: ValidatingAdmissionPolicy\n\
         metadata: {{name: replicas}}\nspec:\n  matchConstraints: {{resourceRules: {DEPLOYMENT_RULES}}}\n  {spec_fields}\n"
    )
}

/// Returns a binding of the policy `replicas`. `spec_fields` start at line 7, column 3.
pub(crate) fn build_binding(spec_fields: &str) -> String {
    format!(
        "---\napiVersion: admissionregistration.k8s.io/v1\nkind: ValidatingAdmissionPolicyBinding\n\
         metadata: {{name: binding}}\nspec:\n  policyName: replicas\n  {spec_fields}\n"
    )
}

/// Returns a Kubewarden policy of `kind` for Deployments. `spec_fields` start at line 8, column 3.
pub(crate) fn build_cel_policy(kind: &str, spec_fields: &str) -> String {
    format!(
        "---\napiVersion: policies.kubewarden.io/v1\nkind: {kind}\nmetadata: {{name: replicas, namespace: shop}}\n\
         spec:\n  module: registry://registry.example.com/cel-policy:v1\n  rules: {DEPLOYMENT_RULES}\n  {spec_fields}\n"
    )
}

pub(crate) fn build_config_map(metadata_fields: &str, max_replicas: u32) -> String {
    format!("---\napiVersion: v1\nkind: ConfigMap\nmetadata: {{{metadata_fields}}}\ndata: {{max: '{max_replicas}'}}\n")
}

/// Imports `input`. Returns the output, and the level and rule of the findings on a Deployment with 3 replicas in each
/// of the namespaces `shop` and `bank`.
fn import_and_check(input: &str) -> (CliOutput, Vec<String>) {
    let build_deployment = |namespace| {
        format!(
            "---\n{{apiVersion: apps/v1, kind: Deployment, metadata: {{name: web, namespace: {namespace}}}, \
             spec: {{replicas: 3}}}}\n"
        )
    };
    let repository = TestRepository::new([("objects.yaml", ["shop", "bank"].map(build_deployment).concat())]);
    let output = repository.run_with_stdin(input, "import -");
    repository.write_file("settings.yaml", output.expect_success());
    let report = repository.run_check("objects.yaml --settings settings.yaml --allow-empty").parse_json();
    assert_eq!(report["errors"], Value::Null);
    let format_finding =
        |finding: &Value| ["namespace", "level", "rule"].map(|key| finding[key].as_str().expect("a string")).join(" ");
    (output, report["findings"].as_array().expect("an array").iter().map(format_finding).collect())
}

#[track_caller]
fn assert_import(input: &str, expected_findings: &[&str], expected_warnings: &[&str]) {
    let (output, findings) = import_and_check(input);
    assert_eq!(findings, expected_findings, "{}", output.stdout);
    let warnings: Vec<_> = output.stderr.lines().filter(|line| line.starts_with("warning: ")).collect();
    assert_eq!(warnings.len(), expected_warnings.len(), "{}", output.stderr);
    for (warning, expected) in warnings.iter().zip(expected_warnings) {
        assert!(warning.contains(expected), "expected {expected:?}: {}", output.stderr);
    }
}

const BOTH_DENIED: [&str; 2] = ["shop deny custom.replicas.0", "bank deny custom.replicas.0"];

#[test]
fn output_is_readable_and_names_assumptions() {
    let output = TestRepository::from_fixture("import").run_cli("import .");
    insta::assert_snapshot!(format!("{}--- stderr\n{}", output.expect_success(), output.stderr));
}

#[test]
fn imported_settings_decide_as_api_server() -> Result<()> {
    let server = ApiServer::start()?;
    server.apply(&read_fixture("import/platform.yaml"))?;
    server.apply(&read_fixture("import/policies.yaml"))?;
    let repository = TestRepository::from_fixture("import");
    repository.write_file("settings.yaml", repository.run_cli("import .").expect_success());

    let cases = [
        ("shop", "web", "false", 2, "deny"),
        ("shop", "web", "false", 1, "allow"),
        ("shop", "exempt", "false", 2, "allow"),
        ("shop", "web", "true", 1, "warn"),
        ("bank", "web", "false", 2, "allow"),
        ("bank", "web", "false", 4, "warn"),
        // A namespace without its parameter object is denied, despite `Warn` and `matchConditions`.
        ("vault", "exempt", "false", 0, "deny"),
        ("lab", "web", "false", 3, "allow"),
        ("lab", "web", "false", 4, "deny"),
    ];
    for (namespace, name, review_label, key_count, expected) in cases {
        let secret = json!({
            "apiVersion": "v1",
            "kind": "Secret",
            "metadata": {"name": name, "namespace": namespace, "labels": {"review": review_label}},
            "data": Value::from_iter((0..key_count).map(|index| (index.to_string(), "eA=="))),
        })
        .to_string();
        // The API server loads a policy and its parameters asynchronously.
        wait_until(&format!("the API server decides {expected} on {secret}"), || {
            let output = server.run_kubectl(&["create", "--dry-run=server", "--filename=-"], &secret)?;
            let is_reported = output.stderr.contains("ValidatingAdmissionPolicy 'key-limit' with binding");
            Ok(output.succeeded == (expected != "deny") && is_reported == (expected != "allow"))
        })?;
        let output = repository
            .run_with_stdin(&secret, "check - --format json --settings settings.yaml --context platform.yaml");
        let summary = json!({
            "checked": 1, "skipped": 0, "denied": u8::from(expected == "deny"), "warned": u8::from(expected == "warn"),
        });
        assert_eq!(output.parse_json()["summary"], summary, "{secret}: {output:#?}");
    }
    Ok(())
}

#[test]
fn policy_denies_when_input_has_no_binding() {
    assert_import(&build_policy("validations: [{expression: 'false'}]"), &BOTH_DENIED, &["has no binding"]);
}

#[test]
fn binding_actions_set_level() {
    let policy = build_policy("validations: [{expression: 'false'}]");
    let both_warned = ["shop warn custom.replicas.0", "bank warn custom.replicas.0"];
    assert_import(&(build_binding("validationActions: [Deny, Audit]") + &policy), &BOTH_DENIED, &[]);
    assert_import(&(build_binding("validationActions: [Warn]") + &policy), &both_warned, &[]);
    assert_import(&(build_binding("validationActions: [Audit]") + &policy), &both_warned, &["imported as a warning"]);
}

#[test]
fn fields_without_effect_are_named() {
    let input = build_policy("validations: [{expression: 'true', reason: Invalid}]")
        + &build_binding("paramRef: {name: limits}")
        + &build_config_map("name: limits", 1);
    assert_import(&input, &[], &["as parameters: ConfigMap limits", "[0].reason: has no effect", "no paramKind"]);
}

#[test]
fn only_object_of_param_kind_is_used_when_input_has_no_binding() {
    let input = build_policy(PARAMS_SPEC) + &build_config_map("name: limits, namespace: platform", 2);
    assert_import(&input, &BOTH_DENIED, &["has no binding", "so ConfigMap platform/limits is used"]);
}

#[test]
fn params_is_null_when_binding_has_no_param_ref() {
    let policy =
        build_policy("paramKind: {apiVersion: v1, kind: ConfigMap}\n  validations: [{expression: params == null}]");
    assert_import(&(policy + &build_binding("validationActions: [Deny]")), &[], &["params is null"]);
}

#[test]
fn param_object_without_namespace_is_used_with_warning() {
    let input = build_policy(PARAMS_SPEC) + &build_config_map("name: limits", 2);
    let binding = build_binding("paramRef: {name: limits, namespace: platform}");
    assert_import(&(input.clone() + &binding), &BOTH_DENIED, &["is assumed to be in \"platform\""]);
    assert_import(&(input + &build_binding("paramRef: {name: limits}")), &BOTH_DENIED, &["applies to every namespace"]);
}

#[test]
fn missing_params_are_an_error_even_if_the_cluster_would_admit() {
    let inputs = [
        build_policy(PARAMS_SPEC) + &build_binding("paramRef: {name: limits, parameterNotFoundAction: Allow}"),
        build_policy(&format!("failurePolicy: Ignore\n  {PARAMS_SPEC}")) + &build_binding("paramRef: {name: limits}"),
    ];
    for input in inputs {
        let output = TestRepository::new([("policy.yaml", input)]).run_cli("import policy.yaml");
        output.assert_error("the input has no ConfigMap of v1 named \"limits\". Add it");
    }
}

#[test]
fn cluster_scoped_param_object_gets_defaults_of_its_crd() {
    let schema = json!({"type": "object", "properties": {"max": {"type": "integer", "default": 3}}});
    let crd = json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": "limits.example.com"},
        "spec": {
            "group": "example.com",
            "scope": "Cluster",
            "names": {"kind": "Limit", "plural": "limits"},
            "versions": [{"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": schema}}],
        },
    });
    let input = format!("{crd}\n---\n{{apiVersion: example.com/v1, kind: Limit, metadata: {{name: limits}}}}\n")
        + &build_policy(
            "paramKind: {apiVersion: example.com/v1, kind: Limit}\n  validations: [{expression: params.max == 3}]",
        )
        + &build_binding("paramRef: {name: limits}");
    assert_import(&input, &[], &[]);
}

#[test]
fn kubewarden_policy_keeps_namespace_mode_and_conditions() {
    let settings = "settings: {validations: [{expression: 'false'}]}";
    assert_import(&build_cel_policy("ClusterAdmissionPolicy", settings), &BOTH_DENIED, &["oldObject is null"]);
    assert_import(
        &build_cel_policy("AdmissionPolicy", &format!("mode: monitor\n  policyServer: other\n  {settings}")),
        &["shop warn custom.shop/replicas.0"],
        &["spec.mode: is imported as a warning", "spec.policyServer: is not imported", "oldObject is null"],
    );
    let conditions = "matchConditions: [{name: bank, expression: request.namespace == 'bank'}]";
    let input = build_cel_policy("ClusterAdmissionPolicy", &format!("{conditions}\n  {settings}"));
    assert_import(&input, &BOTH_DENIED[1..], &["oldObject is null"]);
}

#[test]
fn bare_cel_policy_settings_match_every_resource_and_deny_on_error() {
    let input = "failurePolicy: Ignore\nparamKind: {apiVersion: v1, kind: ConfigMap}\nparamRef: {name: limits}\n\
                 validations: [{expression: object.spec.missing}]\n"
        .to_owned()
        + &build_config_map("name: limits, namespace: shop", 1);
    let warnings = ["match every CREATE and UPDATE", "oldObject is null", "is imported as Fail", "has those of shop"];
    assert_import(&input, &["shop deny custom.cel-policy/shop.0"], &warnings);
}

#[test]
fn output_is_equal_for_every_encoding_and_for_repeated_input() {
    let policy = build_policy("validations:\n    - expression: |\n        true ||\n        '${name}' == 'a'");
    let expected = TestRepository::empty().run_with_stdin(&policy, "import -");
    assert!(expected.expect_success().contains("expression: |\n          true ||\n          '${name}' == 'a'\n"));

    let windows_text = format!("\u{feff}{policy}").replace('\n', "\r\n");
    let list = json!({"apiVersion": "v1", "kind": "List", "items": mcpg_yaml::parse_documents(&policy).expect("YAML")});
    let inputs: [Vec<u8>; 4] = [
        windows_text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows_text.into(),
        list.to_string().into(),
        policy.repeat(2).into(),
    ];
    for input in inputs {
        assert_eq!(
            TestRepository::new([("policy.yaml", input)]).run_cli("import policy.yaml").expect_success(),
            expected.stdout
        );
    }
}

#[test]
fn kustomization_is_rendered() {
    let patch = "{target: {name: binding}, patch: '- {op: add, path: /spec/validationActions, value: [Warn]}'}";
    let repository = TestRepository::new([
        (
            "policy.yaml",
            build_policy("validations: [{expression: 'false'}]") + &build_binding("validationActions: [Deny]"),
        ),
        ("kustomization.yaml", format!("resources: [policy.yaml]\npatches: [{patch}]")),
    ]);
    repository.run_cli("import .").assert_error("`mcpg-policy import -`");
    assert!(repository.with_kubectl().run_cli("import .").expect_success().contains("validationActions: [Warn]"));
}
