//! The steps that test `mcpg-policy doctor`.

use anyhow::{Context, Result};
use mcpg_testbed::kubewarden::RELEASE;
use mcpg_testbed::wait_until;

use crate::cluster::E2eCluster;
use crate::denial_cases::DENIAL_CASES;

pub(crate) fn test_default_installation(cluster: &mut E2eCluster) -> Result<()> {
    assert_core_modules_deny(cluster, &["verified route-acceptance denied a violation of route.tools.exposed"])
}

pub(crate) fn test_removed_webhook(cluster: &mut E2eCluster) -> Result<()> {
    let configuration = format!("validatingwebhookconfiguration/clusterwide-{RELEASE}-mcpg-all-protect");
    let manifest = cluster.run_kubectl(&format!("get {configuration} --output=json"), "")?.expect_success()?;
    let unmatched_rules = r#"[{op: replace, path: /webhooks/0/rules/0/resources, value: [others]}]"#;
    cluster
        .run_kubectl(&format!("patch {configuration} --type=json --patch-file=/dev/stdin"), unmatched_rules)?
        .expect_success()?;
    run_doctor_until(cluster, 1, &["failed quota-caps admitted a violation of"])?;

    cluster.run_kubectl(&format!("delete {configuration}"), "")?.expect_success()?;
    run_doctor_until(cluster, 1, &["failed quota-caps its webhook is not registered", "verified revocation-format"])?;

    cluster.run_kubectl("create --filename=-", &manifest)?.expect_success()?;
    test_default_installation(cluster)
}

pub(crate) fn test_monitor_mode(cluster: &mut E2eCluster) -> Result<()> {
    run_doctor_until(cluster, 0, &["verified route-acceptance warned of", "skipped quota-caps monitor mode"])
}

pub(crate) fn test_changed_levels(cluster: &mut E2eCluster) -> Result<()> {
    cluster.install_chart("settings: {rules: {'*': ignore, gateway.pdb: deny, quota.replicas: warn}}")?;
    let expected = [
        "verified gateway-spec denied a violation of gateway.pdb",
        "verified quota-caps warned of a violation of quota.replicas",
        "skipped plugin-trust no canary violates its rules",
    ];
    run_doctor_until(cluster, 0, &expected)
}

pub(crate) fn test_individual_modules(cluster: &mut E2eCluster) -> Result<()> {
    assert_core_modules_deny(cluster, &[&format!("{RELEASE}-quota-caps-protect verified quota-caps")])
}

pub(crate) fn test_any_kind_modules(cluster: &mut E2eCluster) -> Result<()> {
    let expected =
        ["verified custom-rules denied a violation of custom.notResearch", "verified default-metadata patched"];
    run_doctor_until(cluster, 0, &expected)
}

pub(crate) fn test_custom_policies(cluster: &mut E2eCluster) -> Result<()> {
    run_doctor_until(cluster, 0, &["verified custom-rules denied a violation of custom.size.0"])
}

/// Checks that `doctor` passes with a denial by each core module, and also prints `other_lines`.
fn assert_core_modules_deny(cluster: &E2eCluster, other_lines: &[&str]) -> Result<()> {
    let lines = DENIAL_CASES.map(|case| format!("verified {} denied", case.module));
    run_doctor_until(cluster, 0, &Vec::from_iter(lines.iter().map(String::as_str).chain(other_lines.iter().copied())))
}

/// Repeats `doctor` until it exits with `exit_code` and prints all of `expected`, in which one space matches several.
///
/// The API server applies a change to its webhooks asynchronously.
fn run_doctor_until(cluster: &E2eCluster, exit_code: i32, expected: &[&str]) -> Result<()> {
    let mut last_output = String::new();
    let result = wait_until(&format!("doctor exits with {exit_code} and prints {expected:?}"), || {
        let output = cluster.cli_command()?.arg("doctor").output().context("cannot start mcpg-policy")?;
        last_output = String::from_utf8([output.stdout, output.stderr].concat())?;
        let report = Vec::from_iter(last_output.split_whitespace()).join(" ");
        Ok(output.status.code() == Some(exit_code) && expected.iter().all(|line| report.contains(line)))
    });
    result.with_context(|| format!("the last output of doctor:\n{last_output}"))
}
