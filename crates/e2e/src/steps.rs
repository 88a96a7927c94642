//! The steps of the end-to-end test.

use std::fs;

use anyhow::{Result, ensure};
use mcpg_testbed::kubewarden::RELEASE;
use mcpg_testbed::{read_yaml_directory, repository_path};

use crate::cluster::E2eCluster;
use crate::denial_cases::{DENIAL_CASES, DenialCase, MALFORMED_HASH, TOO_MANY_REPLICAS, include_scenario};

const ADMITTED: bool = true;
const DENIED: bool = false;

/// A gateway with two violations, which is stored before the policies are installed.
const LEGACY_GATEWAY: &str = "--namespace=payments-staging mcpggateway/legacy";
const LEGACY_MANIFEST: &str = "
apiVersion: mcpg.dev/v1alpha1
kind: MCPGGateway
metadata: {name: legacy, namespace: payments-staging, finalizers: [mcpg.dev/operator]}
spec: {image: {tag: 1.0.0}, config: {}, replicas: 8, service: {port: 70000}}";

const CHECKOUT_GATEWAY: &str = "--namespace=payments mcpggateway/checkout";
const INVOICES_ROUTE: &str = "--namespace=payments mcpgroute/invoices";
const PAPERS_ROUTE: &str = "--namespace=research mcpgroute/papers";
const REVOCATION_LIST: &str = "mcpgrevocationlist/cluster-default";

pub(crate) fn install_chart(cluster: &mut E2eCluster) -> Result<()> {
    cluster.apply(LEGACY_MANIFEST)?.expect_success()?;
    cluster.install_chart("")?;
    // Wait for both webhooks: until they are active, every object is admitted.
    assert_denied(cluster, &MALFORMED_HASH, MALFORMED_HASH.module)?;
    cluster.dry_run_until(&LEGACY_MANIFEST.replace("legacy", "new"), DENIED, &["[gateway.service]"])
}

pub(crate) fn test_least_privilege(cluster: &mut E2eCluster) -> Result<()> {
    ensure!(cluster.is_server_authorized("watch mcpgtenants")?, "the service account cannot watch mcpgtenants");
    for action in ["update mcpgtenants", "list secrets", "list pods"] {
        ensure!(!cluster.is_server_authorized(action)?, "the service account can {action}");
    }
    Ok(())
}

pub(crate) fn test_example_platform(cluster: &mut E2eCluster) -> Result<()> {
    cluster.apply(&read_yaml_directory("examples/platform")?)?.expect_success().map(drop)
}

pub(crate) fn test_default_denials(cluster: &mut E2eCluster) -> Result<()> {
    let select_webhook =
        |case: &DenialCase| if case.module == MALFORMED_HASH.module { case.module } else { "mcpg-all" };
    DENIAL_CASES.iter().try_for_each(|case| assert_denied(cluster, case, select_webhook(case)))
}

pub(crate) fn test_hash_mutation(cluster: &mut E2eCluster) -> Result<()> {
    cluster.apply(include_scenario!("06-hash-is-patched"))?.expect_success()?;
    let stored =
        cluster.run_kubectl(&format!("get {REVOCATION_LIST} --output=jsonpath={{.spec}}"), "")?.expect_success()?;
    assert_contains(&stored, "1130e816aecb6fbba461a6204a4be577b30860b71558b129897f47ab569afef5")
}

pub(crate) fn test_warning(cluster: &mut E2eCluster) -> Result<()> {
    cluster.dry_run_until(include_scenario!("07-route-without-gateway"), ADMITTED, &["Warning: [route.gateway.exists]"])
}

pub(crate) fn test_incremental_repair(cluster: &mut E2eCluster) -> Result<()> {
    assert_contains(&cluster.patch(LEGACY_GATEWAY, "spec: {replicas: 9}")?.expect_failure()?, "[quota.replicas]")?;

    let lowered = patch_and_get_warnings(cluster, LEGACY_GATEWAY, "spec: {replicas: 5}")?;
    assert_contains(&lowered, "Warning: [quota.replicas]")?;
    assert_contains(&lowered, "Warning: [gateway.service]")?;

    let within_quota = patch_and_get_warnings(cluster, LEGACY_GATEWAY, "spec: {replicas: 1}")?;
    assert_contains(&within_quota, "Warning: [gateway.service]")?;
    ensure!(!within_quota.contains("[quota.replicas]"), "a repaired violation is still reported: {within_quota}");

    // The object can be deleted although one violation remains.
    delete_and_finalize(cluster, LEGACY_GATEWAY)
}

pub(crate) fn test_route_deletion(cluster: &mut E2eCluster) -> Result<()> {
    let deletion = format!("delete {INVOICES_ROUTE}");
    let denial = cluster.run_kubectl(&deletion, "")?.expect_failure()?;
    assert_contains(
        &denial,
        "mcpg-all-delete-protect.kubewarden.admission\" denied the request: [route.tools.exposed]",
    )?;

    cluster
        .run_kubectl(&format!("annotate {INVOICES_ROUTE} mcpg-policies/allow-exposure=true"), "")?
        .expect_success()?;
    let output = cluster.run_kubectl(&deletion, "")?;
    assert_contains(&output.stderr, "Warning: [route.tools.exposed]")?;
    output.expect_success()?;
    // Later steps need the route.
    cluster.apply(&fs::read_to_string(repository_path("examples/platform/payments.yaml"))?)?.expect_success().map(drop)
}

/// Sends the request with which the namespace controller empties a terminating namespace.
pub(crate) fn test_collection_deletion(cluster: &mut E2eCluster) -> Result<()> {
    let output = cluster.run_kubectl("delete --raw /apis/mcpg.dev/v1alpha1/namespaces/research/mcpgroutes", "")?;
    assert_contains(&output.expect_failure()?, "[route.tools.exposed]")
}

pub(crate) fn test_metadata_padding(cluster: &mut E2eCluster) -> Result<()> {
    let pad_route = |kibibytes: usize| {
        cluster.patch(PAPERS_ROUTE, &format!("metadata: {{annotations: {{padding: {}}}}}", "x".repeat(kibibytes << 10)))
    };
    assert_contains(&pad_route(200)?.expect_failure()?, "[object.size]")?;
    // The steps in an outage need a route whose metadata is above the threshold for evaluation.
    pad_route(8)?.expect_success()?;
    cluster.patch(PAPERS_ROUTE, "metadata: {finalizers: [mcpg.dev/operator]}")?.expect_success().map(drop)
}

pub(crate) fn test_outage_fails_closed(cluster: &mut E2eCluster) -> Result<()> {
    cluster.stop_server();
    assert_contains(
        &cluster.apply(include_scenario!("07-route-without-gateway"))?.expect_failure()?,
        "failed calling webhook",
    )?;
    assert_contains(
        &cluster.patch(CHECKOUT_GATEWAY, "spec: {replicas: 3}")?.expect_failure()?,
        "failed calling webhook",
    )
}

pub(crate) fn test_revocation_during_outage(cluster: &mut E2eCluster) -> Result<()> {
    let hash = "c".repeat(64);
    let patch = format!("[{{op: add, path: /spec/revocations/-, value: {{artifactSha256: {hash}, reason: leaks}}}}]");
    let command = format!("patch {REVOCATION_LIST} --type=json --patch-file=/dev/stdin --output=yaml");
    assert_contains(&cluster.run_kubectl(&command, &patch)?.expect_success()?, &hash)
}

pub(crate) fn test_deletion_during_outage(cluster: &mut E2eCluster) -> Result<()> {
    delete_and_finalize(cluster, PAPERS_ROUTE)
}

pub(crate) fn test_monitor_mode(cluster: &mut E2eCluster) -> Result<()> {
    cluster.install_chart("mode: monitor")?;
    // Warnings are still returned, which shows that the module runs.
    test_warning(cluster)?;
    cluster.dry_run_until(TOO_MANY_REPLICAS.manifest, ADMITTED, &["replicas: 8"])
}

pub(crate) fn test_exception(cluster: &mut E2eCluster) -> Result<()> {
    cluster
        .install_chart("settings: {exceptions: [{rule: quota.replicas, namespace: payments, reason: launch week}]}")?;
    cluster.dry_run_until(TOO_MANY_REPLICAS.manifest, ADMITTED, &["Warning: [quota.replicas]", "launch week"])
}

pub(crate) fn test_individual_modules(cluster: &mut E2eCluster) -> Result<()> {
    let enabled = DENIAL_CASES.map(|case| format!("{}: {{enabled: true}}", case.module)).join(", ");
    cluster.install_chart(&format!("modules: {{mcpg-all: {{enabled: false}}, {enabled}}}"))?;
    DENIAL_CASES.iter().try_for_each(|case| assert_denied(cluster, case, case.module))
}

pub(crate) fn test_any_kind_modules(cluster: &mut E2eCluster) -> Result<()> {
    cluster.install_chart(
        r#"
modules:
  mcpg-all: {enabled: false}
  custom-rules: {enabled: true, kinds: [{apiVersion: v1, resource: configmaps}]}
  default-metadata: {enabled: true, kinds: [{apiVersion: v1, resource: configmaps}]}
settings:
  labels: {cost-centre: platform}
  validations:
    - id: custom.notResearch
      expression: tenant == null || tenant.metadata.name != 'research'
"#,
    )?;
    let config_map =
        |namespace| format!("apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: x, namespace: {namespace}}}");
    cluster.dry_run_until(&config_map("research"), DENIED, &["[custom.notResearch]"])?;
    cluster.dry_run_until(&config_map("payments"), ADMITTED, &["cost-centre: platform"])
}

/// Checks that the webhook of the module `webhook_module` denies `case`.
fn assert_denied(cluster: &E2eCluster, case: &DenialCase, webhook_module: &str) -> Result<()> {
    let denial = format!(r#"{RELEASE}-{webhook_module}-protect.kubewarden.admission" denied the request"#);
    cluster.dry_run_until(case.manifest, DENIED, &[&denial, &format!("[{}]", case.rule_id)])
}

/// Applies `patch` to `object`, checks that it is admitted, and returns the warnings.
fn patch_and_get_warnings(cluster: &E2eCluster, object: &str, patch: &str) -> Result<String> {
    let output = cluster.patch(object, patch)?;
    ensure!(output.succeeded, "{}", output.stderr);
    Ok(output.stderr)
}

/// Deletes `object`, and removes its finalizer as the operator would.
fn delete_and_finalize(cluster: &E2eCluster, object: &str) -> Result<()> {
    cluster.run_kubectl(&format!("delete {object} --wait=false"), "")?.expect_success()?;
    cluster.patch(object, "metadata: {finalizers: null}")?.expect_success()?;
    assert_contains(&cluster.run_kubectl(&format!("get {object}"), "")?.expect_failure()?, "NotFound")
}

pub(crate) fn assert_contains(output: &str, expected: &str) -> Result<()> {
    ensure!(output.contains(expected), "expected {expected:?} in: {output}");
    Ok(())
}
