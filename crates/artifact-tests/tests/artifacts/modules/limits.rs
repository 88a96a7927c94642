//! A module responds to the largest inputs within the memory limit of 64 MiB.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};
use mcpg_fixtures::{AdmissionCase, RuleExample, invalid_example, rule_examples};
use mcpg_test_host::{WasmPolicy, to_canonical_json};
use serde_json::{Value, json};

use super::support::summarize_findings;

/// The maximum size of a request body that Kubewarden accepts, in bytes.
const BODY_LIMIT: usize = 2 * 1024 * 1024;

/// Evaluates `case` with `"FILL"` replaced by `build_item(0)`, `build_item(1)` and so on, up to [`BODY_LIMIT`].
fn run_at_size_limit(module: &str, case: &AdmissionCase, build_item: impl Fn(usize) -> String) -> Result<Vec<String>> {
    let payload =
        String::from_utf8(to_canonical_json(json!({"request": case.to_request(), "settings": case.settings})))?;
    let available_bytes = (BODY_LIMIT - payload.len()) / payload.matches(r#""FILL""#).count();
    let mut items = build_item(0);
    for next_item in (1..).map(&build_item) {
        if items.len() + next_item.len() >= available_bytes {
            break;
        }
        items.extend([",", &next_item]);
    }
    let response = WasmPolicy::load(module)?
        .validate_bytes(payload.replace(r#""FILL""#, &items).as_bytes(), &case.to_cluster())
        .with_context(|| format!("{module} failed on a {} filled with {}", case.object["kind"], build_item(0)))?;
    Ok(summarize_findings(&response))
}

/// Returns the invalid example of `rule`, with `value` at `pointer`.
fn example_with_field(rule: &str, pointer: &str, value: Value) -> AdmissionCase {
    let mut case = invalid_example(rule);
    *case.object.pointer_mut(pointer).expect("the example has the field") = value;
    case
}

#[test]
fn densest_json_fits_in_memory() -> Result<()> {
    let case = example_with_field("quota.replicas", "/spec/config", json!({"padding": ["FILL"]}));
    let (nested_arrays, nested_objects) =
        (format!("{}{}", "[".repeat(90), "]".repeat(90)), format!("{}0{}", r#"{"":"#.repeat(90), "}".repeat(90)));
    for item in ["0", "[0]", "[0,0]", r#"{"":0}"#, r#"{"":0,"":0}"#, r#""\n""#, &nested_arrays, &nested_objects] {
        assert_eq!(run_at_size_limit("quota-caps", &case, |_| item.into())?, ["deny quota.replicas"], "{item}");
    }
    Ok(())
}

#[test]
fn violation_in_every_item_fits_in_memory() -> Result<()> {
    for (module, rule, pointer, expected) in [
        ("revocation-format", "revocationList.sha256", "/spec/revocations", "deny revocationList.sha256"),
        ("tenant-allowlist", "pluginSet.allowlist", "/spec/entries", "deny pluginSet.allowlist"),
        ("tenant-allowlist", "gateway.plugins.allowlist", "/spec/config/plugins", "deny gateway.plugins.allowlist"),
        ("route-acceptance", "route.match.tools.id", "/spec/match/tools", "deny route.match.tools.id"),
    ] {
        let case = example_with_field(rule, pointer, json!(["FILL"]));
        assert_eq!(run_at_size_limit(module, &case, |_| "{}".into())?[0], expected);
        assert_eq!(run_at_size_limit(module, &case, |_| "0".into())?[0], "deny object.malformed");
        assert!(run_at_size_limit("mcpg-all", &case, |_| "{}".into())?[0].starts_with("deny"));
    }
    Ok(())
}

/// Returns the pointer of each non-empty array in `value`, with the shortest JSON of the type of its first item.
fn find_arrays(value: &Value, pointer: String) -> Vec<(String, &'static str)> {
    match value {
        Value::Object(fields) => {
            fields.iter().flat_map(|(key, field)| find_arrays(field, format!("{pointer}/{key}"))).collect()
        }
        Value::Array(items) if let Some(first) = items.first() => {
            let shortest_item = if first.is_object() { "{}" } else { r#""""# };
            [find_arrays(first, format!("{pointer}/0")), vec![(pointer, shortest_item)]].concat()
        }
        _ => Vec::new(),
    }
}

#[test]
fn every_example_array_is_evaluated_at_size_limit() -> Result<()> {
    let mut findings_by_array = BTreeMap::new();
    for RuleExample { module, invalid, valid, .. } in rule_examples() {
        for case in [invalid, valid] {
            let kind = case.object["kind"].as_str().context("the example has no kind")?;
            for (pointer, item) in find_arrays(&case.object["spec"], "/spec".into()) {
                if let Entry::Vacant(entry) = findings_by_array.entry(format!("{module} {kind} {pointer}")) {
                    let mut case = case.clone();
                    *case.object.pointer_mut(&pointer).expect("the pointer is from the object") = json!(["FILL"]);
                    let findings = run_at_size_limit(module, &case, |_| item.into()).context(pointer)?;
                    entry.insert(BTreeSet::from_iter(findings));
                }
            }
        }
    }
    assert!(findings_by_array.len() > 25, "only {} arrays were tested", findings_by_array.len());
    let snapshot: String =
        findings_by_array.iter().map(|(array, findings)| format!("{array}: {findings:?}\n")).collect();
    insta::with_settings!({prepend_module_to_snapshot => false, omit_expression => true}, {
        insta::assert_snapshot!("arrays-at-size-limit", snapshot);
    });
    Ok(())
}

#[test]
fn distinct_violations_fit_in_memory_and_are_inherited() -> Result<()> {
    let mut case = example_with_field("route.tools.served", "/spec/match/tools", json!(["FILL"]));
    let build_tool = |number| format!(r#"{{"id":"{number:x}"}}"#);
    assert_eq!(run_at_size_limit("route-acceptance", &case, build_tool)?, ["deny route.tools.served"]);
    case.old_object = Some(case.object.clone());
    case.object["spec"]["auditChain"] = json!([]);
    assert_eq!(run_at_size_limit("route-acceptance", &case, build_tool)?, ["warn route.tools.served"]);
    Ok(())
}

#[test]
fn mutation_of_every_hash_fits_in_memory() -> Result<()> {
    let case = example_with_field("revocationList.normalize", "/spec/revocations", json!(["FILL"]));
    let build_entry = |number| format!(r#"{{"artifactSha256":"A{number:063x}","reason":"x"}}"#);
    assert_eq!(
        run_at_size_limit("revocation-format", &case, build_entry)?,
        ["warn revocationList.size", "warn revocationList.normalize"]
    );
    let build_invalid_entry = |number| format!(r#"{{"artifactSha256":"A{number:x}"}}"#);
    assert_eq!(run_at_size_limit("revocation-format", &case, build_invalid_entry)?[0], "deny revocationList.sha256");
    Ok(())
}

#[test]
fn regex_of_any_size_is_evaluated() -> Result<()> {
    let pointer = "/spec/trust/cosignIdentity/certificateIdentityRegexp";
    let max_len = mcpg_policies::syntax::regex::MAX_REGEX_LEN - 8;
    for (pattern, expected) in [
        (format!("^(?i){}$", r"\p{Any}".repeat(max_len / 7)), vec![]),
        (format!("^[{}]$", "a".repeat(max_len)), vec![]),
        (format!("^({})$", "|".repeat(max_len)), vec![]),
        (format!("^{}a{}$", "(".repeat(240), ")".repeat(240)), vec![]),
        (format!("^{}$", "(".repeat(max_len)), vec!["deny plugin.cosign.anchoredRegexp"]),
        (format!("^{}$", "[".repeat(max_len)), vec!["deny plugin.cosign.anchoredRegexp"]),
        (format!("^a{}$", "*".repeat(max_len)), vec!["deny plugin.cosign.anchoredRegexp"]),
        (format!("^{}$", "a".repeat(2_000_000)), vec!["deny plugin.cosign.anchoredRegexp"]),
    ] {
        let case = example_with_field("plugin.cosign.anchoredRegexp", pointer, pattern.as_str().into());
        assert_eq!(summarize_findings(&case.evaluate("plugin-trust")?), expected, "{}", &pattern[..20]);
    }
    Ok(())
}

#[test]
fn ten_thousand_tenants_fit_in_memory() -> Result<()> {
    let tenants: Vec<_> = (0..10_000)
        .map(|number| {
            json!({
                "apiVersion": "mcpg.dev/v1alpha1", "kind": "MCPGTenant",
                "metadata": {"name": format!("team-{number}"), "annotations": {"note": "x".repeat(400)}},
                "spec": {
                    "namespaces": [format!("team-{number}"), format!("team-{number}-dev")],
                    "allowedPlugins": [{"registryPrefix": "registry.example.com/approved/"}],
                    "quotas": {"maxReplicasPerGateway": 3},
                    "identityAttribute": {"key": "tenant", "value": format!("team-{number}")},
                },
            })
        })
        .collect();
    let namespaces: Vec<_> = (0..200).map(|number| format!("new-{number}")).chain(["team-9999".into()]).collect();
    for (module, rule, mut case) in [
        ("quota-caps", "quota.replicas", invalid_example("quota.replicas")),
        ("tenant-allowlist", "pluginSet.allowlist", invalid_example("pluginSet.allowlist")),
        ("route-acceptance", "route.tools.claimed", invalid_example("route.tools.claimed")),
        (
            "mcpg-all",
            "tenant.namespaces.exclusive",
            example_with_field("tenant.namespaces.exclusive", "/spec/namespaces", namespaces.into()),
        ),
    ] {
        case.other_objects.extend(tenants.iter().cloned());
        assert_eq!(summarize_findings(&case.evaluate(module)?), [format!("deny {rule}")]);
    }
    Ok(())
}
