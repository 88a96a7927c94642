//! Snapshots of the responses of each module. `INSTA_UPDATE=always` rewrites them.

use std::fmt::Write;

use anyhow::{Context, Result};
use mcpg_fixtures::{AdmissionCase, load_scenarios, rule_examples};
use mcpg_policies::Level;
use mcpg_test_host::{MockCluster, WasmPolicy, parse_finding_lines, to_canonical_json};
use serde_json::{Map, Value, json};

use super::support::module_names;

#[test]
fn module_responses_match_snapshots() -> Result<()> {
    for module in module_names() {
        let policy = WasmPolicy::load(module)?;
        let mut snapshot = String::new();
        for (title, case) in collect_cases(module)? {
            let payload = to_canonical_json(json!({"request": case.to_request(), "settings": case.settings}));
            write_response(&mut snapshot, &title, &policy.call("validate", &payload, &case.to_cluster())?)?;
        }
        for (title, settings) in [
            ("valid settings", json!({})),
            ("invalid settings", json!({"rule": {}, "rules": {"object.malformd": "warn"}, "exceptions": [{}]})),
        ] {
            let response = policy.call("validate_settings", &to_canonical_json(settings), &MockCluster::default())?;
            write_response(&mut snapshot, title, &response)?;
        }
        insta::with_settings!({prepend_module_to_snapshot => false, omit_expression => true}, {
            insta::assert_snapshot!(module, snapshot);
        });
    }
    Ok(())
}

/// Returns titled cases for `module`: its invalid examples, one waived denial and one inherited denial.
fn collect_cases(module: &str) -> Result<Vec<(String, AdmissionCase)>> {
    let examples = rule_examples().iter().filter(|example| example.module == module);
    let mut cases: Vec<_> =
        examples.map(|example| (example.metadata.rule.id.to_owned(), example.invalid.clone())).collect();
    // `mcpg-all` and `custom-rules` declare no rules of their own.
    if cases.is_empty() {
        cases = collect_scenarios_with_findings(module)?;
    }

    let (mut waived, mut inherited) = (None, None);
    for (title, case) in &cases {
        let lines = parse_finding_lines(&case.evaluate(module)?);
        let Some(denial) = lines.iter().find(|line| line.level == Level::Deny) else { continue };
        let rule_id = denial.rule_id().context("the first denial has no rule id")?;
        waived.get_or_insert_with(|| (format!("{title}, with an exception"), add_exception(case.clone(), rule_id)));
        let update = convert_to_update(case.clone());
        if inherited.is_none() && update.evaluate(module)?.audit_annotations.is_some() {
            inherited = Some((format!("{title}, already in the old object"), update));
        }
    }
    Ok(cases.into_iter().chain(waived).chain(inherited).collect())
}

fn collect_scenarios_with_findings(module: &str) -> Result<Vec<(String, AdmissionCase)>> {
    let mut cases = Vec::new();
    for scenario in load_scenarios()? {
        for case in scenario.cases {
            if !parse_finding_lines(&case.evaluate(module)?).is_empty() {
                cases.push((scenario.name.clone(), case));
            }
        }
    }
    Ok(cases)
}

fn add_exception(mut case: AdmissionCase, rule_id: &str) -> AdmissionCase {
    let mut exception = json!({"rule": rule_id, "reason": "migration"});
    if let Some(namespace) = case.object["metadata"].get("namespace") {
        exception["namespace"] = namespace.clone();
    }
    case.settings["exceptions"] = json!([exception]);
    case
}

/// Returns an UPDATE that keeps every violation of `case`.
fn convert_to_update(mut case: AdmissionCase) -> AdmissionCase {
    let mut old_object = case.object.clone();
    // An UPDATE that changes nothing is admitted without evaluation.
    old_object["spec"]["removedField"] = true.into();
    case.old_object = Some(old_object);
    case
}

/// Appends the non-null fields of the JSON `response`, with one line for each denial and each warning.
fn write_response(snapshot: &mut String, title: &str, response: &[u8]) -> Result<()> {
    writeln!(snapshot, "# {title}")?;
    for (key, value) in serde_json::from_slice::<Map<String, Value>>(response)? {
        let lines: Vec<String> = match value {
            Value::Null => continue,
            Value::String(text) => text.lines().map(String::from).collect(),
            Value::Array(items) => serde_json::from_value(items.into())?,
            other => vec![other.to_string()],
        };
        lines.iter().try_for_each(|line| writeln!(snapshot, "{key}: {line}"))?;
    }
    Ok(writeln!(snapshot)?)
}
