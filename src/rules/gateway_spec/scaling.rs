//! Replicas, autoscaling and disruption budgets.

use crate::engine::{Checker, Correction, CorrectionKind, Fix, Violation, define_rules};
use crate::model::gateway::{self, Gateway};
use crate::model::mcpg_cluster::SINGLE_NODE_BACKEND;
use crate::model::server;
use crate::report;
use crate::rules::allowed_values::METRIC_TYPES;
use crate::rules::field_checks::{check_minimum, require_one_of};
use crate::value::{Node, Value};

define_rules! {
    check check_gateway_replicas for [gateway::RESOURCE] {
        Deny GATEWAY_MIN_REPLICAS = "gateway.replicas.min" {
            enforced_upstream: true,
            description: "A gateway's `replicas` is below 1.",
            rationale: "The operator does not scale gateways to zero.",
            fixes: [Unsafe],
            invalid: "spec: {replicas: 0}",
            valid: "spec: {replicas: 1}",
        }
        Warn UNCOORDINATED_REPLICAS = "gateway.replicas.cluster" {
            enforced_upstream: false,
            description: "A gateway can run several replicas, with no `clusterRef` and no `config.cluster` backend.",
            rationale: "Each replica keeps its own sessions and limits, so callers get inconsistent responses.",
            invalid: "spec: {replicas: 2}",
            valid: "spec: {replicas: 2, clusterRef: {name: state}}",
        }
    }
    check check_server_replicas for [server::RESOURCE] {
        Deny SERVER_MIN_REPLICAS = "server.replicas.min" {
            enforced_upstream: true,
            description: "A server's `replicas` is negative.",
            rationale: "The operator would fail to create the Deployment.",
            fixes: [Unsafe],
            invalid: "spec: {replicas: -1}",
            valid: "spec: {replicas: 0}",
        }
    }
    check check_autoscaling for [gateway::RESOURCE] {
        Deny AUTOSCALING_RANGE = "gateway.autoscaling.range" {
            enforced_upstream: false,
            description: "Autoscaling is enabled, and `maxReplicas` is below `minReplicas` or below 1.",
            rationale: "The operator silently raises the maximum.",
            fixes: [Unsafe],
            invalid: "spec: {clusterRef: {name: state}, autoscaling: {enabled: true, minReplicas: 3, maxReplicas: 2}}",
            valid: "spec: {clusterRef: {name: state}, autoscaling: {enabled: true, minReplicas: 2, maxReplicas: 3}}",
        }
        Deny AUTOSCALING_METRICS = "gateway.autoscaling.metrics" {
            enforced_upstream: false,
            description: "Autoscaling is enabled, and a metric's `type` is unknown or the field for that type is \
                          missing.",
            rationale: "The operator would fail to create the HorizontalPodAutoscaler.",
            fixes: [Safe, Unsafe],
            invalid: "spec: {autoscaling: {enabled: true, metrics: [{type: Resource}]}}",
            valid: "spec: {autoscaling: {enabled: true, metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 70}}}]}}",
        }
    }
    check check_disruption_budget for [gateway::RESOURCE] {
        Deny DISRUPTION_BUDGET = "gateway.pdb" {
            enforced_upstream: false,
            description: "The disruption budget is enabled, and sets both thresholds, or one that is neither a count \
                          nor a percentage.",
            rationale: "Kubernetes rejects such a budget, so the gateway would have none.",
            fixes: [Safe],
            invalid: "spec: {podDisruptionBudget: {enabled: true, minAvailable: 1, maxUnavailable: 1}}",
            valid: "spec: {podDisruptionBudget: {enabled: true, maxUnavailable: 25%}}",
        }
    }
}

fn check_gateway_replicas(checker: &mut Checker, object: Node) {
    check_minimum(checker, GATEWAY_MIN_REPLICAS, object.get("spec.replicas"), 1);
    let gateway = Gateway(object);
    let (max_replicas, field) = gateway.max_replicas();
    let inline_backend = gateway.config().0.get("cluster.kind").as_str();
    if max_replicas > 1
        && gateway.cluster_ref_name().is_none()
        && inline_backend.is_none_or(|kind| kind == SINGLE_NODE_BACKEND)
    {
        report!(
            checker,
            UNCOORDINATED_REPLICAS,
            field,
            "up to {max_replicas} replicas would run without sharing their sessions or limits",
            "Set spec.clusterRef to an MCPGCluster, or run one replica.",
            Violation::default().with_magnitude(max_replicas)
        );
    }
}

fn check_server_replicas(checker: &mut Checker, server: Node) {
    check_minimum(checker, SERVER_MIN_REPLICAS, server.get("spec.replicas"), 0);
}

fn check_autoscaling(checker: &mut Checker, object: Node) {
    let Some(autoscaling) = Gateway(object).autoscaling() else { return };
    let (field, min_replicas) =
        (autoscaling.get("maxReplicas"), autoscaling.get("minReplicas").as_i64().unwrap_or(1).max(1));
    if let Some(max_replicas) = field.as_i64().filter(|&max_replicas| max_replicas < min_replicas) {
        report!(
            checker,
            AUTOSCALING_RANGE,
            field,
            "{max_replicas} is below the minimum of {min_replicas}",
            "Raise maxReplicas, or lower minReplicas.",
            Violation::from_values((max_replicas, min_replicas)),
            fix = Fix::new_unsafe(Correction::set(field, min_replicas))
        );
    }
    for metric in autoscaling.get("metrics").items() {
        let field = metric.get("type");
        require_one_of(checker, AUTOSCALING_METRICS, field, METRIC_TYPES);
        let mut metric_sources = METRIC_TYPES.iter().copied().zip(["resource", "pods", "object", "external"]);
        if let Some((metric_type, key)) = metric_sources
            .find(|&(metric_type, key)| metric_type == field.str_or_empty() && metric.get(key).as_object().is_none())
        {
            report!(
                checker,
                AUTOSCALING_METRICS,
                metric.get(key),
                "a metric of type {metric_type} requires this field",
                "Add it, or change the type."
            );
        }
    }
}

fn check_disruption_budget(checker: &mut Checker, gateway: Node) {
    let budget = gateway.get("spec.podDisruptionBudget");
    if !budget.get("enabled").is_true() {
        return;
    }
    let thresholds = [budget.get("minAvailable"), budget.get("maxUnavailable")];
    if thresholds.iter().all(|threshold| threshold.is_present()) {
        report!(
            checker,
            DISRUPTION_BUDGET,
            budget,
            "sets both minAvailable and maxUnavailable",
            "Keep one of them.",
            Violation::default()
        );
    }
    for threshold in thresholds.into_iter().filter(|node| node.value().is_some_and(|value| !is_valid_threshold(value)))
    {
        report!(
            checker,
            DISRUPTION_BUDGET,
            threshold,
            "is neither a count nor a percentage",
            "Use an integer of 0 or more, without quotes, or 0% to 100%.",
            fix = Fix::new_safe(Correction::new(threshold, CorrectionKind::Unquote))
        );
    }
}

fn is_valid_threshold(value: &Value) -> bool {
    let is_percentage =
        |digits: &str| !digits.starts_with('+') && digits.parse::<u8>().is_ok_and(|percent| percent <= 100);
    value.as_i64().is_some_and(|count| count >= 0)
        || value.as_str().and_then(|text| text.strip_suffix('%')).is_some_and(is_percentage)
}
