//! Evaluates `policies`, `params`, `matchConditions` and lookups on admission requests.
#![cfg(test)]

use std::cell::RefCell;
use std::sync::Arc;

use mcpg_policies::rules::custom_rules;
use mcpg_policies::store::{ErasedIndex, InMemoryStore, IndexBucket, LookupError, ObjectStore};
use mcpg_policies::value::Value;
use mcpg_policies::{AdmissionResponse, EvaluationResult, Policy, Request, Timestamp};

const CLUSTER: &str = "
{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {tier: gold}, annotations: {}, managedFields: []}}
---
{apiVersion: mcpg.dev/v1alpha1, kind: MCPGGateway, metadata: {name: edge, namespace: shop}, spec: {replicas: 2}}
---
{apiVersion: mcpg.dev/v1alpha1, kind: MCPGTenant, metadata: {name: alder}, spec: {namespaces: [shop]}}
---
{apiVersion: mcpg.dev/v1alpha1, kind: MCPGTenant, metadata: {name: birch}, spec: {namespaces: [shop]}}";

const POD: &str = "{apiVersion: v1, kind: Pod, metadata: {name: web, namespace: shop}}";

/// A store that records the kind of each lookup, and can fail all of them.
struct RecordingStore<'a> {
    inner: InMemoryStore<'a>,
    is_failing: bool,
    kinds: RefCell<Vec<&'static str>>,
}

impl ObjectStore for RecordingStore<'_> {
    fn lookup(&self, index: &'static ErasedIndex, key: &[&str]) -> Result<Arc<IndexBucket>, LookupError> {
        self.kinds.borrow_mut().push(index.resource.kind);
        if self.is_failing { Err(LookupError("outage".into())) } else { self.inner.lookup(index, key) }
    }
}

fn parse_yaml(yaml: &str) -> Value<'static> {
    mcpg_yaml::parse_documents(yaml).unwrap()[0].to_static()
}

fn build_policy(settings: &str) -> Result<Policy, String> {
    mcpg_cel::build_policy(&[&custom_rules::MODULE], &parse_yaml(settings)).map_err(|error| error.to_string())
}

/// Returns settings with the policy `p`, which has `fields` and matches `operation` on `resource`.
fn build_settings(operation: &str, resource: &str, fields: &str) -> String {
    let rule = format!("{{apiGroups: ['*'], apiVersions: [v1], operations: [{operation}], resources: ['{resource}']}}");
    format!("policies:\n- {{name: p, matchConstraints: {{resourceRules: [{rule}]}}, {fields}}}\n")
}

/// Returns an admission request for the pod, with `fields`.
fn build_pod_request(fields: &str) -> String {
    let resource = "{group: '', version: v1, resource: pods}";
    format!(
        "{{name: web, namespace: shop, kind: {{group: '', version: v1, kind: Pod}}, resource: {resource}, {fields}}}"
    )
}

fn build_creation(object: &str) -> String {
    format!("{{operation: CREATE, object: {object}}}")
}

/// Returns the result of `admission_request`, and the kinds that were looked up.
fn evaluate_with_store(
    settings: &str,
    admission_request: &str,
    is_failing: bool,
) -> (EvaluationResult, Vec<&'static str>) {
    let (objects, admission) = (mcpg_yaml::parse_documents(CLUSTER).unwrap(), parse_yaml(admission_request));
    let store = RecordingStore { inner: InMemoryStore::new(&objects), is_failing, kinds: RefCell::default() };
    let request = Request::from_admission(&admission).unwrap();
    (build_policy(settings).unwrap().evaluate(&request, &store, Timestamp::from_unix(0)), store.kinds.take())
}

fn format_findings(result: &EvaluationResult) -> Vec<String> {
    result.findings.iter().map(|finding| format!("{} {}", finding.level.as_str(), finding.rule)).collect()
}

fn evaluate_request(settings: &str, admission_request: &str) -> Vec<String> {
    format_findings(&evaluate_with_store(settings, admission_request, false).0)
}

#[test]
fn policy_evaluates_requests_that_top_level_skips() {
    let finalized_pod = POD.replace("name: web", "name: web, finalizers: [a]");
    for (operation, resource, fields, violation) in [
        ("DELETE", "pods", format!("oldObject: {POD}"), "object == null && oldObject.kind == 'Pod'"),
        ("UPDATE", "pods", format!("object: {finalized_pod}, oldObject: {POD}"), "has(object.metadata.finalizers)"),
        (
            "UPDATE",
            "pods/status",
            format!("subResource: status, object: {POD}, oldObject: {POD}"),
            "object == oldObject",
        ),
        ("CONNECT", "pods/exec", "subResource: exec, object: {command: [sh]}".into(), "'sh' in object.command"),
    ] {
        let request = build_pod_request(&format!("operation: {operation}, {fields}"));
        let validations = format!("validations: [{{expression: \"!({violation})\", message: violated}}]");
        let (result, _) =
            evaluate_with_store(&(build_settings(operation, resource, &validations) + &validations), &request, false);
        assert_eq!(format_findings(&result), ["deny custom.p.0"], "{request}");
        assert_eq!(result.findings[0].message, "violated");

        assert_eq!(evaluate_request(&build_settings("CREATE", "*/*", &validations), &request), [""; 0], "{request}");
    }
}

#[test]
fn policy_matches_subresource_by_its_resource() {
    let request = "{operation: UPDATE, subResource: scale, namespace: shop, object: {spec: {}}, oldObject: {spec: {}},
        kind: {group: autoscaling, version: v1, kind: Scale}, resource: {group: apps, version: v1, resource: deployments}}";
    for (resource, expected_count) in
        [("deployments/scale", 1), ("*/scale", 1), ("deployments", 0), ("*", 0), ("scales/*", 0)]
    {
        let settings = build_settings("UPDATE", resource, "validations: [{expression: 'false'}]");
        assert_eq!(
            evaluate_request(&settings.replace("['*'], apiV", "[apps], apiV"), request).len(),
            expected_count,
            "{resource}"
        );
    }
}

#[test]
fn policy_matches_irregular_plural_in_audit() {
    for (kind, resource, expected_count) in [
        ("Index", "indices", 1),
        ("NetworkAttachmentDefinition", "network-attachment-definitions", 1),
        ("PodChaos", "podchaos", 1),
        ("Index", "indicators", 0),
    ] {
        let request = format!(
            "{{operation: CREATE, kind: {{group: example.com, version: v1, kind: {kind}}}, resource: {{resource: {kind}}}, \
             userInfo: {{}}, object: {{}}}}"
        );
        let settings = build_settings(
            "CREATE",
            resource,
            "validations: [{expression: \"request.userInfo.username != ''\", message: m}]",
        );
        let (result, _) = evaluate_with_store(&settings, &request, false);
        assert_eq!(
            Vec::from_iter(result.findings.iter().map(|finding| &finding.message)),
            vec!["m"; expected_count],
            "{resource}"
        );
    }
}

#[test]
fn object_selector_matches_old_or_new_object() {
    let fields = "matchResources: {objectSelector: {matchLabels: {a: b}}}, validations: [{expression: 'false'}]";
    let labeled = POD.replace("name: web", "name: web, labels: {a: b}");
    for (object, old_object, expected_count) in [(POD, POD, 0), (POD, &labeled, 1), (&labeled, POD, 1)] {
        let request = build_pod_request(&format!("operation: UPDATE, object: {object}, oldObject: {old_object}"));
        assert_eq!(evaluate_request(&build_settings("UPDATE", "pods", fields), &request).len(), expected_count);
    }
}

#[test]
fn each_group_has_its_own_variables_and_params() {
    let build_fields = |limit| {
        format!(
            "params: {{limit: {limit}}}, variables: [{{name: limit, expression: params.limit}}], validations: [{{expression: variables.limit == 1}}]"
        )
    };
    let settings = format!(
        "{{{}, policies: [{}]}}",
        build_fields(1),
        build_settings("CREATE", "pods", &build_fields(2)).replace("policies:\n- ", "")
    );
    assert_eq!(evaluate_request(&settings, &build_creation(POD)), ["deny custom.p.0"]);
    assert_eq!(evaluate_request("validations: [{expression: params == null}]", &build_creation(POD)), [""; 0]);
}

#[test]
fn validation_level_overrides_validation_actions() {
    let fields = "validationActions: [Audit], validations: [{expression: 'false'}, {expression: 'false', level: deny}]";
    let findings = evaluate_request(&build_settings("CREATE", "pods", fields), &build_creation(POD));
    assert_eq!(findings, ["deny custom.p.1", "warn custom.p.0"]);
}

#[test]
fn false_match_condition_overrides_error_of_another() {
    let build_settings = |second| {
        format!(
            "validations: [{{expression: 'true', matchConditions: [{{name: first, expression: object.missing}}, {{expression: '{second}'}}]}}]"
        )
    };
    assert_eq!(evaluate_request(&build_settings(false), &build_creation(POD)), [""; 0]);
    let (result, _) = evaluate_with_store(&build_settings(true), &build_creation(POD), false);
    assert_eq!(
        result.findings[0].message,
        r#"the match condition "first" could not be evaluated: no such key "missing""#
    );
}

#[test]
fn failed_lookup_of_message_expression_falls_back_to_message() {
    let settings = "validations: [{expression: 'false', message: violated, messageExpression: tenant.kind}]";
    let (result, _) = evaluate_with_store(settings, &build_creation(POD), true);
    assert_eq!(format_findings(&result), ["deny custom.0", "warn lookup.failed"]);
    assert_eq!(result.findings[0].message, "violated");
}

#[test]
fn lookup_is_made_once_and_only_when_needed() {
    let namespace_rule = "{expression: namespaceObject != null}";
    let select = |selector| {
        build_settings(
            "CREATE",
            "pods",
            &format!(
                "matchResources: {{namespaceSelector: {{matchLabels: {selector}}}}}, validations: [{{expression: 'true'}}]"
            ),
        )
    };
    for (settings, expected) in [
        (format!("validations: [{namespace_rule}, {namespace_rule}]"), vec!["Namespace"]),
        (format!("validations: [{namespace_rule}]\nrules: {{custom.0: ignore}}"), vec![]),
        ("validations: [{expression: gateway == null}]".into(), vec![]),
        ("validations: [{expression: tenant != null, matchConditions: [{expression: 'false'}]}]".into(), vec![]),
        ("validations: [{expression: 'true', messageExpression: tenant.kind}]".into(), vec![]),
        (
            "validations: [{expression: 'false', matchConditions: [{expression: tenant != null}, {expression: 'false'}]}]"
                .into(),
            vec![],
        ),
        ("variables: [{name: a, expression: tenant}]\nvalidations: [{expression: 'true'}]".into(), vec![]),
        (select("{tier: gold}"), vec!["Namespace"]),
        (select("{kubernetes.io/metadata.name: shop}"), vec![]),
        (select("{kubernetes.io/metadata.name: lab, tier: gold}"), vec![]),
    ] {
        let (result, kinds) = evaluate_with_store(&settings, &build_creation(POD), false);
        assert_eq!((result.findings, kinds), (vec![], expected), "{settings}");
    }
}

#[test]
fn failed_lookup_denies_unless_errors_are_ignored() {
    let request = build_pod_request(&format!("operation: DELETE, oldObject: {POD}"));
    for (failure_policy, expected) in [("Fail", "deny lookup.failed"), ("Ignore", "warn lookup.failed")] {
        let fields = format!("failurePolicy: {failure_policy}, validations: [{{expression: namespaceObject == null}}]");
        let settings = build_settings("DELETE", "pods", &fields);
        assert_eq!(format_findings(&evaluate_with_store(&settings, &request, true).0), [expected]);
        assert_eq!(evaluate_request(&settings, &request.replace("shop", "absent")), [expected]);
    }
}

#[test]
fn namespace_object_has_defaults_of_api_server() {
    let settings = r#"
params:
  metadata: {name: shop, labels: {tier: gold, kubernetes.io/metadata.name: shop}}
  spec: {finalizers: [kubernetes]}
  status: {phase: Active}
validations: [{expression: namespaceObject == params}]"#;
    assert_eq!(evaluate_request(settings, &build_creation(POD)), [""; 0]);
}

#[test]
fn gateway_is_referenced_object_or_null() {
    for (kind, namespace, spec, expression) in [
        ("MCPGRoute", "shop", "{gatewayRef: {name: edge}}", "gateway.spec.replicas == 2"),
        ("MCPGRoute", "lab", "{gatewayRef: {name: edge, namespace: shop}}", "gateway.spec.replicas == 2"),
        ("MCPGRoute", "lab", "{gatewayRef: {name: edge}}", "gateway == null"),
        ("MCPGServer", "shop", "{federate: {gatewayRef: {name: edge}}}", "gateway.spec.replicas == 2"),
        ("MCPGServer", "shop", "{}", "gateway == null"),
    ] {
        let object = format!(
            "{{apiVersion: mcpg.dev/v1alpha1, kind: {kind}, metadata: {{namespace: {namespace}}}, spec: {spec}}}"
        );
        let findings =
            evaluate_request(&format!("validations: [{{expression: {expression}}}]"), &build_creation(&object));
        assert_eq!(findings, [""; 0], "{object}");
    }
}

#[test]
fn conditions_and_validation_read_same_tenant() {
    let conditions = "matchConditions: [{expression: \"tenant.metadata.name == 'birch'\"}]";
    for (expression, expected_count) in
        [("tenant.metadata.name == 'birch'", 0), ("tenant.metadata.name == 'alder'", 1), ("false", 1)]
    {
        for settings in [
            format!("validations: [{{expression: \"{expression}\", {conditions}}}]"),
            build_settings("CREATE", "pods", &format!("{conditions}, validations: [{{expression: \"{expression}\"}}]")),
        ] {
            assert_eq!(evaluate_request(&settings, &build_creation(POD)).len(), expected_count, "{settings}");
        }
    }
}

#[test]
fn audit_annotation_is_published_unless_it_is_empty_or_fails() {
    let fields = "validationActions: [Warn], auditAnnotations: [{key: name, valueExpression: object.metadata.name},
        {key: none, valueExpression: 'null'}, {key: blank, valueExpression: \"' '\"}, {key: number, valueExpression: '1'}]";
    let (result, _) = evaluate_with_store(&build_settings("CREATE", "pods", fields), &build_creation(POD), false);
    assert_eq!(AdmissionResponse::from(&result).audit_annotations, [("name".into(), "web".into())]);
    assert_eq!(format_findings(&result), ["deny custom.p.number"]);
}

#[test]
fn invalid_policy_is_rejected_with_path_and_cause() {
    let valid = "validations: [{expression: 'true'}]";
    let build = |fields: &str| build_settings("CREATE", "pods", &format!("{valid}, {fields}"));
    let select =
        |requirement| build(&format!("matchResources: {{objectSelector: {{matchExpressions: [{requirement}]}}}}"));
    for (settings, expected) in [
        (
            build("matchConditions: [{expression: 'true && authorizer'}]"),
            r#"policies[0].matchConditions[0].expression: line 1, column 9: "authorizer" is not available"#,
        ),
        (
            build("variables: [{name: a, expression: variables.b}]") + "variables: [{name: b, expression: '1'}]",
            r#"no variable "b""#,
        ),
        (
            build("") + "validations: [{id: custom.p.0, expression: 'true'}]",
            r#"an earlier validation has the id "custom.p.0""#,
        ),
        (
            build("") + build("").trim_start_matches("policies:\n"),
            r#"policies[1].name: an earlier policy is named "p""#,
        ),
        (build("").replace("name: p", "name: a b"), "is not a valid name for a policy"),
        (build("validationActions: []"), "policies[0].validationActions: must not be empty"),
        (build("auditAnnotations: [{key: waived, valueExpression: 'null'}]"), "Use another key"),
        (build("paramKind: {}"), r#"there is no field "paramKind""#),
        (build_settings("", "pods", valid), "resourceRules[0].operations: must not be empty"),
        (
            build_settings("CREATE", "mcpggateway/status", valid).replace("['*']", "[mcpg.dev]"),
            r#"resources[0]: MCPG has no resource "mcpggateway". Did you mean "mcpggateways"?"#,
        ),
        (build_settings("CREATE", "pods", ""), "must have an item in validations"),
        (
            format!("policies: [{{name: p, matchConstraints: {{}}, {valid}}}]"),
            "resourceRules: must have at least one rule",
        ),
        (select("{key: a, operator: In}"), "values: must have an item for the operator In"),
        (select("{key: a, operator: Exists, values: [b]}"), "values: must be empty for the operator Exists"),
        (select("{key: a b, operator: Exists}"), "is not a label key"),
    ] {
        let error = build_policy(&settings).err().unwrap_or_default();
        assert!(error.contains(expected), "{settings}: {error}");
    }
}
