//! Follows the rollout guide on a platform that violates the rules.

use anyhow::{Result, ensure};

use crate::cluster::E2eCluster;
use crate::guide::Guide;
use crate::steps::assert_contains;

/// Each has five objects.
const TENANT_COUNT: usize = 40;

/// Every second tenant, starting with `payments`, has two denials that no safe fix removes.
const DENIAL_COUNT: usize = TENANT_COUNT;

const UPPERCASE_HASH: &str = "1130E816AECB6FBBA461A6204A4BE577B30860B71558B129897F47AB569AFEF5";

pub(crate) fn follow_guide(cluster: &mut E2eCluster) -> Result<()> {
    let guide = Guide::open()?;
    let manifests = (0..TENANT_COUNT).map(build_tenant_manifests).collect::<String>() + &build_revocation_list();
    guide.write_file("manifests/platform.yaml", &manifests)?;
    cluster.apply(&manifests)?.expect_success()?;

    let audits = guide.run_section(cluster, "1. Audit")?;
    ensure!(audits.iter().all(|audit| !audit.succeeded && audit.stderr.is_empty()), "{audits:?}");
    assert_contains(&audits[0].stdout, "quota.replicas")?;
    assert_contains(&guide.read_file("audit.html")?, "team-38")?;
    let tenant_report = guide.read_file("payments.md")?;
    ensure!(tenant_report.contains("quota.replicas") && !tenant_report.contains("team-"), "{tenant_report}");

    guide.run_section(cluster, "2. Monitor")?;
    guide.run_section(cluster, "3. Warn")?;
    cluster.dry_run_until(&build_gateway("payments", "api", 600, 80), true, &["Warning: [quota.replicas]"])?;

    let checks = guide.run_section(cluster, "4. Fix")?;
    assert_contains(&guide.read_file("manifests/platform.yaml")?, &UPPERCASE_HASH.to_lowercase())?;
    assert_contains(&checks[1].stdout, "+  replicas: 3")?;

    guide.run_section(cluster, "5. Waive")?.remove(0).expect_success()?;
    assert_exception_count(&guide, DENIAL_COUNT)?;

    guide.run_section(cluster, "6. Enforce")?;
    cluster.dry_run_until(&build_gateway("payments", "api", 600, 80), false, &["Its exception covers at most 6."])?;
    cluster.dry_run_until(&build_gateway("payments", "new", 6, 80), false, &["[quota.replicas]"])?;
    // Without a stored object, only the exception admits the violation.
    cluster.run_kubectl("delete --namespace=payments mcpggateway/api", "")?.expect_success()?;
    assert_contains(&cluster.apply(&build_gateway("payments", "api", 6, 80))?.stderr, "Waived: existed before")?;

    cluster.apply(&build_gateway("payments", "api", 3, 80))?.expect_success()?;
    guide.run_section(cluster, "7. Prune")?;
    assert_exception_count(&guide, DENIAL_COUNT - 1)
}

fn assert_exception_count(guide: &Guide, expected: usize) -> Result<()> {
    let values = guide.read_file("values.yaml")?;
    ensure!(values.matches("- rule: ").count() == expected, "expected {expected} exceptions in: {values}");
    Ok(())
}

fn build_tenant_manifests(index: usize) -> String {
    let name = if index == 0 { "payments".into() } else { format!("team-{index}") };
    let (replica_count, port) = if index.is_multiple_of(2) { (6, 70_000) } else { (3, 80) };
    let tenant = format!(
        "---
apiVersion: v1
kind: Namespace
metadata: {{name: {name}}}
---
apiVersion: mcpg.dev/v1alpha1
kind: MCPGTenant
metadata: {{name: {name}}}
spec:
  namespaces: [{name}]
  allowedPlugins: [{{registryPrefix: registry.example.com/approved/}}]
  identityAttribute: {{key: tenant, value: {name}}}
  quotas: {{maxReplicasPerGateway: 3}}
"
    );
    let gateways = [("api", replica_count, 80), ("batch", 1, port), ("internal", 1, 80)];
    tenant + &gateways.map(|(gateway, replica_count, port)| build_gateway(&name, gateway, replica_count, port)).concat()
}

fn build_gateway(namespace: &str, name: &str, replica_count: u32, port: u32) -> String {
    format!(
        "---
apiVersion: mcpg.dev/v1alpha1
kind: MCPGGateway
metadata: {{name: {name}, namespace: {namespace}}}
spec:
  replicas: {replica_count}
  image: {{tag: 1.0.0}}
  service: {{port: {port}}}
  config: {{cluster: {{kind: redis, url: 'rediss://redis:6380'}}}}
"
    )
}

fn build_revocation_list() -> String {
    format!(
        "---
apiVersion: mcpg.dev/v1alpha1
kind: MCPGRevocationList
metadata: {{name: cluster-default}}
spec:
  version: 1
  revocations:
    - {{artifactSha256: {UPPERCASE_HASH}, reason: leaks tokens, revokedAt: '2027-01-01T00:00:00Z'}}
"
    )
}
