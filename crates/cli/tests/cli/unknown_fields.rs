//! The warning for a field that a custom rule reads, and that its kind does not have.

use serde_json::{Value, json};

use crate::support::{FORMATS, TestRepository, build_gateway, build_tenant};

/// The only unknown field is `replcas`, at line 7, column 24.
const SETTINGS: &str = "
validations:
  - id: custom.replicas
    kinds: [MCPGGateway]
    expression: >-
      object.spec.replicas > 0 &&
      !has(object.spec.replcas) || false
";

const WIDGET_CRD: &str = "
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  names: {kind: Widget}
  versions:
    - {name: v1, schema: {openAPIV3Schema: {properties: {spec: {type: object, properties: {size: {type: integer}}}}}}}
    - {name: v2, schema: {openAPIV3Schema: {properties: {spec: {type: object, properties: {width: {type: integer}}}}}}}
";

fn create_repository(settings: impl ToString) -> TestRepository {
    let gateways = [build_gateway(1), build_gateway(2).replace("checkout", "other")].join("---\n");
    TestRepository::new([
        ("settings.yaml", settings.to_string()),
        ("objects/tenant.yaml", build_tenant(3)),
        ("objects/namespace.yaml", "{apiVersion: v1, kind: Namespace, metadata: {name: payments}}".into()),
        ("objects/gateways.yaml", gateways),
    ])
}

/// Runs `check` with `arguments`, and formats each warning as `rule: message help`.
fn list_warnings(repository: &TestRepository, arguments: &str) -> Vec<String> {
    let output = repository.run_check(&format!("objects --settings settings.yaml {arguments}"));
    assert_ne!(output.exit_code, 2, "{output:#?}");
    let format_warning = |warning: &Value| {
        let [rule, message, help] =
            ["rule", "message", "help"].map(|key| warning[key].as_str().expect("it is a string"));
        format!("{rule}: {message} {help}").trim_end().into()
    };
    output.parse_json()["settingsWarnings"].as_array().into_iter().flatten().map(format_warning).collect()
}

/// Returns settings with a validation for each pair of comma-separated kinds and an expression.
fn build_settings<'a>(validations: impl IntoIterator<Item = (&'a str, &'a str)>) -> Value {
    let build_validation = |(kinds, expression): (&str, _)| json!({"kinds": kinds.split_terminator(',').collect::<Vec<_>>(), "expression": expression});
    json!({"validations": Value::from_iter(validations.into_iter().map(build_validation))})
}

#[test]
fn warning_has_the_position_and_the_path_of_each_kind_of_read() {
    let (gateway, plugin_set) = ("MCPGGateway", "MCPGPluginSet");
    let cases = [
        (gateway, "object.spec.nope > 1", "spec.nope"),
        (gateway, "oldObject.?spec.?nope.orValue(1) > 1", "spec.nope"),
        (gateway, "has(object.nope.deeper)", "nope"),
        (gateway, "'a' in ['nope'] && object['spec'][?'nope'].hasValue()", "spec.nope"),
        (gateway, "object.spec.config.nope == '.nope' || object.spec.image.nope", "spec.image.nope"),
        (gateway, "object.spec.replicas.nope", "spec.replicas.nope"),
        (gateway, "object.spec.?image.orValue({}).nope", "spec.image.nope"),
        (gateway, "object.spec.?image.optMap(image, image.nope).hasValue()", "spec.image.nope"),
        (gateway, "(oldObject == null ? object : oldObject).spec.nope", "spec.nope"),
        (gateway, "tenant.spec.quotas.nope", "spec.quotas.nope"),
        (gateway, "namespaceObject.nope", "nope"),
        ("MCPGRoute", "gateway.spec.pluginSetRef.nope", "spec.pluginSetRef.nope"),
        (plugin_set, "object.spec.entries.nope", "spec.entries.nope"),
        (plugin_set, "object.spec.entries[0].nope", "spec.entries[].nope"),
        (plugin_set, "object.spec.entries.all(entry, entry.pluginRef.nope)", "spec.entries[].pluginRef.nope"),
        (plugin_set, "object.spec.entries.exists(index, entry, entry.nope)", "spec.entries[].nope"),
        (plugin_set, "object.spec.?entries.orValue([]).filter(a, a.enabled).all(b, b.nope)", "spec.entries[].nope"),
        (plugin_set, "object.spec.entries.map(a, a.pluginRef).first().nope", "spec.entries[].pluginRef.nope"),
        ("MCPGGateway,MCPGRoute", "object.spec.nope", "spec.nope"),
        ("Certificate", "object.spec.issuerRef.nope", "spec.issuerRef.nope"),
        ("helm.toolkit.fluxcd.io/HelmRelease", "object.spec.chart.nope", "spec.chart.nope"),
        ("Deployment", "object.metadata.ownerReferences[0].nope", "metadata.ownerReferences[].nope"),
        ("", "object.metadata.nope", "metadata.nope"),
    ];
    let settings = build_settings(cases.map(|(kinds, expression, _)| (kinds, expression)));
    let warnings = list_warnings(&create_repository(settings), "");
    assert_eq!(warnings.len(), cases.len(), "{warnings:#?}");
    for (index, ((_, expression, path), warning)) in cases.iter().zip(&warnings).enumerate() {
        let column = expression.rfind("nope").unwrap() + 1;
        let expected = format!("custom.{index}: line 1, column {column}: there is no field \"{path}\" in ");
        assert!(warning.starts_with(&expected), "{expression}: {warning}");
    }
}

#[test]
fn field_that_can_exist_has_no_warning() {
    let (gateway, plugin_set) = ("MCPGGateway", "MCPGPluginSet");
    let settings = build_settings([
        (gateway, "object.spec.config.anything.deeper[0].id == object.status.anything"),
        (gateway, "object.metadata.labels.team == object.spec.resources.limits['example.com/gpu']"),
        (gateway, "object.kind == object.apiVersion && has(object.metadata.managedFields[0].manager)"),
        (gateway, "object.spec[object.metadata.name].anything && dyn(object.spec).anything"),
        (gateway, "object.spec.?image.orValue({'other': 1}).other == request.userInfo.anything"),
        (gateway, "[{'other': 1}].all(object, object.other) && [{'a': 1}].all(variables, variables.a)"),
        (gateway, "[object.spec.image, object.spec.service].all(part, has(part.tag) || has(part.port))"),
        (gateway, "object.spec.all(key, value, has(value.anything))"),
        (plugin_set, "object.spec.entries.all(entry, entry.config.anything)"),
        (plugin_set, "object.spec.entries.map(entry, {'key': entry.id}).all(entry, entry.key)"),
        (plugin_set, "object.spec.entries.transformMapEntry(i, entry, {entry.id: entry}).anything.id"),
        (plugin_set, "object.spec.entries.sortBy(entry, entry.id)[0].pluginRef.name"),
        ("MCPGGateway,MCPGRoute", "has(object.spec.replicas) || has(object.spec.gatewayRef.name)"),
        ("MCPGGateway,Deployment", "has(object.spec.template.spec)"),
        ("MCPGRoute", "namespaceObject.status.phase == params.anything && gateway.metadata.labels.anything"),
        ("HelmRelease", "object.spec.values.anything"),
        ("other.example.com/Certificate", "object.spec.anything"),
        ("kustodian.io/Cluster", "object.metadata.anything"),
        ("", "object.spec.anything || object.data.anything"),
    ]);
    assert_eq!(list_warnings(&create_repository(settings), ""), [""; 0]);
}

#[test]
fn variable_has_one_warning_unless_a_rule_that_reads_it_has_the_field() {
    let settings = "
variables:
  - {name: spec, expression: object.spec}
  - {name: misspelled, expression: variables.spec.replcas}
  - {name: shared, expression: variables.spec.?replicas}
  - {name: unused, expression: object.spec.nope}
validations:
  - {id: custom.a, kinds: [MCPGRoute], expression: variables.shared == 1}
  - {id: custom.b, kinds: [MCPGGateway], expression: variables.shared == variables.misspelled}
  - {id: custom.c, kinds: [MCPGServer], expression: variables.misspelled == 1, messageExpression: variables.spec.xyz}";
    assert_eq!(
        list_warnings(&create_repository(settings), ""),
        [
            r#"custom.b: line 1, column 16: there is no field "spec.replcas" in MCPGGateway Did you mean "replicas"?"#,
            r#"custom.c: line 1, column 16: there is no field "spec.xyz" in MCPGServer"#,
        ]
    );
}

#[test]
fn policy_has_the_kinds_of_its_resource_rules_in_each_expression() {
    let settings = "
validations: [{expression: 'true', matchConditions: [{expression: has(object.metadata.a)}]}]
policies:
  - name: known
    matchConstraints:
      resourceRules: [{apiGroups: [mcpg.dev], apiVersions: ['*'], operations: ['*'], resources: [mcpgroutes, mcpgservers]}]
    matchConditions: [{expression: has(object.spec.b)}]
    variables: [{name: spec, expression: object.spec}]
    validations: [{expression: has(variables.spec.match) || has(variables.spec.c)}]
    auditAnnotations: [{key: key, valueExpression: object.spec.d}]
  - name: wildcard
    matchConstraints:
      resourceRules: [{apiGroups: [mcpg.dev], apiVersions: ['*'], operations: ['*'], resources: [mcpgroutes, '*/scale']}]
    validations: [{expression: object.spec.replicas > 1}]";
    assert_eq!(
        list_warnings(&create_repository(settings), ""),
        [
            r#"custom.0: line 1, column 21: there is no field "metadata.a" in a Kubernetes object"#,
            r#"custom.known: line 1, column 17: there is no field "spec.b" in MCPGRoute or MCPGServer"#,
            r#"custom.known.0: line 1, column 49: there is no field "spec.c" in MCPGRoute or MCPGServer"#,
            r#"custom.known: line 1, column 13: there is no field "spec.d" in MCPGRoute or MCPGServer"#,
        ]
    );
}

#[test]
fn crd_of_the_flag_or_of_the_manifests_supplies_the_fields_of_all_its_versions() {
    let repository = create_repository(build_settings([
        ("Widget", "has(object.spec.size) || has(object.spec.width) || has(object.spec.widths)"),
        ("Service", "object.spec.type == 'ClusterIP'"),
    ]));
    let expected = [r#"custom.0: line 1, column 68: there is no field "spec.widths" in Widget Did you mean "width"?"#];
    assert_eq!(list_warnings(&repository, ""), [""; 0]);
    repository.write_file("crds.yaml", [WIDGET_CRD, &WIDGET_CRD.replace("Widget", "Service")].join("---"));
    assert_eq!(list_warnings(&repository, "--crds crds.yaml"), expected);

    let widget = "\n{apiVersion: example.com/v1, kind: Widget, metadata: {name: a}}";
    repository.write_file("objects/widget.yaml", [WIDGET_CRD, widget].join("---"));
    assert_eq!(list_warnings(&repository, ""), expected);
}

#[test]
fn text_report_shows_the_line_of_the_expression() {
    insta::assert_snapshot!(create_repository(SETTINGS).run_cli("check --settings settings.yaml").expect_success());
}

#[test]
fn each_format_has_the_warning_once() {
    let repository = create_repository(SETTINGS);
    for name in ["a.test.yaml", "b.test.yaml"] {
        let case = "{name: a, object: objects/tenant.yaml, expect: {denied: []}}";
        repository.write_file(name, format!("settings: settings.yaml\ncases: [{case}]"));
    }
    let checks = FORMATS.map(|format| format!("check --strict --settings settings.yaml --format {format}"));
    for arguments in checks.iter().map(String::as_str).chain(["test", "test --format junit"]) {
        let output = repository.run_cli(arguments);
        let report = output.expect_success();
        assert_eq!(report.matches("there is no field").count(), 1, "{arguments}: {report}");
        assert!(report.contains("custom.replicas") && report.contains("settings.yaml"), "{arguments}: {report}");
    }
    let warning = &repository.run_check("--settings settings.yaml").parse_json()["settingsWarnings"][0];
    assert_eq!(
        json!([warning["path"], warning["line"], warning["column"]]),
        json!(["validations[0].expression", 7, 24])
    );
}
