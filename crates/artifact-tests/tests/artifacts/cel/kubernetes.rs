//! Evaluates tables of expressions in the module, and in ValidatingAdmissionPolicies on a real kube-apiserver.

use anyhow::Result;
use mcpg_testbed::{ApiServer, wait_until};
use serde_json::{Value, json};

use super::support::{
    ExpressionResult, FALSE_MESSAGE, build_namespace, build_settings, build_widget, evaluate_expression,
};

const TABLE: &str = include_str!("table.txt");
const CONDITIONS: &str = include_str!("conditions.txt");

/// Returns the expected result (`true`, `false` or `error`) and the expression of each row of `table`.
fn parse_rows(table: &str) -> impl Iterator<Item = (&str, &str)> {
    let rows = table.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    rows.map(|row| {
        row.split_once(' ').map(|(value, expression)| (value, expression.trim())).expect("each row has two columns")
    })
}

fn build_spec() -> Value {
    json!({
        "replicas": 3, "ratio": 0.5, "largest": i64::MAX, "enabled": true, "nothing": null,
        "image": "ghcr.io/acme/gateway:1.2.3", "greeting": "héllo wörld", "pattern": "^ghcr\\.io/", "broken": "(",
        "ports": [80, 443, 8080], "hosts": ["b.example", "a.example", "b.example"], "none": [], "empty": {},
        "mixed": [1, "two", 3.5, null], "grid": [[1, 2], [3]],
        "limits": {"cpu": "500m", "memory": "1536Mi"},
        "containers": [{"name": "app", "memory": "1Gi"}, {"name": "proxy"}],
        "lifetime": "2160h", "since": "2027-03-01T12:30:45.25+02:00", "sparse": {"a": 1, "b": null},
    })
}

fn build_variables() -> Value {
    json!([
        {"name": "spec", "expression": "object.spec"},
        {"name": "doubled", "expression": "variables.spec.replicas * 2"},
        {"name": "failing", "expression": "object.spec.missing"},
        {"name": "names", "expression": "object.spec.containers.map(c, c.name)"},
        {"name": "maybe", "expression": "object.spec.?limits"},
    ])
}

fn build_params() -> Value {
    let metadata = json!({"name": "table", "namespace": "default"});
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": {"limit": "3"}})
}

/// Returns the fields of a policy whose validation is false, for the widgets with `names`. `conditions` is a row of
/// [`CONDITIONS`].
fn build_conditional_spec(names: &[&str], conditions: &str) -> Value {
    let to_condition = |(index, expression)| json!({"name": format!("condition-{index}"), "expression": expression});
    json!({
        "matchConstraints": build_match_constraints(names),
        "matchConditions": Vec::from_iter(conditions.split("; ").enumerate().map(to_condition)),
        "validations": [{"expression": "false", "message": FALSE_MESSAGE}],
    })
}

/// Matches the creation of the widgets with `names`, or of all if that is empty.
fn build_match_constraints(names: &[&str]) -> Value {
    json!({"resourceRules": [{
        "apiGroups": ["example.com"], "apiVersions": ["v1"], "resources": ["widgets"], "operations": ["CREATE"],
        "resourceNames": names,
    }]})
}

fn assert_table_results(table: &str, results: Vec<ExpressionResult>) {
    assert!(!results.is_empty() && results.len() == parse_rows(table).count());
    let describe_mismatch = |((expected, expression), result): ((&str, &str), ExpressionResult)| {
        let value = result.as_ref().map_or("error".into(), bool::to_string);
        (value != expected).then(|| format!("{expression}\n    expected {expected}, got {result:?}\n"))
    };
    let mismatches: String = parse_rows(table).zip(results).filter_map(describe_mismatch).collect();
    assert!(mismatches.is_empty(), "\n{mismatches}");
}

#[test]
fn module_results_match_table() -> Result<()> {
    let object = build_widget("case", &build_spec());
    for table in [TABLE, include_str!("extensions.txt")] {
        let results = parse_rows(table).map(|(_, expression)| {
            let mut settings = build_settings(&build_variables(), expression);
            settings["params"] = build_params();
            evaluate_expression(&settings, &object)
        });
        assert_table_results(table, results.collect::<Result<Vec<_>>>()?);
    }

    let results = parse_rows(CONDITIONS).map(|(_, conditions)| {
        let mut policy = build_conditional_spec(&[], conditions);
        (policy["name"], policy["params"]) = ("conditional".into(), build_params());
        policy["validations"][0]["id"] = "custom.0".into();
        evaluate_expression(&json!({"policies": [policy]}), &object)
    });
    assert_table_results(CONDITIONS, results.collect::<Result<Vec<_>>>()?);
    Ok(())
}

#[test]
fn api_server_results_match_table() -> Result<()> {
    let server = ApiServer::start()?;
    server.apply(include_str!("widgets.yaml"))?;
    let mut objects = vec![build_namespace(), build_params()];
    for (row_index, (_, conditions)) in parse_rows(CONDITIONS).enumerate() {
        let name = format_case_name("conditions", row_index);
        objects.extend(build_bound_policy(&name, build_conditional_spec(&[&name], conditions)));
    }
    // The server loads policies in order, so the canary of this one shows that all are enforced.
    objects.extend(build_bound_policy("table", build_table_spec()));
    server.apply(&json!({"apiVersion": "v1", "kind": "List", "items": objects}).to_string())?;
    let dry_run_create = |objects: &str| {
        server.run_kubectl(&["create", "--dry-run=server", "--validate=false", "--filename=-"], objects)
    };
    wait_until("the policy is enforced", || {
        Ok(dry_run_create(&build_widget("canary", &build_spec()).to_string())?.stderr.contains(FALSE_MESSAGE))
    })?;

    for (prefix, table) in [("case", TABLE), ("conditions", CONDITIONS)] {
        let names = (0..parse_rows(table).count()).map(|row_index| format_case_name(prefix, row_index));
        let objects: String = names.clone().map(|name| build_widget(&name, &build_spec()).to_string() + "\n").collect();
        let output = dry_run_create(&objects)?;
        let results =
            names.map(|name| match output.stderr.lines().find(|line| line.contains(&format!("\"{name}\""))) {
                Some(line) if line.ends_with(FALSE_MESSAGE) => Ok(false),
                Some(line) if line.contains("resulted in error") => Err(line.into()),
                None if output.stdout.contains(&format!("/{name} created")) => Ok(true),
                other => panic!("{name} was not evaluated by the policy: {other:?}"),
            });
        assert_table_results(table, results.collect());
    }
    Ok(())
}

fn format_case_name(prefix: &str, row_index: usize) -> String {
    format!("{prefix}-{row_index}")
}

/// A denial reports only the first failed validation, so each row is a validation that applies to one object name.
fn build_table_spec() -> Value {
    let rows = parse_rows(TABLE).enumerate();
    let validations: Vec<_> = rows
        .map(|(row_index, (_, expression))| (format_case_name("case", row_index), expression))
        .chain([("canary".into(), "false")])
        .map(|(name, expression)| {
            json!({"expression": format!("object.metadata.name != '{name}' || ({expression})"), "message": FALSE_MESSAGE})
        })
        .collect();
    json!({"matchConstraints": build_match_constraints(&[]), "variables": build_variables(), "validations": validations})
}

/// Returns a ValidatingAdmissionPolicy with `spec`, and a binding that denies and passes [`build_params`] to it.
fn build_bound_policy(name: &str, mut spec: Value) -> [Value; 2] {
    spec["paramKind"] = json!({"apiVersion": "v1", "kind": "ConfigMap"});
    let param_ref = json!({"name": "table", "namespace": "default", "parameterNotFoundAction": "Deny"});
    let binding_spec = json!({"policyName": name, "paramRef": param_ref, "validationActions": ["Deny"]});
    [("ValidatingAdmissionPolicy", spec), ("ValidatingAdmissionPolicyBinding", binding_spec)].map(|(kind, spec)| {
        json!({"apiVersion": "admissionregistration.k8s.io/v1", "kind": kind, "metadata": {"name": name}, "spec": spec})
    })
}
