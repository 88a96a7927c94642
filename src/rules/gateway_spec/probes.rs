//! A gateway's liveness, readiness and startup probes.

use crate::engine::{Checker, Correction, Fix, define_rules};
use crate::model::gateway;
use crate::report;
use crate::rules::field_checks::check_minimum;
use crate::value::Node;

define_rules! {
    check check_probes for [gateway::RESOURCE] {
        Deny PROBES = "gateway.probes" {
            enforced_upstream: false,
            description: "A probe has a negative number, or a liveness or startup probe has a `successThreshold` above \
                          1.",
            rationale: "The operator would fail to create the Deployment.",
            fixes: [Unsafe],
            invalid: "spec: {probes: {liveness: {successThreshold: 2}}}",
            valid: "spec: {probes: {readiness: {successThreshold: 2}}}",
        }
    }
}

fn check_probes(checker: &mut Checker, gateway: Node) {
    for name in ["liveness", "readiness", "startup"] {
        let Some(probe) = gateway.get("spec.probes").get(name).as_object() else { continue };
        for field in ["failureThreshold", "initialDelaySeconds", "periodSeconds", "successThreshold", "timeoutSeconds"]
        {
            check_minimum(checker, PROBES, probe.get(field), 0);
        }
        let success_threshold = probe.get("successThreshold");
        if name != "readiness" && success_threshold.as_i64().is_some_and(|count| count > 1) {
            report!(
                checker,
                PROBES,
                success_threshold,
                "must not exceed 1 for a {name} probe",
                "Set it to 1, or remove it.",
                fix = Fix::new_unsafe(Correction::set(success_threshold, 1))
            );
        }
    }
}
