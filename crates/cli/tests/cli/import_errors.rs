//! `import` on input that it cannot convert, and such input as `--settings`.

use crate::import::{PARAMS_SPEC, build_binding, build_cel_policy, build_config_map, build_policy};
use crate::support::{TestRepository, build_tenant};

const VALID_SPEC: &str = "validations: [{expression: 'true'}]";

/// Asserts that importing `files` prints nothing, and reports exactly the errors with these locations and causes.
#[track_caller]
fn assert_errors<const N: usize>(files: [(&'static str, String); N], expected_errors: &[(&str, &str)]) {
    let arguments = format!("import {}", Vec::from_iter(files.iter().map(|(path, _)| *path)).join(" "));
    let output = TestRepository::new(files).run_cli(&arguments);
    assert_eq!((output.exit_code, output.stdout.as_str()), (2, ""), "{}", output.stderr);
    let errors: Vec<_> = output.stderr.split("error: ").skip(1).collect();
    assert_eq!(errors.len(), expected_errors.len(), "{}", output.stderr);
    for (error, (location, cause)) in errors.iter().zip(expected_errors) {
        assert!(error.contains(cause) && error.contains(&format!("--> {location}\n")), "{}", output.stderr);
    }
}

#[test]
fn every_unsupported_expression_is_reported_once_at_its_source() {
    let spec = "variables: [{name: check, expression: authorizer.path('/')}]\n  validations: [{expression: 1 +}]";
    let bindings = build_binding("") + &build_binding("").replace("name: binding", "name: other");
    let cel_policy = build_cel_policy("ClusterAdmissionPolicy", "settings: {validations: [{expression: kw.net}]}");
    assert_errors(
        [("a.yaml", build_policy(spec) + &bindings), ("b.yaml", cel_policy)],
        &[
            (
                "a.yaml:7:41",
                "replicas: spec.variables[0].expression: line 1, column 1: \"authorizer\" is not available",
            ),
            ("a.yaml:8:30", "replicas: spec.validations[0].expression: line 1"),
            ("b.yaml:8:41", "spec.settings.validations[0].expression: line 1, column 1: \"kw\" is not available"),
        ],
    );
}

#[test]
fn invalid_field_is_reported_in_its_object() {
    assert_errors(
        [("a.yaml", build_policy("validation: []"))],
        &[("a.yaml:7:3", "spec.validation: there is no field")],
    );
    assert_errors(
        [("a.yaml", build_policy(VALID_SPEC)), ("b.yaml", build_binding("validationActions: [Block]"))],
        &[("b.yaml:7:23", "Binding binding: spec.validationActions[0]: must be Deny, Warn or Audit")],
    );
    assert_errors(
        [("a.yaml", build_policy(PARAMS_SPEC)), ("b.yaml", build_binding("paramRef: {name: a, selector: {}}"))],
        &[("b.yaml:7:3", "spec.paramRef: must have either a name or a selector")],
    );
    let param_ref = "paramRef: {selector: {matchLabels: {a: b c}}, parameterNotFoundAction: Allow}";
    assert_errors(
        [("a.yaml", build_policy(PARAMS_SPEC)), ("b.yaml", build_binding(param_ref))],
        &[
            ("b.yaml:7:3", "the input has no ConfigMap of v1 with the selected labels"),
            ("b.yaml:7:42", "spec.paramRef.selector.matchLabels.a: \"b c\" is not a label value"),
        ],
    );
    assert_errors(
        [("a.yaml", "matchConstraints: {}\nvalidations: [{expression: 'true'}]".into())],
        &[("a.yaml:1:1", "there is no field \"matchConstraints\"")],
    );
}

#[test]
fn binding_is_rejected_when_policy_is_missing() {
    let binding = build_binding("").replace("policyName: replicas", "policyName: replica");
    assert_errors(
        [("a.yaml", build_policy(VALID_SPEC)), ("b.yaml", binding)],
        &[("b.yaml:6:15", "has no ValidatingAdmissionPolicy \"replica\". Did you mean \"replicas\"?")],
    );
}

#[test]
fn param_ref_is_rejected_when_object_is_missing() {
    let policy = build_policy(PARAMS_SPEC) + &build_config_map("name: limits, namespace: other", 1);
    for (param_ref, cause) in [
        ("{name: limits, namespace: shop}", "no ConfigMap of v1 named \"limits\" in the namespace \"shop\""),
        ("{selector: {matchLabels: {app: web}}}", "no ConfigMap of v1 with the selected labels"),
    ] {
        let binding = build_binding(&format!("paramRef: {param_ref}"));
        assert_errors([("a.yaml", policy.clone()), ("b.yaml", binding)], &[("b.yaml:7:3", cause)]);
    }
}

#[test]
fn param_objects_are_rejected_when_no_binding_selects_one() {
    let input = build_policy(PARAMS_SPEC) + &build_config_map("name: a", 1) + &build_config_map("name: b", 2);
    assert_errors([("a.yaml", input)], &[("a.yaml:7:3", "the input has 2 objects of this kind")]);
}

#[test]
fn secret_or_encrypted_params_are_rejected() {
    let (policy, config_map) = (build_policy(PARAMS_SPEC), build_config_map("name: limits", 1));
    let [secret_policy, secret] = [&policy, &config_map].map(|text| text.replace("ConfigMap", "Secret"));
    assert_errors([("a.yaml", secret_policy), ("b.yaml", secret)], &[("b.yaml:2:1", "a Secret cannot be a parameter")]);
    let encrypted = config_map.replace("'1'", "'ENC[AES256_GCM,data:eA==,iv:eA==,tag:eA==,type:str]'");
    assert_errors([("a.yaml", policy), ("b.yaml", encrypted)], &[("b.yaml:2:1", "is encrypted or from a snapshot")]);
}

#[test]
fn conflicting_declarations_are_rejected() {
    assert_errors(
        [("a.yaml", build_policy(VALID_SPEC)), ("b.yaml", build_policy("validations: [{expression: 'false'}]"))],
        &[("b.yaml:4:18", "ValidatingAdmissionPolicy replicas is declared twice")],
    );
    let without_separator = build_policy(VALID_SPEC) + build_binding("").trim_start_matches("---\n");
    assert_errors([("a.yaml", without_separator)], &[("a.yaml:9:1", "duplicate key \"kind\"")]);
}

#[test]
fn policy_of_other_type_is_rejected() {
    let policy = build_policy(VALID_SPEC);
    let cel_policy = build_cel_policy("ClusterAdmissionPolicy", "settings: {}");
    for (input, location, cause) in [
        (policy.replace("kind: Validating", "kind: Mutating"), "b.yaml:2:1", "\"MutatingAdmissionPolicy\" in"),
        (policy.replace("admissionregistration", "admission"), "b.yaml:2:1", "in \"admission.k8s.io/v1\" cannot be"),
        ("{apiVersion: kyverno.io/v1, kind: ClusterPolicy}".into(), "b.yaml:1:2", "\"ClusterPolicy\" in"),
        (cel_policy.replace("cel-policy", "safe-labels"), "b.yaml:6:11", "is not cel-policy"),
        ("replicas: 3".into(), "b.yaml:1:1", "neither an object"),
    ] {
        assert_errors([("a.yaml", policy.clone()), ("b.yaml", input)], &[(location, cause)]);
    }
}

#[test]
fn input_without_policy_is_rejected() {
    let repository = TestRepository::new([("tenant.yaml", build_tenant(1))]);
    repository.run_cli("import .").assert_error("the input has no ValidatingAdmissionPolicy");
    repository.run_cli("import -").assert_error("the input has no ValidatingAdmissionPolicy");
    repository.run_cli("import missing.yaml").assert_error("cannot read missing.yaml");
}

#[test]
fn templated_policy_in_directory_is_rejected() {
    let template = build_policy("{{- if .Values.strict }}\n  failurePolicy: Fail\n  {{- end }}");
    let repository = TestRepository::new([("a.yaml", build_policy(VALID_SPEC)), ("chart/templates/b.yaml", template)]);
    repository.run_cli("import .").assert_error("chart/templates/b.yaml:7");
    repository.write_file("chart/Chart.yaml", "{apiVersion: v2, name: chart, version: 1.0.0}");
    repository.run_cli("import .").assert_error("chart/templates belongs to a Helm chart");
}

#[test]
fn settings_over_size_limit_are_rejected() {
    let large_config_map = |index| {
        build_config_map(&format!("name: limits, namespace: team-{index}"), 1).replace("'1'", &"x".repeat(1 << 20))
    };
    let input = build_policy(PARAMS_SPEC) + &build_binding("paramRef: {name: limits}");
    assert_errors(
        [("a.yaml", input), ("b.yaml", [0, 1, 2].map(large_config_map).concat())],
        &[("a.yaml:2:1", "3 MiB")],
    );
}

#[test]
fn params_are_rejected_when_settings_exceed_nesting_limit() {
    let nested_list = "[".repeat(125) + &"]".repeat(125);
    let config_map = build_config_map("name: limits", 1).replace("'1'", &nested_list);
    assert_errors([("a.yaml", build_policy(PARAMS_SPEC) + &config_map)], &[("a.yaml:2:1", "cannot be parsed")]);
}

#[test]
fn policy_as_settings_is_rejected_with_import_hint() {
    let policy = build_policy(VALID_SPEC);
    let items = mcpg_yaml::parse_documents(&policy).expect("YAML");
    for settings in [
        build_config_map("name: limits", 1) + &policy,
        serde_json::json!({"apiVersion": "v1", "kind": "List", "items": items}).to_string(),
        build_binding(""),
        build_cel_policy("AdmissionPolicy", "settings: {}"),
        format!("failurePolicy: Fail\n{VALID_SPEC}"),
    ] {
        let repository = TestRepository::new([
            ("settings.yaml", settings),
            (
                "rules.test.yaml",
                "{settings: settings.yaml, cases: [{name: a, object: tenant.yaml, expect: {denied: []}}]}".into(),
            ),
            ("tenant.yaml", build_tenant(1)),
        ]);
        for arguments in ["check tenant.yaml --settings settings.yaml", "snapshot --settings settings.yaml", "test ."] {
            repository.run_cli(arguments).assert_error("Convert it with `mcpg-policy import");
        }
    }
}
