//! A gateway's ServiceMonitor.

use crate::engine::{Checker, define_rules};
use crate::model::gateway;
use crate::report;
use crate::syntax::duration::is_prometheus_duration;
use crate::value::Node;

define_rules! {
    check check_monitoring for [gateway::RESOURCE] {
        Warn SCRAPE_DURATION = "gateway.monitoring.duration" {
            enforced_upstream: false,
            description: "A ServiceMonitor's `interval` or `scrapeTimeout` is not a Prometheus duration.",
            rationale: "The gateway would not be scraped.",
            invalid: "spec: {monitoring: {serviceMonitor: {interval: 1.5m}}}",
            valid: "spec: {monitoring: {serviceMonitor: {interval: 1m30s}}}",
        }
    }
}

fn check_monitoring(checker: &mut Checker, gateway: Node) {
    for node in ["interval", "scrapeTimeout"].map(|field| gateway.get("spec.monitoring.serviceMonitor").get(field)) {
        if node.as_str().is_some_and(|value| !is_prometheus_duration(value)) {
            let value = node.quoted();
            report!(
                checker,
                SCRAPE_DURATION,
                node,
                "{value} is not a Prometheus duration",
                "Write it like 30s or 1m30s."
            );
        }
    }
}
