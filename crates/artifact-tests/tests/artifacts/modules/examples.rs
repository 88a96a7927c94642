//! The rule examples and the scenarios have the documented results.

use anyhow::Result;
use mcpg_fixtures::{load_example_platform, load_scenarios, rule_examples};
use mcpg_policies::engine::RuleAction;
use mcpg_test_host::{MockCluster, Runtime, WasmPolicy, parse_finding_lines, request};
use serde_json::json;

use super::support::{module_names, summarize_findings};

#[test]
fn each_rule_reports_only_its_invalid_example() -> Result<()> {
    for example in rule_examples() {
        let rule = example.metadata.rule;
        let response = example.invalid.evaluate(example.module)?;
        let is_reported = match rule.action {
            RuleAction::Report => parse_finding_lines(&response)
                .iter()
                .any(|line| line.rule_id() == Some(rule.id) && line.level == rule.level),
            _ => response.mutated_object.is_some(),
        };
        assert!(is_reported, "{}: {response:?}", rule.id);

        let response = example.valid.evaluate(example.module)?;
        assert!(rule.action == RuleAction::Report || response.mutated_object.is_none(), "{}: {response:?}", rule.id);
        assert!(
            response.accepted && parse_finding_lines(&response).iter().all(|line| line.rule_id() != Some(rule.id)),
            "{}: {response:?}",
            rule.id
        );
    }
    Ok(())
}

#[test]
fn field_masks_preserve_findings_of_every_example() -> Result<()> {
    for example in rule_examples() {
        for case in [&example.invalid, &example.valid] {
            let unmasked = case.evaluate_in(example.module, &case.to_cluster().without_field_masks())?;
            assert_eq!(
                parse_finding_lines(&case.evaluate(example.module)?),
                parse_finding_lines(&unmasked),
                "{}",
                example.metadata.rule.id
            );
        }
    }
    Ok(())
}

#[test]
fn audit_of_example_platform_has_no_findings() -> Result<()> {
    let platform = load_example_platform()?;
    assert!(!platform.is_empty());
    let cluster = MockCluster::new(platform.clone());
    for name in module_names() {
        for object in &platform {
            let response = WasmPolicy::load(name)?.validate(&request::audit(object), &json!({}), &cluster)?;
            assert!(response.accepted && response.mutated_object.is_none(), "{name}: {response:?}");
            assert_eq!(parse_finding_lines(&response), [], "{name}");
        }
    }
    Ok(())
}

#[test]
fn core_scenarios_report_expected_findings() -> Result<()> {
    let scenarios = load_scenarios()?;
    for (name, module, expected) in [
        ("01-too-many-replicas", "quota-caps", "deny quota.replicas"),
        ("02-plugin-not-allowed", "tenant-allowlist", "deny pluginSet.allowlist"),
        ("03-route-not-accepted", "route-acceptance", "deny route.gateway.accepts"),
        ("04-tool-already-claimed", "route-acceptance", "deny route.tools.claimed"),
        ("05-malformed-revocation", "revocation-format", "deny revocationList.sha256"),
        ("06-hash-is-patched", "revocation-format", "warn revocationList.normalize"),
        ("07-route-without-gateway", "route-acceptance", "warn route.gateway.exists"),
        ("08-waived-quota", "quota-caps", "warn quota.replicas"),
    ] {
        let case = &scenarios.iter().find(|scenario| scenario.name == name).expect(name).cases[0];
        assert_eq!(summarize_findings(&case.evaluate(module)?), [expected], "{name}");
        assert_eq!(summarize_findings(&case.evaluate("mcpg-all")?), [expected], "{name}");
    }
    Ok(())
}

/// The demo runs the modules on wasmi.
#[test]
fn scenario_responses_are_identical_on_wasmi_and_wasmtime() -> Result<()> {
    let cases: Vec<_> = load_scenarios()?.into_iter().flat_map(|scenario| scenario.cases).collect();
    for name in module_names() {
        let interpreted = WasmPolicy::load_on(Runtime::Wasmi, name)?;
        for case in &cases {
            let response = interpreted.validate(&case.to_request(), &case.settings, &case.to_cluster())?;
            assert_eq!(response, case.evaluate(name)?, "{name}");
        }
    }
    Ok(())
}
