//! Where the CLI finds the `namespaceObject` and the `gateway` of a custom rule, and what it reports without them.

use anyhow::Result;
use serde_json::json;

use crate::cluster::start_cluster_with_crds;
use crate::support::{CliOutput, TestRepository, build_gateway, build_tenant, read_fixture};

const GOLD_SETTINGS: &str = "validations: [{id: custom.gold, kinds: [ConfigMap], expression: \"namespaceObject.metadata.labels.tier == 'gold'\"}]";
const GATEWAY_SETTINGS: &str = "
rules: {'*': ignore, custom.spare: deny, change.breaks: warn}
validations: [{id: custom.spare, kinds: [MCPGRoute], expression: gateway.spec.replicas > 1}]";

const CONFIG_MAP: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: web, namespace: shop}\n";
const ROUTE: &str = "\
apiVersion: mcpg.dev/v1alpha1
kind: MCPGRoute
metadata: {name: invoices, namespace: payments}
spec: {gatewayRef: {name: checkout}, match: {tools: [{id: invoices.list}]}}
";

fn build_namespace(tier: &str) -> String {
    format!("apiVersion: v1\nkind: Namespace\nmetadata: {{name: shop, labels: {{tier: '{tier}'}}}}\n")
}

fn run_check(checked: &[&str], context: &[&str], settings: &str) -> CliOutput {
    let tenant = build_tenant(3);
    let [checked, context] = [checked, &[context, &[&tenant]].concat()].map(|manifests| manifests.join("---\n"));
    TestRepository::new([("checked.yaml", checked), ("context.yaml", context), ("settings.yaml", settings.into())])
        .run_check("checked.yaml --context context.yaml --settings settings.yaml")
}

#[test]
fn namespace_comes_from_checked_files_or_context() {
    run_check(&[CONFIG_MAP, &build_namespace("gold")], &[], GOLD_SETTINGS).assert_findings(0, &[]);
    run_check(&[CONFIG_MAP], &[&build_namespace("gold")], GOLD_SETTINGS).assert_findings(0, &[]);
    run_check(&[CONFIG_MAP], &[&build_namespace("free")], GOLD_SETTINGS)
        .assert_findings(1, &["deny custom.gold checked.yaml:1:1"]);
}

#[test]
fn absent_namespace_is_an_error_if_a_denying_rule_needs_it() {
    run_check(&[CONFIG_MAP], &[], GOLD_SETTINGS).assert_error(
        "a custom rule reads the Namespace \"shop\", which is not among the objects. Add it to the files",
    );
    run_check(&[CONFIG_MAP], &[], &format!("{GOLD_SETTINGS}\nrules: {{custom.gold: warn}}"))
        .assert_findings(0, &["warn lookup.failed checked.yaml:3:34"]);
}

#[test]
fn validation_without_kinds_skips_namespace_that_is_only_looked_up() {
    let namespace = build_namespace("gold").replace("shop", "payments");
    let settings = GOLD_SETTINGS.replace("kinds: [ConfigMap], ", "");
    run_check(&[&build_gateway(1), &namespace], &[], &settings).assert_findings(0, &[]);
}

#[test]
fn wildcard_policy_selects_neither_configuration_files_nor_objects_for_top_level() {
    let settings = "
validations: [{expression: object.kind == 'MCPGGateway'}]
policies:
  - name: any
    matchConstraints: {resourceRules: [{apiGroups: ['*'], apiVersions: ['*'], operations: ['*'], resources: ['*']}]}
    validations: [{expression: has(object.metadata)}]";
    let configuration = "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n";
    run_check(&[&build_gateway(1), CONFIG_MAP, configuration], &[], settings).assert_findings(0, &[]);
}

#[test]
fn changed_namespace_or_gateway_reports_dependent_that_it_breaks() {
    run_check(&[&build_namespace("free")], &[CONFIG_MAP, &build_namespace("gold")], GOLD_SETTINGS)
        .assert_findings(0, &["warn change.breaks context.yaml:1:1"]);
    run_check(&[&build_gateway(1)], &[ROUTE, &build_gateway(2)], GATEWAY_SETTINGS)
        .assert_findings(0, &["warn change.breaks context.yaml:1:1"]);
}

#[test]
fn unknown_value_of_looked_up_object_skips_rule() {
    let output = run_check(&[CONFIG_MAP], &[&build_namespace("${TIER}")], GOLD_SETTINGS);
    let expected = json!(["ConfigMap shop/web (the variable TIER is needed by custom.gold)"]);
    assert_eq!(output.assert_findings(0, &[]).get_note_examples("placeholder"), expected);

    run_check(&[ROUTE], &[&build_gateway("${COUNT}")], GATEWAY_SETTINGS).assert_error(
        "the variable COUNT is unknown, so MCPGRoute payments/invoices could not be checked against custom.spare",
    );
}

#[test]
fn unknown_namespace_name_skips_policy_that_selects_by_name() {
    let settings = "
policies:
  - name: shop
    matchConstraints:
      resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}]
      namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: shop}}
    validations: [{expression: 'false'}]";
    run_check(&[CONFIG_MAP], &[], settings).assert_findings(1, &["deny custom.shop.0 checked.yaml:1:1"]);

    let output = run_check(&[&CONFIG_MAP.replace("shop", "'${NAMESPACE}'")], &[], settings);
    let note = output.assert_findings(0, &[]).get_note_examples("placeholder");
    assert!(note.to_string().contains("the variable NAMESPACE is needed by custom.shop.0"), "{note}");
}

/// The assertions share one API server, because it takes seconds to start.
#[test]
fn cluster_and_snapshot_supply_what_rules_look_up() -> Result<()> {
    let server = start_cluster_with_crds()?;
    let gateway = build_gateway(1).replace("  name:", "  labels: {zone: west}\n  name:") + "    api_token: hunter2\n";
    let goose = "{apiVersion: example.com/v1, kind: Goose, metadata: {name: gander, namespace: shop}}\n";
    server.apply(&read_fixture("custom-policies/cluster.yaml"))?;
    server.apply(&[&build_namespace("free"), &build_tenant(3), &gateway, goose].join("---\n"))?;
    let settings = "
rules: {'*': ignore, custom.zone: deny, custom.gold.0: deny}
validations: [{id: custom.zone, kinds: [MCPGRoute], expression: \"gateway.metadata.labels.zone == 'east'\"}]
policies:
  - name: gold
    matchConstraints:
      resourceRules: [{apiGroups: ['*'], apiVersions: ['*'], operations: [CREATE], resources: [geese, services]}]
    validations: [{expression: \"namespaceObject.metadata.labels.tier == 'gold'\"}]";
    let checked = [ROUTE, &CONFIG_MAP.replace("ConfigMap", "Service")].join("---\n");
    let repository = TestRepository::new([("settings.yaml", settings), ("checked.yaml", &checked)])
        .with_cluster(server.kubeconfig());

    repository
        .run_cli("audit --format json --settings settings.yaml")
        .assert_findings(1, &["deny custom.gold.0 kubernetes", "deny custom.gold.0 gander"]);
    let expected = ["deny custom.zone checked.yaml:1:1", "deny custom.gold.0 checked.yaml:6:1"];
    repository.run_check("checked.yaml --cluster --settings settings.yaml").assert_findings(1, &expected);

    let check_with_snapshot = |arguments: &str| {
        repository.write_file("snapshot.json", repository.run_cli(&format!("snapshot {arguments}")).expect_success());
        repository.run_check("checked.yaml --context snapshot.json --settings settings.yaml")
    };
    check_with_snapshot("--settings settings.yaml").assert_findings(1, &expected);
    assert!(!repository.read_file("snapshot.json").contains("hunter2"));
    check_with_snapshot("")
        .assert_error("the stored Namespace objects, which the snapshot lacks")
        .assert_error("metadata.labels.zone of the stored MCPGGateway payments/checkout, which the snapshot lacks");
    assert!(!repository.read_file("snapshot.json").contains("/Namespace"));
    Ok(())
}
