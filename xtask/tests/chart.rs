//! Tests the objects that the chart renders, and the values that it rejects.
#![cfg(test)]

use std::collections::BTreeSet;

use mcpg_policies::registry;
use mcpg_policies::rules::{custom_rules, flux_sources};
use mcpg_testbed::{kubewarden, run_command, tool_command};
use serde_json::{Value, json};

const REGISTRY: &str = "registry: registry.example.com/policies\n";
const CUSTOM_RULES: &str = "{custom-rules: {enabled: true, kinds: [
  {apiVersion: mcpg.dev/v1alpha1, resource: mcpggateways},
  {apiVersion: networking.k8s.io/v1, resource: networkpolicies},
  {apiVersion: networking.k8s.io/v1, resource: ingresses},
  {apiVersion: example.com/v1, resource: indices, kind: Index}]}}";

struct RenderedChart(Vec<Value>);

impl RenderedChart {
    /// Renders the chart with `values` and a valid registry.
    fn new(values: &str) -> Self {
        Self::with_served_kinds(values, &[])
    }

    /// Renders the chart as for a cluster that serves `served_kinds`, each of which is `group/version/Kind`.
    fn with_served_kinds(values: &str, served_kinds: &[&str]) -> Self {
        let mut helm = kubewarden::template_command().unwrap();
        helm.args(served_kinds.iter().map(|kind| format!("--api-versions={kind}")));
        let manifests = run_command(&mut helm, &format!("{REGISTRY}{values}")).unwrap().expect_success().unwrap();
        RenderedChart(
            mcpg_yaml::parse_documents(&manifests)
                .unwrap()
                .iter()
                .map(|object| serde_json::to_value(object).unwrap())
                .collect(),
        )
    }

    fn list_names(&self, kind: &str) -> Vec<&str> {
        let objects = self.0.iter().filter(|object| object["kind"] == kind);
        objects.filter_map(|object| object["metadata"]["name"].as_str()).collect()
    }

    fn get_object(&self, kind: &str, name: &str) -> &Value {
        let object = self.0.iter().find(|object| object["kind"] == kind && object["metadata"]["name"] == name);
        object.unwrap_or_else(|| panic!("the chart has no {kind} named {name}, only {:?}", self.list_names(kind)))
    }

    fn get_policy_spec(&self, module: &str) -> &Value {
        &self.get_object("ClusterAdmissionPolicy", &format!("mcpg-policies-{module}-protect"))["spec"]
    }

    /// Returns the resources that the ClusterRole with the name suffix `role` may read.
    fn list_readable_resources(&self, role: &str) -> Vec<&str> {
        list_resources(self.get_object("ClusterRole", &format!("mcpg-policies-{role}")))
    }
}

/// Returns the resources in the `rules` of a role or a policy spec.
fn list_resources(parent: &Value) -> Vec<&str> {
    let rules = parent["rules"].as_array().into_iter().flatten();
    rules.filter_map(|rule| rule["resources"].as_array()).flatten().filter_map(Value::as_str).collect()
}

/// Returns each `version/resource` in the `rules` of a policy spec.
fn list_versioned_resources(spec: &Value) -> Vec<String> {
    let mut names = Vec::new();
    for rule in spec["rules"].as_array().unwrap() {
        let (version, resources) = (rule["apiVersions"][0].as_str().unwrap(), rule["resources"].as_array().unwrap());
        names.extend(resources.iter().map(|resource| format!("{version}/{}", resource.as_str().unwrap())));
    }
    names
}

/// Returns values that enable `custom-rules` instead of `mcpg-all`, with one item in `policies`. It has `fields`, and
/// one resource rule for `operations` on `resources` in `groups`.
fn build_policy_values(groups: &str, resources: &str, operations: &str, fields: &str) -> String {
    format!(
        "
modules: {{mcpg-all: {{enabled: false}}, custom-rules: {{enabled: true}}}}
settings:
  policies:
    - name: limit
      matchConstraints:
        resourceRules:
          - {{apiGroups: [{groups}], apiVersions: [v1], operations: [{operations}], resources: [{resources}]}}
      validations: [{{expression: 'true'}}]
      {fields}"
    )
}

/// Returns Helm's error message for `values`, and panics if it accepts them.
fn get_render_error(values: &str) -> String {
    kubewarden::render_chart(values).unwrap().expect_failure().unwrap()
}

#[test]
fn chart_passes_helm_lint() {
    for values in ["{}", REGISTRY] {
        let mut lint = tool_command("helm").unwrap();
        let output =
            run_command(lint.args(["lint", "--strict", "--values=-"]).arg(kubewarden::chart_path()), values).unwrap();
        assert!(output.succeeded, "{output:?}");
    }
}

#[test]
fn error_names_make_push_without_registry() {
    assert!(get_render_error("{}").contains("make push REGISTRY="));
}

#[test]
fn revocation_lists_are_sent_only_to_fail_open_module() {
    let chart = RenderedChart::new("");
    let (bundle, revocation) = (chart.get_policy_spec("mcpg-all"), chart.get_policy_spec("revocation-format"));

    assert_eq!(chart.list_names("ClusterAdmissionPolicy").len(), 3);
    assert_eq!(list_resources(revocation), ["mcpgrevocationlists"]);
    assert_eq!((&revocation["failurePolicy"], &revocation["mutating"]), (&json!("Ignore"), &json!(true)));
    assert_eq!(list_resources(bundle).len(), 8);
    assert!(!list_resources(bundle).contains(&"mcpgrevocationlists"));
    assert_eq!((&bundle["failurePolicy"], &bundle["mutating"]), (&json!("Fail"), &json!(false)));
    assert_eq!(
        bundle["module"],
        concat!("registry://registry.example.com/policies/mcpg-all:v", env!("CARGO_PKG_VERSION"))
    );
}

#[test]
fn route_deletions_are_sent_only_to_fail_open_policy() {
    let chart = RenderedChart::new("settings: {rules: {route.tools.exposed: warn}}");
    let (main, deletion) = (chart.get_policy_spec("mcpg-all"), chart.get_policy_spec("mcpg-all-delete"));

    assert_eq!(main["rules"][0]["operations"], json!(["CREATE", "UPDATE"]));
    assert_eq!(list_resources(deletion), ["mcpgroutes"]);
    assert_eq!(deletion["rules"][0]["operations"], json!(["DELETE"]));
    assert_eq!((&deletion["failurePolicy"], &deletion["backgroundAudit"]), (&json!("Ignore"), &json!(false)));
    for key in ["module", "settings", "contextAwareResources"] {
        assert_eq!(deletion[key], main[key], "{key}");
    }
}

#[test]
fn module_can_read_only_its_lookup_resources() {
    for module in registry::MODULES.iter().map(|metadata| metadata.module) {
        let target_resources = module.target_resources();
        if !target_resources.is_empty() && target_resources.iter().all(|resource| resource.plural.is_none()) {
            assert!(
                get_render_error(&format!("{REGISTRY}modules: {{{}: {{enabled: true}}}}", module.name))
                    .contains(module.name)
            );
            continue;
        }
        let mut values = json!({"mcpg-all": {"enabled": false}, "revocation-format": {"enabled": false}});
        values[module.name] = json!({"enabled": true});
        if target_resources.is_empty() {
            values[module.name]["kinds"] = json!([{"apiVersion": "v1", "resource": "configmaps"}]);
        }
        let reads_every_kind = "validations: [{expression: 'tenant == gateway || namespaceObject == null'}]";
        let settings = if module.name == custom_rules::MODULE.name { reads_every_kind } else { "" };
        let chart = RenderedChart::new(&format!("modules: {values}\nsettings: {{{settings}}}"));

        let lookup_resources = module.lookup_resources();
        let context_aware_resources = &chart.get_policy_spec(module.name)["contextAwareResources"];
        if lookup_resources.is_empty() {
            assert_eq!(context_aware_resources, &Value::Null);
            assert_eq!(chart.list_names("ClusterRole"), ["mcpg-policies-audit-scanner"]);
        } else {
            let expected = lookup_resources
                .iter()
                .map(|resource| json!({"apiVersion": resource.api_version(), "kind": resource.kind}));
            assert_eq!(context_aware_resources, &Value::from_iter(expected), "{}", module.name);
            let mut plurals: Vec<_> = lookup_resources.iter().filter_map(|resource| resource.plural).collect();
            let mut readable = chart.list_readable_resources("policy-server");
            plurals.sort();
            readable.sort();
            assert_eq!(readable, plurals, "{}", module.name);
        }
    }
}

#[test]
fn service_accounts_are_in_kubewarden_namespace() {
    let chart = RenderedChart::new("kubewardenNamespace: admission");

    assert_eq!(chart.get_object("ServiceAccount", "mcpg-policies")["metadata"]["namespace"], "admission");
    for (role, account) in [("policy-server", "mcpg-policies"), ("audit-scanner", "audit-scanner")] {
        let subjects = &chart.get_object("ClusterRoleBinding", &format!("mcpg-policies-{role}"))["subjects"];
        assert_eq!(subjects, &json!([{"kind": "ServiceAccount", "name": account, "namespace": "admission"}]));
    }
}

#[test]
fn policy_server_values_are_copied_to_spec() {
    let server_values = json!({
        "image": "registry.example.com/policy-server:v1",
        "imagePullSecret": "login",
        "sourceAuthorities": {"registry.example.com": ["line one\nline two\n"]},
        "verificationConfig": "signers",
        "affinity": {"nodeAffinity": {}},
    });
    let chart = RenderedChart::new(&format!("policyServer: {server_values}"));
    let spec = &chart.get_object("PolicyServer", "mcpg-policies")["spec"];

    for (key, value) in server_values.as_object().unwrap() {
        assert_eq!(&spec[key], value);
    }
    assert_eq!((&spec["replicas"], &spec["maxUnavailable"]), (&json!(2), &json!(1)));
    assert_eq!(spec["serviceAccountName"], "mcpg-policies");
}

#[test]
fn worker_count_fits_memory_limit_unless_env_sets_it() {
    let variable = |name, value| json!({"name": name, "value": value});
    let workers = |count| variable("KUBEWARDEN_WORKERS", count);
    for (server_values, expected) in [
        ("{}", json!([workers("3")])),
        ("{limits: {memory: 1.5Gi}}", json!([workers("5")])),
        ("{limits: {memory: 2G}}", json!([workers("6")])),
        ("{limits: {memory: 2147483648}}", json!([workers("7")])),
        ("{limits: {memory: 256Mi}}", json!([workers("2")])),
        ("{limits: {memory: null}}", Value::Null),
        ("{env: [{name: A, value: b}]}", json!([variable("A", "b"), workers("3")])),
        ("{env: [{name: KUBEWARDEN_WORKERS, value: '8'}]}", json!([workers("8")])),
    ] {
        let chart = RenderedChart::new(&format!("policyServer: {server_values}"));
        assert_eq!(chart.get_object("PolicyServer", "mcpg-policies")["spec"]["env"], expected, "{server_values}");
    }
}

#[test]
fn policy_name_includes_mode() {
    let chart = RenderedChart::new("mode: monitor\nmodules: {revocation-format: {mode: protect}}");

    let monitored = chart.get_object("ClusterAdmissionPolicy", "mcpg-policies-mcpg-all-monitor");
    assert_eq!(monitored["spec"]["mode"], "monitor");
    assert_eq!(chart.get_policy_spec("revocation-format")["mode"], "protect");
}

#[test]
fn guards_are_omitted_in_monitor_mode_or_when_disabled() {
    for values in ["mode: monitor", "reserveNamespace: false\nrequireSupportedVersions: false"] {
        let chart = RenderedChart::new(values);
        assert_eq!(chart.list_names("ValidatingAdmissionPolicy"), ["mcpg-policies-reserved-server"], "{values}");
    }
}

#[test]
fn flux_is_audited_at_current_versions_without_cluster_access() {
    let chart = RenderedChart::new("modules: {flux-sources: {enabled: true}}");
    let (audited, unaudited) = (chart.get_policy_spec("flux-sources"), chart.get_policy_spec("flux-sources-unaudited"));

    assert_eq!((&audited["backgroundAudit"], &unaudited["backgroundAudit"]), (&json!(true), &json!(false)));
    let flux_resources = flux_sources::MODULE.target_resources().into_iter();
    let expected = flux_resources
        .filter(|resource| resource.group.ends_with(".toolkit.fluxcd.io"))
        .map(|resource| format!("{}/{}", resource.versions[0], resource.plural.unwrap()));
    assert_eq!(BTreeSet::from_iter(list_versioned_resources(audited)), expected.collect());
    for expected in ["v1beta2/ocirepositories", "v1api20241101/fluxconfigurations"] {
        assert!(list_versioned_resources(unaudited).contains(&expected.into()), "{expected}");
    }
}

#[test]
fn flux_is_audited_at_served_versions_with_cluster_access() {
    let served_kinds = [
        "kubernetesconfiguration.azure.com/v1api20230501/FluxConfiguration",
        "source.toolkit.fluxcd.io/v1/GitRepository",
        "source.toolkit.fluxcd.io/v1beta2/GitRepository",
        "source.toolkit.fluxcd.io/v1beta2/OCIRepository",
    ];
    let chart = RenderedChart::with_served_kinds("modules: {flux-sources: {enabled: true}}", &served_kinds);

    assert_eq!(
        list_versioned_resources(chart.get_policy_spec("flux-sources")),
        ["v1api20230501/fluxconfigurations", "v1/gitrepositories", "v1beta2/ocirepositories"]
    );
}

#[test]
fn module_has_one_policy_for_writes_without_audit_scanner() {
    let chart = RenderedChart::new("auditScanner: {enabled: false}\nunserved: [MCPGServer]");
    let policy = chart.get_policy_spec("mcpg-all");

    assert_eq!(chart.list_names("ClusterAdmissionPolicy").len(), 3);
    assert_eq!((list_resources(policy).len(), &policy["backgroundAudit"]), (8, &json!(false)));
}

#[test]
fn unserved_kind_is_evaluated_but_not_audited() {
    let chart = RenderedChart::new("unserved: [MCPGServer]");
    let (policy, unaudited) = (chart.get_policy_spec("mcpg-all"), chart.get_policy_spec("mcpg-all-unaudited"));

    assert_eq!(list_resources(unaudited), ["mcpgservers"]);
    assert_eq!((&unaudited["failurePolicy"], &unaudited["backgroundAudit"]), (&json!("Fail"), &json!(false)));
    assert!(!list_resources(policy).contains(&"mcpgservers"));
    assert!(!chart.list_readable_resources("audit-scanner").contains(&"mcpgservers"));
    assert!(
        policy["contextAwareResources"].as_array().unwrap().iter().any(|resource| resource["kind"] == "MCPGServer")
    );
    assert!(chart.list_readable_resources("policy-server").contains(&"mcpgservers"));
}

#[test]
fn custom_rules_match_configured_kinds_outside_kube_system() {
    let kinds = "[{apiVersion: v1, resource: pods}, {apiVersion: apps/v1, resource: deployments}]";
    let chart = RenderedChart::new(&format!("modules: {{custom-rules: {{enabled: true, kinds: {kinds}}}}}"));
    let policy = chart.get_policy_spec("custom-rules");

    let rule = |group, resource| json!({"apiGroups": [group], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": [resource]});
    assert_eq!(policy["rules"], json!([rule("", "pods"), rule("apps", "deployments")]));
    assert_eq!(policy["namespaceSelector"]["matchExpressions"][0]["values"], json!(["kube-system"]));
}

#[test]
fn custom_rules_can_read_only_kinds_that_expressions_name() {
    for (validation, expected) in [
        (json!({"expression": "object.spec.gateway == object.?tenant.value() // gateway's"}), vec![]),
        (json!({"expression": r#"'gateway' + "it's a \" tenant" + """a "namespaceObject" b""""#}), vec![]),
        (json!({"expression": r"r'\' == gateway.kind + 'a'"}), vec!["MCPGGateway"]),
        (json!({"expression": "// it's\ntrue ?tenant : 'a'"}), vec!["MCPGTenant"]),
        (json!({"expression": "true", "messageExpression": "namespaceObject.metadata.name"}), vec!["Namespace"]),
        (json!({"expression": "true", "matchConditions": [{"expression": "tenant != null"}]}), vec!["MCPGTenant"]),
    ] {
        let chart = RenderedChart::new(&format!("modules: {CUSTOM_RULES}\nsettings: {{validations: [{validation}]}}"));
        let resources = chart.get_policy_spec("custom-rules")["contextAwareResources"].as_array().into_iter().flatten();

        assert_eq!(
            Vec::from_iter(resources.map(|resource| resource["kind"].as_str().unwrap())),
            expected,
            "{validation}"
        );
        assert_eq!(chart.list_readable_resources("policy-server").contains(&"namespaces"), expected == ["Namespace"]);
    }
}

#[test]
fn custom_policy_gets_webhook_with_its_rules_selectors_and_failure_policy() {
    let fields = "failurePolicy: Ignore
      matchResources: {namespaceSelector: {matchLabels: {tier: gold}}, objectSelector: {matchLabels: {team: ''}}}";
    let chart =
        RenderedChart::new(&build_policy_values("apps", "deployments, deployments/scale", "UPDATE, DELETE", fields));
    let policy = chart.get_policy_spec("custom-rules-policy-limit");

    let rule = |resource| json!({"apiGroups": ["apps"], "apiVersions": ["v1"], "operations": ["UPDATE", "DELETE"], "resources": [resource], "scope": "*"});
    let requirement = |key, operator, value| json!({"key": key, "operator": operator, "values": [value]});
    assert_eq!(chart.list_names("ClusterAdmissionPolicy").len(), 2);
    assert_eq!(policy["rules"], json!([rule("deployments"), rule("deployments/scale")]));
    assert_eq!(
        policy["namespaceSelector"]["matchExpressions"],
        json!([requirement("kubernetes.io/metadata.name", "NotIn", "kube-system"), requirement("tier", "In", "gold")])
    );
    assert_eq!(policy["objectSelector"]["matchExpressions"], json!([requirement("team", "In", "")]));
    assert_eq!((&policy["failurePolicy"], &policy["matchConditions"]), (&json!("Ignore"), &Value::Null));
    assert_eq!(policy["contextAwareResources"], json!([{"apiVersion": "v1", "kind": "Namespace"}]));
    assert_eq!(policy["settings"]["policies"][0]["name"], "limit");
    assert_eq!(chart.get_policy_spec("revocation-format")["settings"], json!({}));
}

#[test]
fn custom_policy_fails_open_if_it_cannot_deny() {
    for (actions, rules, expected) in
        [("Warn", "{}", "Ignore"), ("Deny, Audit", "{}", "Fail"), ("Warn", "{custom.limit.0: deny}", "Fail")]
    {
        let values = build_policy_values("''", "pods", "CREATE", &format!("validationActions: [{actions}]"));
        let chart = RenderedChart::new(&format!("{values}\n  rules: {rules}"));

        assert_eq!(chart.get_policy_spec("custom-rules-policy-limit")["failurePolicy"], expected, "{actions} {rules}");
    }
}

#[test]
fn custom_policy_cannot_select_excluded_namespace() {
    let fields = "matchResources: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: kube-system}}}";
    let values = build_policy_values("''", "pods", "CREATE", fields);

    assert!(get_render_error(&format!("{REGISTRY}{values}")).contains("selects the namespace kube-system"));
}

#[test]
fn custom_policy_needs_no_namespace_to_select_by_name() {
    let fields = "matchResources: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: shop}}}";
    let chart = RenderedChart::new(&build_policy_values("''", "pods", "CREATE", fields));

    assert_eq!(chart.get_policy_spec("custom-rules-policy-limit")["contextAwareResources"], Value::Null);
}

#[test]
fn custom_policy_is_audited_only_with_rules_that_scanner_supports() {
    for (resources, operations, expected) in [
        ("pods", "CREATE", true),
        ("pods", "DELETE", false),
        ("'*'", "CREATE", false),
        ("pods, pods/eviction", "CREATE", false),
    ] {
        let chart = RenderedChart::new(&build_policy_values("''", resources, operations, ""));

        assert_eq!(chart.get_policy_spec("custom-rules-policy-limit")["backgroundAudit"], expected, "{resources}");
        assert_eq!(chart.list_readable_resources("audit-scanner").contains(&"pods"), expected, "{resources}");
    }
}

#[test]
fn custom_policy_does_not_receive_revocation_lists() {
    let chart = RenderedChart::new(&build_policy_values("'*', apps", "'*'", "CREATE", ""));
    let policy = chart.get_policy_spec("custom-rules-policy-limit");
    assert_eq!(policy["rules"][0]["apiGroups"], json!(["*"]));
    assert_eq!(
        policy["matchConditions"][0]["expression"],
        "request.resource.group != 'mcpg.dev' || request.resource.resource != 'mcpgrevocationlists'"
    );

    let values = build_policy_values("mcpg.dev", "mcpgrevocationlists", "CREATE", "");
    assert!(get_render_error(&format!("{REGISTRY}{values}")).contains("sent only to revocation-format"));
}

#[test]
fn custom_policy_name_becomes_valid_and_distinct_object_name() {
    let values = build_policy_values("''", "pods", "CREATE", "").replace("name: limit", "name: Limit/prod");
    let chart = RenderedChart::new(&format!("{values}\n  rules: {{custom.Limit/prod.0: warn}}"));

    let expected = "mcpg-policies-custom-rules-policy-limit-prod-5354680d-protect";
    assert!(chart.list_names("ClusterAdmissionPolicy").contains(&expected));
}

#[test]
fn settings_are_unchanged_with_template_and_yaml_syntax() {
    let reason =
        "{{ .Release.Name }}: \"no\"\n---\nkind: Secret # and a tail that is long enough for a writer to fold it";
    let settings = json!({"exceptions": [{"rule": "quota.replicas", "namespace": "no", "reason": reason}]});

    assert_eq!(RenderedChart::new(&format!("settings: {settings}")).get_policy_spec("mcpg-all")["settings"], settings);
}

#[test]
fn invalid_values_are_rejected() {
    let custom_rules_values = |kinds| format!("modules: {{custom-rules: {{enabled: true, kinds: {kinds}}}}}");
    for (values, expected) in [
        ("modules: {quota-cap: {enabled: true}}".into(), "'quota-cap' not allowed"),
        ("modules: {quota-caps: {mode: monitor}}".into(), "'enabled' required"),
        ("modules: {mcpg-all: {digest: 'sha256:0123'}}".into(), "at '/modules/mcpg-all/digest'"),
        ("modules: {mcpg-all: {kinds: []}}".into(), "'kinds' not allowed"),
        ("modules: {mcpg-all: {enabled: false}, revocation-format: {enabled: false}}".into(), "No module is enabled"),
        ("mode: audit".into(), "at '/mode'"),
        ("unserved: [MCPGServers]".into(), "at '/unserved/0'"),
        (custom_rules_values("[]"), "modules.custom-rules.kinds is empty"),
        (custom_rules_values("[{apiVersion: v1, resource: '*'}]"), "at '/modules/custom-rules/kinds/0/resource'"),
        (
            custom_rules_values("[{apiVersion: mcpg.dev/v1alpha1, resource: mcpgrevocationlists}]"),
            "only to revocation-format",
        ),
    ] {
        let error = get_render_error(&format!("{REGISTRY}{values}"));
        assert!(error.contains(expected), "{values}: {error}");
    }
    for registry in ["team/policies", "oci://example.com/x", "example.com/x:v1", "example.com/Team"] {
        assert!(get_render_error(&format!("registry: {registry}")).contains("no scheme or tag"), "{registry}");
    }
}

#[test]
fn settings_are_rejected_unless_enabled_module_applies_them() {
    let only_quotas = "{mcpg-all: {enabled: false}, quota-caps: {enabled: true}}";
    let validation = |kinds| format!("{{validations: [{{expression: 'true', kinds: [{kinds}]}}]}}");
    for (modules, settings, expected_error) in [
        ("{}", "{rules: {certificate.privateKey.size: deny}}", Some("requires modules.certificates.enabled")),
        ("{certificates: {enabled: true}}", "{rules: {certificate.privateKey.size: deny}}", None),
        ("{}", "{rules: {certificate.privateKey.size: null}}", None),
        ("{}", "{exceptions: [{rule: source.ref.explicit, reason: x}]}", Some("modules.flux-sources.enabled")),
        ("{}", "{rules: {schema.unknownField: warn, cluster.oci.insecure: deny, object.unknownVersion: warn}}", None),
        (only_quotas, "{rules: {quota.replicas: warn}}", None),
        (only_quotas, "{rules: {gateway.service: warn}}", Some("gateway-spec.enabled or modules.mcpg-all.enabled")),
        // mcpg-all includes this rule, but does not receive revocation lists.
        (
            "{revocation-format: {enabled: false}}",
            "{rules: {revocationList.name: deny}}",
            Some("revocationList.name requires modules.revocation-format.enabled."),
        ),
        ("{}", "{labels: {a: b}}", Some("settings.labels requires modules.default-metadata.enabled")),
        ("{}", "{labels: {}, validations: [], variables: null}", None),
        (only_quotas, "{airGapped: true}", Some("settings.airGapped requires")),
        (only_quotas, "{airGapped: false, platformNamespaces: null}", None),
        (only_quotas, "{platformNamespaces: []}", Some("settings.platformNamespaces requires")),
        (only_quotas, "{trustedRegistries: []}", Some("settings.trustedRegistries requires")),
        ("{}", &validation(""), Some("settings.validations requires modules.custom-rules.enabled")),
        (CUSTOM_RULES, &validation(""), None),
        (CUSTOM_RULES, &validation("MCPGGateway, NetworkPolicy, networking.k8s.io/Ingress, Index"), None),
        (CUSTOM_RULES, &validation("MCPGGateway, MCPGRoute"), Some("validations[0] names the kind MCPGRoute")),
        (CUSTOM_RULES, &validation("extensions/Ingress"), Some("the kind extensions/Ingress")),
        (CUSTOM_RULES, "{validations: [{expression: 'true'}], rules: {custom.0: warn}}", None),
        (
            CUSTOM_RULES,
            "{validations: [{expression: 'true'}], rules: {custom.1: warn}}",
            Some("custom.1 is not the id"),
        ),
        ("{}", "{exceptions: [{rule: custom.mine, reason: x}]}", Some("custom.mine is not the id")),
    ] {
        let output = kubewarden::render_chart(&format!("{REGISTRY}modules: {modules}\nsettings: {settings}")).unwrap();
        assert_eq!(output.succeeded, expected_error.is_none(), "{settings}: {}", output.stderr);
        assert!(output.stderr.contains(expected_error.unwrap_or_default()), "{settings}: {}", output.stderr);
    }
}

#[test]
fn release_name_is_rejected_above_38_characters() {
    for (length, is_valid) in [(38, true), (39, false)] {
        let mut helm = tool_command("helm").unwrap();
        let output = run_command(
            helm.args(["template", &"x".repeat(length), "--values=-"]).arg(kubewarden::chart_path()),
            REGISTRY,
        );
        let output = output.unwrap();
        assert_eq!((output.succeeded, output.stderr.contains("at most 38 characters")), (is_valid, !is_valid));
    }
}

#[test]
fn schema_and_modules_accept_same_settings() {
    for (settings, expected_error) in [
        ("{rules: {'*': warn, quota.replicas: ignore}, airGapped: true}", None),
        ("{rules: {custom.mine: deny}, validations: [{id: custom.mine, expression: 'true'}]}", None),
        ("{rules: null, trustedRegistries: null, requiredCapabilities: {a: [b], c: null}}", None),
        ("{rules: {quota.replicas: null}}", None),
        ("{exceptions: [{rule: quota.routes, reason: x, name: null, until: 2027-03-01T00:00:00Z}]}", None),
        ("{exceptions: [{rule: quota.replicas, reason: x, until: '2027-03-01T00:00:00.5+02:00'}]}", None),
        ("{airgapped: true}", Some("'airgapped' not allowed")),
        ("{airGapped: 'true'}", Some("at '/settings/airGapped'")),
        ("{rules: {quota.replica: warn}}", Some("'quota.replica' not allowed")),
        ("{rules: {lookup.failed: warn}}", Some("'lookup.failed' not allowed")),
        ("{rules: {quota.replicas: off}}", Some("at '/settings/rules/quota.replicas'")),
        ("{rules: {custom.mine: allow}}", Some("at '/settings/rules/custom.mine'")),
        ("{exceptions: [{rule: quota.replica, reason: x}]}", Some("at '/settings/exceptions/0/rule'")),
        ("{exceptions: [{rule: object.malformed, reason: x}]}", Some("at '/settings/exceptions/0/rule'")),
        ("{exceptions: [{rule: quota.replicas}]}", Some("missing property 'reason'")),
        ("{exceptions: [{rule: quota.replicas, reason: ' '}]}", Some("at '/settings/exceptions/0/reason'")),
        ("{exceptions: [{rule: custom.0, reason: x, until: 2027-03-01}]}", Some("at '/settings/exceptions/0/until'")),
        ("{exceptions: [{rule: custom.0, reason: x, until: '2027-02-30T00:00:00Z'}]}", Some("/until'")),
        ("{trustedRegistries: [null]}", Some("at '/settings/trustedRegistries/0'")),
    ] {
        let document = mcpg_yaml::parse_documents(settings).unwrap().remove(0);
        assert_eq!(
            registry::parse_settings(&document, &[]).is_ok(),
            expected_error.is_none(),
            "the modules disagree on {settings}"
        );

        let output =
            kubewarden::render_chart(&format!("{REGISTRY}modules: {CUSTOM_RULES}\nsettings: {settings}")).unwrap();
        assert_eq!(output.succeeded, expected_error.is_none(), "Helm disagrees on {settings}: {}", output.stderr);
        assert!(output.stderr.contains(expected_error.unwrap_or_default()), "{settings}: {}", output.stderr);
    }
}
