//! A gateway's cloud workload identity.

use crate::engine::{Checker, Violation, define_rules};
use crate::model::gateway;
use crate::report;
use crate::value::Node;

define_rules! {
    check check_workload_identity for [gateway::RESOURCE] {
        Deny ONE_PROVIDER = "gateway.workloadIdentity.oneOf" {
            enforced_upstream: true,
            description: "`workloadIdentity` has more than one of `aws`, `gcp`, `azure` and `spiffe`.",
            rationale: "A gateway has one service account, and so one identity.",
            invalid: "spec: {workloadIdentity: {azure: {clientId: checkout}, gcp: {googleServiceAccount: checkout}}}",
            valid: "spec: {workloadIdentity: {azure: {clientId: checkout}}}",
        }
    }
}

fn check_workload_identity(checker: &mut Checker, gateway: Node) {
    let identity = gateway.get("spec.workloadIdentity");
    let providers =
        ["aws", "gcp", "azure", "spiffe"].into_iter().filter(|name| identity.get(name).as_object().is_some());
    if let count @ 2.. = providers.clone().count() {
        report!(
            checker,
            ONE_PROVIDER,
            identity,
            "sets {count} providers",
            "Keep one of them.",
            Violation::default().with_members(providers.clone())
        );
    }
}
