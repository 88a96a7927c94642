//! The CLI and the built modules report the same findings.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use mcpg_fixtures::{AdmissionCase, load_scenarios, rule_examples};
use mcpg_policies::engine::builtin;
use mcpg_policies::registry;
use mcpg_test_host::parse_finding_lines;
use mcpg_testbed::run_command;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::arbitrary::{FieldTypes, arbitrary_case, seeded_config};
use crate::cli::{CLI_PATH, apply_crd_defaults};

/// The level of each finding, and its line in an admission response.
type Findings = BTreeSet<(String, String)>;

/// The rules that only the CLI evaluates.
const OFFLINE_RULE_IDS: [&str; 2] = [builtin::APPLY_ORDER.id, builtin::CHANGE_BREAKS.id];

/// How the CLI gets the objects that the cluster stores.
#[derive(Clone, Copy)]
enum StoredState {
    Context,
    Base,
}

fn run_cli(case: &AdmissionCase, stored_state: StoredState) -> Result<Findings> {
    let directory = tempfile::tempdir()?;
    let mut settings = case.settings.clone();
    OFFLINE_RULE_IDS.iter().for_each(|id| settings["rules"][id] = "ignore".into());
    // The CLI evaluates only the kinds that a rule names, and `default-metadata` names none.
    if case.object["kind"] == "ConfigMap" {
        settings["validations"] = json!([{"kinds": ["ConfigMap"], "expression": "true"}]);
    }
    let (other_objects, flag) = match stored_state {
        StoredState::Context => (&[][..], "--context"),
        StoredState::Base => (&case.other_objects[..], "--base"),
    };
    let build_list = |items: Vec<&Value>| json!({"apiVersion": "v1", "kind": "List", "items": items});
    fs::create_dir(directory.path().join("stored"))?;
    for (name, value) in [
        ("objects.yaml", build_list(other_objects.iter().chain([&case.object]).collect())),
        ("stored/objects.yaml", build_list(case.stored_objects().collect())),
        ("settings.yaml", settings),
    ] {
        fs::write(directory.path().join(name), mcpg_yaml::to_string(&value))?;
    }
    let mut cli = Command::new(&*CLI_PATH);
    cli.args([
        "check",
        "objects.yaml",
        flag,
        "./stored",
        "--settings=settings.yaml",
        "--format=json",
        "--allow-no-tenants",
    ]);
    let output = run_command(cli.current_dir(&directory), "")?;
    let report: Value = serde_json::from_str(&output.stdout).with_context(|| format!("no JSON report: {output:?}"))?;
    ensure!(report.get("errors").is_none(), "the report has errors: {report}");

    let format_finding = |finding: &Value| {
        let [level, rule, path, message, help] =
            ["level", "rule", "path", "message", "help"].map(|key| finding[key].as_str().unwrap_or_default());
        let period = if message.ends_with(['.', '!', '?']) { "" } else { "." };
        (level.into(), format!("[{rule}] {path}: {message}{period} {help}").trim_end().into())
    };
    Ok(report["findings"].as_array().context("the report has no `findings`")?.iter().map(format_finding).collect())
}

fn run_modules(case: &AdmissionCase) -> Result<Findings> {
    let mut findings = Findings::new();
    for module in registry::leaf_modules() {
        let lines = parse_finding_lines(&case.evaluate(module.name)?);
        findings.extend(lines.into_iter().map(|line| (line.level.as_str().into(), line.text)));
    }
    Ok(findings)
}

#[test]
fn cli_findings_equal_module_findings_for_every_example() -> Result<()> {
    let rule_cases = rule_examples().iter().flat_map(|example| [example.invalid.clone(), example.valid.clone()]);
    for case in rule_cases.chain(load_scenarios()?.into_iter().flat_map(|scenario| scenario.cases)) {
        let cli_findings = run_cli(&case, StoredState::Context)?;
        if let Some(defaulted_case) = apply_crd_defaults(&case) {
            assert_eq!(cli_findings, run_modules(&defaulted_case)?);
        } else {
            // The CLI also reports the schema errors.
            let module_findings = run_modules(&case)?;
            assert!(
                cli_findings.is_superset(&module_findings),
                "CLI: {cli_findings:#?}\nmodules: {module_findings:#?}"
            );
        }
    }
    Ok(())
}

/// Returns the `[rule] path` of each denial of the modules that `check --base` lacks.
fn find_missing_base_denials(case: &AdmissionCase) -> Result<Vec<String>> {
    let list_denials = |findings: Findings| -> BTreeSet<String> {
        let denials = findings.into_iter().filter(|(level, _)| level == "deny");
        denials.filter_map(|(_, line)| Some(line.split_once(": ")?.0.into())).collect()
    };
    Ok(Vec::from_iter(&list_denials(run_modules(case)?) - &list_denials(run_cli(case, StoredState::Base)?)))
}

#[test]
fn base_check_has_module_denials_for_every_example() -> Result<()> {
    for case in rule_examples().iter().filter_map(|example| apply_crd_defaults(&example.invalid)) {
        assert_eq!(find_missing_base_denials(&case)?, [""; 0], "{}", case.object);
    }
    Ok(())
}

proptest! {
    #![proptest_config(seeded_config(200))]

    #[test]
    fn cli_findings_equal_module_findings_for_random_changes((_, case) in arbitrary_case(FieldTypes::Preserved)) {
        let case = apply_crd_defaults(&case).ok_or(TestCaseError::reject("an object violates its schema"))?;
        // A module admits an unchanged object without evaluating it, but the CLI warns of its inherited violations.
        prop_assume!(case.old_object.as_ref().is_none_or(|old_object| old_object["spec"] != case.object["spec"]));
        prop_assert_eq!(run_cli(&case, StoredState::Context).unwrap(), run_modules(&case).unwrap());
        prop_assert_eq!(find_missing_base_denials(&case).unwrap(), [""; 0]);
    }
}
