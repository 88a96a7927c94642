//! The component returns the same findings and patches as the modules.

use std::sync::LazyLock;

use anyhow::{Context, Result, anyhow};
use mcpg_fixtures::{AdmissionCase, invalid_example, load_scenarios, rule_examples};
use mcpg_policies::registry;
use mcpg_test_host::{TIMEOUT_EPOCHS, engine, parse_finding_lines, request};
use mcpg_testbed::repository_path;
use proptest::prelude::*;
use serde_json::{Value, json};
use wasmtime::Store;
use wasmtime::component::{Component, Linker};

use self::exports::mcpg::policies::admission::{Error, Excuse, Guest, Level, Verdict};
use crate::arbitrary::{FieldTypes, arbitrary_case, seeded_config};

wasmtime::component::bindgen!({ path: "../../wit" });

/// Calls `function` on a new instance. The linker is empty, because the component has no imports.
fn call_component<T>(function: impl FnOnce(&Guest, &mut Store<()>) -> wasmtime::Result<T>) -> Result<T> {
    static COMPONENT: LazyLock<Component> = LazyLock::new(|| {
        Component::from_file(engine(), repository_path("dist/component/mcpg-policies.wasm"))
            .expect("`make component` has built the component")
    });
    let mut store = Store::new(engine(), ());
    store.set_epoch_deadline(TIMEOUT_EPOCHS);
    Policies::instantiate(&mut store, &COMPONENT, &Linker::new(engine()))
        .and_then(|policies| function(policies.mcpg_policies_admission(), &mut store))
        .map_err(|trap| anyhow!("{trap:?}"))
}

fn to_strings(values: &[&str]) -> Vec<String> {
    values.iter().map(|&value| value.into()).collect()
}

fn evaluate_at(now: i64, modules: &[&str], case: &AdmissionCase) -> Result<Verdict> {
    let objects: Vec<_> = case.stored_objects().map(Value::to_string).collect();
    let (request, settings) = (case.to_request().to_string(), case.settings.to_string());
    Ok(call_component(|guest, store| {
        guest.call_evaluate(store, &to_strings(modules), &request, &settings, &objects, now)
    })??)
}

/// Evaluates `case` at the current time, which is what a module reads from its host.
fn evaluate(modules: &[&str], case: &AdmissionCase) -> Result<Verdict> {
    evaluate_at(std::time::UNIX_EPOCH.elapsed()?.as_secs().try_into()?, modules, case)
}

fn assert_matches_module(module: &str, case: &AdmissionCase) -> Result<()> {
    let (result, response) = (evaluate(&[module], case)?, case.evaluate(module)?);
    assert_eq!(result.admitted, response.accepted, "{module}: {case:?}");

    // A response lists only the first 20 denials.
    let with_level = |level| result.findings.iter().filter(move |finding| finding.level == level);
    let findings: Vec<_> = with_level(Level::Deny).take(20).chain(with_level(Level::Warn)).collect();
    let lines: Vec<_> = parse_finding_lines(&response).into_iter().filter(|line| line.rule_id().is_some()).collect();
    assert_eq!(findings.len(), lines.len(), "{module}: the component has {findings:?}, the module has {lines:?}");
    for (finding, line) in findings.into_iter().zip(lines) {
        assert_eq!(finding.line, line.text);
        assert_eq!(finding.level == Level::Deny, line.level == mcpg_policies::Level::Deny);
        let prefix = format!("[{}] {}: {}", finding.rule, finding.path, finding.message);
        assert!(line.text.strip_prefix(&prefix).is_some_and(|rest| rest.contains(&finding.help)), "{finding:?}");
    }

    let patched_object = result.patch.map(|patch| apply_patch(&case.object, &patch)).transpose()?;
    assert_eq!(patched_object, response.mutated_object, "{module}");
    Ok(())
}

/// Applies `patch`, a JSON Patch with only `add` and `replace` operations, to `object`.
fn apply_patch(object: &Value, patch: &str) -> Result<Value> {
    let mut object = object.clone();
    for operation in serde_json::from_str::<Vec<Value>>(patch)? {
        let path = operation["path"].as_str().context("the operation has no `path`")?;
        if operation["op"] == "add" {
            let (parent, key) = path.rsplit_once('/').context("`path` has no slash")?;
            let parent = object
                .pointer_mut(parent)
                .and_then(Value::as_object_mut)
                .context("the parent of `path` is not an object")?;
            parent.insert(key.replace("~1", "/").replace("~0", "~"), Value::Null);
        }
        *object.pointer_mut(path).context("`path` does not exist")? = operation["value"].clone();
    }
    Ok(object)
}

#[test]
fn component_matches_modules_for_every_rule_example() -> Result<()> {
    for example in rule_examples() {
        assert_matches_module(example.module, &example.invalid)?;
        assert_matches_module(example.module, &example.valid)?;
    }
    Ok(())
}

#[test]
fn component_matches_every_module_for_every_scenario() -> Result<()> {
    for case in load_scenarios()?.iter().flat_map(|scenario| &scenario.cases) {
        registry::MODULES.iter().try_for_each(|metadata| assert_matches_module(metadata.module.name, case))?;
    }
    Ok(())
}

proptest! {
    #![proptest_config(seeded_config(300))]

    #[test]
    fn component_matches_modules_for_random_cases((module, case) in arbitrary_case(FieldTypes::Arbitrary)) {
        assert_matches_module(module, &case).unwrap();
        assert_matches_module("mcpg-all", &case).unwrap();
    }
}

#[test]
fn rule_is_evaluated_once_when_modules_overlap() -> Result<()> {
    let case = invalid_example("quota.replicas");
    let collect_lines = |modules| {
        anyhow::Ok(Vec::from_iter(evaluate(modules, &case)?.findings.into_iter().map(|finding| finding.line)))
    };
    let expected = collect_lines(&["mcpg-all"])?;
    assert_eq!(collect_lines(&["quota-caps", "mcpg-all", "mcpg-all"])?, expected);
    assert_eq!(collect_lines(&["mcpg-all", "revocation-format"])?, expected);
    Ok(())
}

#[test]
fn patch_is_returned_only_for_mutating_module() -> Result<()> {
    let scenario = load_scenarios()?.into_iter().find(|scenario| scenario.name.ends_with("hash-is-patched"));
    let case = &scenario.context("the scenario hash-is-patched is missing")?.cases[0];
    assert_eq!(evaluate(&["mcpg-all"], case)?.patch, None);
    let patch = evaluate(&["revocation-format"], case)?.patch;
    assert!(patch.as_ref().is_some_and(|patch| patch.contains("/artifactSha256")), "{patch:?}");
    assert_eq!(evaluate(&["mcpg-all", "revocation-format"], case)?.patch, patch);
    Ok(())
}

#[test]
fn exception_expires_by_caller_clock() -> Result<()> {
    let exception =
        json!({"rule": "quota.replicas", "namespace": "payments", "reason": "launch", "until": "1970-01-01T00:01:00Z"});
    let case = AdmissionCase { settings: json!({"exceptions": [exception]}), ..invalid_example("quota.replicas") };
    let before = evaluate_at(59, &["quota-caps"], &case)?;
    assert!(
        before.admitted && matches!(&before.findings[0].excuse, Some(Excuse::Waived(reason)) if reason == "launch")
    );
    assert!(!evaluate_at(60, &["quota-caps"], &case)?.admitted);
    Ok(())
}

#[test]
fn module_list_includes_lookup_kinds() -> Result<()> {
    let modules = call_component(|guest, store| guest.call_modules(store))?;
    assert!(
        modules.iter().map(|module| &module.name).eq(registry::MODULES.iter().map(|metadata| metadata.module.name))
    );
    let quota_caps = modules.iter().find(|module| module.name == "quota-caps").context("quota-caps is not listed")?;
    assert!(quota_caps.looks_up.iter().any(|kind| kind.group == "mcpg.dev" && kind.name == "MCPGTenant"));
    let custom_rules =
        modules.iter().find(|module| module.name == "custom-rules").context("custom-rules is not listed")?;
    assert!(custom_rules.looks_up.iter().map(|kind| &kind.name).eq(["MCPGGateway", "MCPGTenant", "Namespace"]));
    Ok(())
}

#[test]
fn component_matches_module_for_custom_policy_with_namespace() -> Result<()> {
    let rule = json!({"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["pods"]});
    let validation = json!({"expression": "namespaceObject.metadata.labels.tier == params"});
    let policy = json!({"name": "tier", "matchConstraints": {"resourceRules": [rule]}, "params": "gold", "validations": [validation]});
    for (namespace, tier, is_admitted) in [("shop", "gold", true), ("shop", "free", false), ("other", "gold", false)] {
        let metadata = json!({"name": namespace, "labels": {"tier": tier}});
        let case = AdmissionCase {
            object: json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web", "namespace": "shop"}}),
            old_object: None,
            other_objects: vec![json!({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata})],
            settings: json!({"policies": [policy]}),
        };
        assert_eq!(evaluate(&["custom-rules"], &case)?.admitted, is_admitted, "{namespace} {tier}");
        assert_matches_module("custom-rules", &case)?;
    }
    Ok(())
}

fn validate_settings(modules: &[&str], settings: &str) -> Result<Result<(), Error>> {
    call_component(|guest, store| guest.call_validate_settings(store, &to_strings(modules), &settings.into()))
}

#[test]
fn invalid_module_list_returns_error() -> Result<()> {
    for (modules, expected) in [(&[][..], "no module is named"), (&["quota-cap"], "\"quota-caps\"?")] {
        let result = validate_settings(modules, "{}")?;
        assert!(matches!(&result, Err(Error::InvalidModules(message)) if message.contains(expected)), "{result:?}");
    }
    Ok(())
}

#[test]
fn invalid_settings_return_error() -> Result<()> {
    assert!(validate_settings(&["mcpg-all"], "{}")?.is_ok());

    let get_first_error = |module, settings| match validate_settings(&[module], settings)? {
        Err(Error::InvalidSettings(mut errors)) => Ok(errors.remove(0)),
        other => Err(anyhow!("expected invalid-settings, got {other:?}")),
    };
    let error = get_first_error("mcpg-all", "{")?;
    assert!(error.message.contains("not JSON"), "{error:?}");
    let error = get_first_error("custom-rules", r#"{"validations": [{"expression": "1 +"}]}"#)?;
    assert_eq!(error.path, "validations[0].expression");
    Ok(())
}

/// Evaluates the unparsed `request` with `mcpg-all` and the default settings.
fn evaluate_raw(request: &str, objects: &[&str]) -> Result<Result<Verdict, Error>> {
    let (modules, objects) = (to_strings(&["mcpg-all"]), to_strings(objects));
    call_component(|guest, store| guest.call_evaluate(store, &modules, &request.into(), &"{}".into(), &objects, 0))
}

#[test]
fn list_as_stored_object_returns_error() -> Result<()> {
    let result = evaluate_raw("{}", &[r#"{"apiVersion": "v1", "kind": "List", "items": []}"#])?;
    assert!(matches!(&result, Err(Error::InvalidObject(error)) if error.path == "objects[0]"), "{result:?}");
    Ok(())
}

#[test]
fn malformed_request_is_denied() -> Result<()> {
    for request in ["", "{}", &"[".repeat(100_000)] {
        let result = evaluate_raw(request, &[])??;
        assert!(!result.admitted && result.findings[0].rule == "object.malformed", "{result:?}");
    }
    Ok(())
}

#[test]
fn delete_is_admitted() -> Result<()> {
    let request = request::delete(&invalid_example("quota.replicas").object);
    assert!(evaluate_raw(&request.to_string(), &[])??.admitted);
    Ok(())
}
