//! The exceptions that `waive` writes have the same effect in the CLI and in the built modules.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use mcpg_fixtures::{AdmissionCase, invalid_example, rule_examples};
use mcpg_policies::engine::builtin;
use mcpg_policies::{Level, registry};
use mcpg_test_host::parse_finding_lines;
use mcpg_testbed::{CommandOutput, run_command};
use proptest::prelude::*;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::arbitrary::{FieldTypes, arbitrary_case, seeded_config};
use crate::cli::{CLI_PATH, apply_crd_defaults};

/// The rules whose result for an object differs between a CREATE and an UPDATE.
const OPERATION_SPECIFIC_RULE_IDS: [&str; 6] = [
    "gateway.routes.conflict",
    "quota.gateways",
    "quota.pluginSets",
    "quota.routes",
    "revocationList.removed",
    "route.tools.exposed",
];

/// Writes the object of `case`, its context and its settings, and runs the CLI with `arguments` on them.
fn run_cli(case: &AdmissionCase, arguments: &str) -> (CommandOutput, TempDir) {
    let directory = tempfile::tempdir().unwrap();
    // A context file must have an object, and a namespaced object needs a tenant.
    let unrelated_tenant = json!({
        "apiVersion": "mcpg.dev/v1alpha1", "kind": "MCPGTenant", "metadata": {"name": "unrelated"},
        "spec": {"namespaces": ["unrelated"]},
    });
    let items = Vec::from_iter(case.other_objects.iter().chain([&unrelated_tenant]));
    let context = json!({"apiVersion": "v1", "kind": "List", "items": items});
    for (name, value) in [("object.yaml", &case.object), ("context.yaml", &context), ("settings.yaml", &case.settings)]
    {
        fs::write(directory.path().join(name), mcpg_yaml::to_string(value)).unwrap();
    }
    let mut cli = Command::new(&*CLI_PATH);
    cli.args(arguments.split(' ')).args(["object.yaml", "--context=context.yaml", "--settings=settings.yaml"]);
    (run_command(cli.current_dir(&directory), "").unwrap(), directory)
}

/// Returns `case` with the settings that `waive` writes for it.
fn waive_denials(case: &AdmissionCase) -> AdmissionCase {
    let (output, directory) = run_cli(case, "waive --reason=migration --until=2099-01-01");
    assert!(output.succeeded, "{output:?}\n{}", case.object);
    let text = fs::read_to_string(directory.path().join("settings.yaml")).unwrap();
    AdmissionCase { settings: json!(mcpg_yaml::parse_documents(&text).unwrap()[0]), ..case.clone() }
}

/// Returns the ids of the rules that deny the object of `case` in the CLI, and asserts that the modules agree.
#[track_caller]
fn list_denied_rules(case: &AdmissionCase) -> BTreeSet<String> {
    let report: Value = serde_json::from_str(&run_cli(case, "check --format=json").0.stdout).unwrap();
    assert_eq!(report["errors"], Value::Null);
    let cli_denials = report["findings"].as_array().unwrap().iter().filter(|finding| finding["level"] == "deny");
    let cli_rules: BTreeSet<String> = cli_denials.map(|finding| finding["rule"].as_str().unwrap().into()).collect();
    assert_eq!(cli_rules, list_module_denials(case), "{}\n{}", case.object, case.settings);
    cli_rules
}

/// Returns the ids of the rules that deny the object of `case` as the API server passes it to the modules.
fn list_module_denials(case: &AdmissionCase) -> BTreeSet<String> {
    let case = apply_crd_defaults(case).unwrap();
    let lines = registry::leaf_modules().flat_map(|module| parse_finding_lines(&case.evaluate(module.name).unwrap()));
    lines.filter(|line| line.level == Level::Deny).filter_map(|line| Some(line.rule_id()?.into())).collect()
}

/// Returns `case` as a CREATE, if that has denials and an exception can waive each of them.
fn to_waivable_case(case: AdmissionCase) -> Option<AdmissionCase> {
    let case = AdmissionCase { old_object: None, ..case };
    apply_crd_defaults(&case)?;
    let denied_rules = list_module_denials(&case);
    let is_waivable = !denied_rules.is_empty() && !denied_rules.iter().any(|id| builtin::is_unconfigurable(id));
    // The CLI evaluates only the kinds that a rule names, and `default-metadata` names none.
    (is_waivable && case.object["kind"] != "ConfigMap").then_some(case)
}

#[test]
fn waived_example_is_admitted_for_every_rule() {
    let cases: Vec<_> =
        rule_examples().iter().filter_map(|example| to_waivable_case(example.invalid.clone())).collect();
    assert!(cases.len() > rule_examples().len() / 2, "only {} examples are denied", cases.len());
    for case in cases {
        assert_eq!(list_denied_rules(&waive_denials(&case)), BTreeSet::new());
    }
}

#[test]
fn exception_of_custom_rule_is_bound_in_module() {
    let mut case = invalid_example("quota.replicas");
    case.settings = json!({
        "rules": {"quota.replicas": "ignore"},
        "validations": [{"id": "custom.small", "kinds": ["MCPGGateway"], "expression": "object.spec.replicas < 3"}],
    });
    let mut case = waive_denials(&case);
    case.object["spec"]["image"]["tag"] = "2.0.0".into();
    assert_eq!(list_denied_rules(&case), BTreeSet::new());
    case.object["spec"]["replicas"] = 600.into();
    assert_eq!(list_denied_rules(&case), BTreeSet::from(["custom.small".into()]));
}

proptest! {
    #![proptest_config(seeded_config(100))]

    /// Admission defines a worse value: it is one to which the waived object cannot be updated without an exception.
    #[test]
    fn exceptions_cover_exactly_what_update_inherits((_, case) in arbitrary_case(FieldTypes::Preserved)) {
        let old_object = case.old_object.clone().ok_or(TestCaseError::reject("there is only one object"))?;
        let waivable = to_waivable_case(AdmissionCase { object: old_object, ..case.clone() });
        let waived = waive_denials(&waivable.ok_or(TestCaseError::reject("the old object has no waivable denial"))?);
        prop_assert_eq!(list_denied_rules(&waived), BTreeSet::new());

        prop_assume!(apply_crd_defaults(&case).is_some());
        let mut update_denials = list_module_denials(&case);
        let mut creation_denials = list_denied_rules(&AdmissionCase { object: case.object, ..waived });
        for denials in [&mut update_denials, &mut creation_denials] {
            denials.retain(|id| !OPERATION_SPECIFIC_RULE_IDS.contains(&id.as_str()));
        }
        prop_assert_eq!(creation_denials, update_denials);
    }
}

proptest! {
    #![proptest_config(seeded_config(20))]

    #[test]
    fn replica_exception_covers_counts_up_to_waived_one(waived_count in 4..50_u32, count in 4..50_u32) {
        let mut case = invalid_example("quota.replicas");
        case.object["spec"]["replicas"] = waived_count.into();
        let mut case = waive_denials(&case);
        case.object["spec"]["replicas"] = count.into();
        prop_assert_eq!(list_denied_rules(&case).contains("quota.replicas"), count > waived_count);
    }
}
