//! Tests the chart and the built modules end to end, with a real kube-apiserver, policy-server and kubectl.

mod cluster;
mod custom_policies;
mod denial_cases;
mod doctor;
mod guide;
mod rollout;
mod steps;

use anyhow::{Context, Result};
use mcpg_testbed::kubewarden::Kubewarden;
use mcpg_testbed::{ApiServer, PolicyServer};

use crate::cluster::E2eCluster;

/// A description of the expected behavior, and the function that tests it.
type Step = (&'static str, fn(&mut E2eCluster) -> Result<()>);

/// Each step starts from the cluster state that the previous step left.
const STEPS: &[Step] = &[
    ("the chart installs, and its policies load under its service account", steps::install_chart),
    ("the service account can read only the kinds that the modules look up", steps::test_least_privilege),
    ("the example platform is admitted", steps::test_example_platform),
    ("with the default values, a violation of each core module is denied", steps::test_default_denials),
    ("doctor passes", doctor::test_default_installation),
    ("doctor fails when a webhook is changed or removed", doctor::test_removed_webhook),
    ("a hash is patched", steps::test_hash_mutation),
    ("a warning reaches the terminal", steps::test_warning),
    ("an invalid object is repaired incrementally, and its finalizer is removed", steps::test_incremental_repair),
    ("a route's DELETE is denied, and admitted once it is annotated", steps::test_route_deletion),
    ("a DELETE of all routes of a namespace is denied", steps::test_collection_deletion),
    ("an UPDATE that only pads a route's metadata is denied", steps::test_metadata_padding),
    ("with the server stopped, a tenant's writes fail closed", steps::test_outage_fails_closed),
    ("with the server stopped, a revocation is admitted", steps::test_revocation_during_outage),
    ("with the server stopped, a route is deleted and its finalizer is removed", steps::test_deletion_during_outage),
    ("in monitor mode, a violation is admitted", steps::test_monitor_mode),
    ("in monitor mode, doctor passes", doctor::test_monitor_mode),
    ("with changed rule levels, doctor passes", doctor::test_changed_levels),
    ("an exception in the values waives a denial", steps::test_exception),
    ("installed individually, each core module denies its own violation", steps::test_individual_modules),
    ("doctor tests each individually installed module", doctor::test_individual_modules),
    ("modules for any kind evaluate and patch the kinds in the values", steps::test_any_kind_modules),
    ("doctor tests the modules for any kind", doctor::test_any_kind_modules),
    ("custom policies read their params, the Namespace and the gateway", custom_policies::test_lookups),
    ("custom policies deny a DELETE, a finalizer's removal and a subresource", custom_policies::test_other_requests),
    ("doctor tests a custom policy that reads the Namespace", doctor::test_custom_policies),
];

/// The sections of `docs/roll-out.md`, on a cluster of their own.
const ROLLOUT_STEPS: &[Step] =
    &[("the commands of the rollout guide lead from an audit to enforcement", rollout::follow_guide)];

fn main() -> Result<()> {
    println!("Using {}", PolicyServer::find_executable()?.display());
    for steps in [ROLLOUT_STEPS, STEPS] {
        let api_server = ApiServer::start()?;
        let mut cluster = E2eCluster::new(&api_server, Kubewarden::install(&api_server)?)?;
        for (description, step) in steps {
            step(&mut cluster).with_context(|| format!("FAILED: {description}"))?;
            println!("ok  {description}");
        }
    }
    println!("\nAll {} steps passed.", ROLLOUT_STEPS.len() + STEPS.len());
    Ok(())
}
