//! The limit on the replicas of a gateway.

use crate::engine::{Applicability, Checker, Correction, Fix, Violation, define_rules};
use crate::model::gateway::{self, Gateway};
use crate::model::tenant;
use crate::report;
use crate::value::Node;

define_rules! {
    check check_replica_quota for [gateway::RESOURCE] reads [tenant::QUOTAS_BY_NAMESPACE] {
        Deny REPLICA_QUOTA = "quota.replicas" {
            enforced_upstream: true,
            description: "A gateway can run more replicas than its tenant's `maxReplicasPerGateway`, by `replicas` or \
                          by autoscaling.",
            rationale: "One tenant could consume the capacity that all tenants share.",
            fixes: [Unsafe],
            invalid: "spec: {replicas: 5}",
            valid: "spec: {replicas: 3}",
        }
    }
}

fn check_replica_quota(checker: &mut Checker, object: Node) {
    let (max_replicas, field) = Gateway(object).max_replicas();
    let Some(owners) = checker.lookup(&tenant::QUOTAS_BY_NAMESPACE, &[checker.namespace()]) else { return };
    if let Some(limit) = owners.find_min_limit(&|quotas| quotas.replicas).filter(|&limit| max_replicas > limit) {
        report!(
            checker,
            REPLICA_QUOTA,
            field,
            "this gateway can scale to {max_replicas}, but its tenant's replica limit is {limit}",
            "Lower it to {limit}, or ask the platform team to raise maxReplicasPerGateway.",
            Violation::default().with_magnitude(max_replicas),
            fix = lower_replicas(Gateway(object), limit)
        );
    }
}

/// Returns the fix that sets each replica count of `gateway` that exceeds `limit` to `limit`.
fn lower_replicas(gateway: Gateway, limit: i64) -> Fix {
    let bounds =
        gateway.autoscaling().map(|autoscaling| ["minReplicas", "maxReplicas"].map(|key| autoscaling.get(key)));
    let counts = [gateway.0.get("spec.replicas")].into_iter().chain(bounds.into_iter().flatten());
    let excessive_counts = counts.filter(|count| count.as_i64().is_some_and(|count| count > limit));
    let corrections = excessive_counts.map(|count| Correction::set(count, limit)).collect();
    Fix { applicability: Applicability::Unsafe, corrections }
}
