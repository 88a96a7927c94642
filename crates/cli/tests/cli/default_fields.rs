//! The defaults of Kubernetes' own kinds, which custom rules read.

use anyhow::Result;
use mcpg_check::{ManifestSet, SourceFile};
use mcpg_schema::CrdRegistry;
use mcpg_testbed::ApiServer;
use serde_json::{Value, json};

use crate::support::{TestRepository, read_fixture};

/// The JSON pointers of the fields that are not compared: those that the API server generates, allocates or sets in an
/// admission plugin, and the documented omissions.
const IGNORED_POINTERS: [&str; 21] = [
    "/metadata/annotations",
    "/metadata/creationTimestamp",
    "/metadata/finalizers",
    "/metadata/generation",
    "/metadata/uid",
    "/status",
    "/spec/clusterIP",
    "/spec/clusterIPs",
    "/spec/ipFamilies",
    "/spec/ipFamilyPolicy",
    "/spec/metrics",
    "/spec/preemptionPolicy",
    "/spec/priority",
    "/spec/selector",
    "/spec/serviceAccount",
    "/spec/serviceAccountName",
    "/spec/template/metadata/labels",
    "/spec/tolerations",
    "/spec/volumeClaimTemplates/0/apiVersion",
    "/spec/volumeClaimTemplates/0/kind",
    "/spec/volumeClaimTemplates/0/status",
];

fn remove_ignored_fields(mut object: Value) -> Value {
    // These kinds get the labels of their template, and those of a Job are generated.
    if object["kind"] == "Job" || object["kind"] == "ReplicationController" {
        object["metadata"]["labels"].take();
    }
    for (parent_pointer, key) in IGNORED_POINTERS.iter().filter_map(|pointer| pointer.rsplit_once('/')) {
        if let Some(Value::Object(fields)) = object.pointer_mut(parent_pointer) {
            fields.remove(key);
        }
    }
    object
}

#[test]
fn defaults_match_api_server() -> Result<()> {
    let server = ApiServer::start()?;
    server.run_kubectl(&["create", "serviceaccount", "default"], "")?.expect_success()?;
    let text = read_fixture("default-fields.yaml");
    let output = server.run_kubectl(&["create", "--dry-run=server", "--output=json", "--filename=-"], &text)?;
    let output = output.expect_success()?;
    let expected_objects: Vec<Value> =
        serde_json::Deserializer::from_str(&output).into_iter().collect::<Result<_, _>>()?;

    let sources = [SourceFile::new("objects.yaml", text)];
    let manifests = ManifestSet::parse(&sources, &CrdRegistry::built_in(), None);
    assert_eq!(manifests.objects().len(), expected_objects.len());
    for (object, expected) in manifests.objects().iter().zip(expected_objects) {
        let [actual, expected] = [json!(object.value), expected].map(remove_ignored_fields);
        assert_eq!(actual, expected, "{}", object.object_ref());
    }
    Ok(())
}

#[test]
fn custom_rule_reads_default_when_manifest_omits_field() {
    let settings = "validations: [{id: custom.replicas, kinds: [Deployment], expression: object.spec.replicas == 1}]";
    let objects = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: default}, spec: {}}\n---\n\
                   {apiVersion: apps/v1, kind: Deployment, metadata: {name: stopped}, spec: {replicas: 0}}\n---\n\
                   {apiVersion: example.com/v1, kind: Deployment, metadata: {name: custom}, spec: {}}\n";
    TestRepository::new([("settings.yaml", settings), ("objects.yaml", objects)])
        .run_check("objects.yaml --settings settings.yaml")
        .assert_findings(1, &["deny custom.replicas objects.yaml:3:2", "deny custom.replicas objects.yaml:5:2"]);
}
