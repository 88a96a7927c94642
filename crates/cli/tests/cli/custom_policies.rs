//! An item of `policies` has the result of the same ValidatingAdmissionPolicy on a real kube-apiserver.

use std::collections::BTreeSet;

use anyhow::Result;
use mcpg_testbed::{ApiServer, wait_until};
use serde_json::{Value, json};

use crate::support::{TestRepository, read_fixture};

const API_VERSION: &str = "admissionregistration.k8s.io/v1";

fn read_documents(file_name: &str) -> Vec<Value> {
    let text = read_fixture(&format!("custom-policies/{file_name}"));
    mcpg_yaml::parse_documents(&text).expect("the fixture is valid").iter().map(|document| json!(document)).collect()
}

fn set_default(object: &mut Value, key: &str, default: Value) {
    if object.get(key).is_none() {
        object[key] = default;
    }
}

/// Returns the item of `policies` with `name` and `fields`, and with the defaults that the fixture states.
fn build_policy(name: &str, fields: &Value) -> Value {
    let mut policy = fields.clone();
    policy["name"] = name.into();
    policy["validationActions"] = json!(["Warn"]);
    set_default(&mut policy, "validations", json!([{"expression": "false"}]));
    set_default(&mut policy["matchConstraints"], "resourceRules", json!([{"operations": ["CREATE"]}]));
    for parent in ["matchConstraints", "matchResources"] {
        for list in ["resourceRules", "excludeResourceRules"] {
            for rule in
                policy.pointer_mut(&format!("/{parent}/{list}")).and_then(Value::as_array_mut).into_iter().flatten()
            {
                for key in ["apiGroups", "apiVersions", "operations", "resources"] {
                    set_default(rule, key, json!(["*"]));
                }
            }
        }
    }
    policy
}

/// Returns the ValidatingAdmissionPolicy and the binding that `policy` stands for.
fn build_api_objects(policy: &Value) -> [Value; 2] {
    let mut spec = policy.clone();
    let [name, match_resources, actions] = ["name", "matchResources", "validationActions"]
        .map(|key| spec.as_object_mut().and_then(|fields| fields.remove(key)));
    let binding_spec = json!({"policyName": name, "matchResources": match_resources, "validationActions": actions});
    [("ValidatingAdmissionPolicy", spec), ("ValidatingAdmissionPolicyBinding", binding_spec)]
        .map(|(kind, spec)| json!({"apiVersion": API_VERSION, "kind": kind, "metadata": {"name": name}, "spec": spec}))
}

/// Returns the names of the policies that warn of `object` on `server`.
fn list_warning_policies(server: &ApiServer, object: &Value) -> Result<BTreeSet<String>> {
    let output = server.run_kubectl(&["create", "--dry-run=server", "--filename=-"], &object.to_string())?;
    let names = output.stderr.split("ValidatingAdmissionPolicy '").skip(1).filter_map(|rest| rest.split('\'').next());
    let names = names.map(String::from).collect();
    output.expect_success().map(|_| names)
}

#[test]
fn policies_report_same_objects_as_api_server() -> Result<()> {
    let fields_by_name = read_documents("policies.yaml").remove(0);
    let policies: Vec<_> =
        fields_by_name.as_object().into_iter().flatten().map(|(name, fields)| build_policy(name, fields)).collect();
    let (cluster, objects) = (read_fixture("custom-policies/cluster.yaml"), read_documents("objects.yaml"));
    let repository = TestRepository::new([
        ("cluster.yaml", cluster.clone()),
        ("objects.yaml", read_fixture("custom-policies/objects.yaml")),
        ("settings.json", json!({"policies": policies}).to_string()),
    ]);
    let output =
        repository.run_check("objects.yaml --context cluster.yaml --crds cluster.yaml --settings settings.json");
    output.expect_success();
    let report = output.parse_json();

    let server = ApiServer::start()?;
    server.apply(&cluster)?;
    // The server loads policies asynchronously, and in order.
    let last_policy = build_policy("last", &json!({}));
    let api_objects: Vec<_> = policies.iter().chain([&last_policy]).flat_map(build_api_objects).collect();
    server.apply(&json!({"apiVersion": "v1", "kind": "List", "items": api_objects}).to_string())?;
    wait_until("the policies are enforced", || Ok(list_warning_policies(&server, &objects[0])?.contains("last")))?;

    for object in &objects {
        let findings = report["findings"].as_array().into_iter().flatten();
        let rule_ids = findings
            .filter(|finding| finding["name"] == object["metadata"]["name"])
            .filter_map(|finding| finding["rule"].as_str());
        let names = rule_ids.map(|id| id.trim_start_matches("custom.").trim_end_matches(".0")).chain(["last"]);
        assert_eq!(BTreeSet::from_iter(names.map(String::from)), list_warning_policies(&server, object)?, "{object}");
    }
    Ok(())
}
