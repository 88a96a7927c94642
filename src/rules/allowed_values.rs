//! The values that rules allow in the string fields that no CRD enumerates. Editors complete them.

use crate::model::{gateway, issuer, kustodian_cluster, plugin, plugin_set};
use crate::store::ApiResource;

/// The values that a rule allows in one field.
pub struct AllowedValues {
    pub resources: &'static [&'static ApiResource],
    /// The keys from the root of the object, joined by dots. List indexes are omitted, and `*` is any key.
    pub path: &'static str,
    pub values: &'static [&'static str],
}

/// Every field in which a rule allows only fixed values. No Wasm module links this table.
pub static ALLOWED_VALUES: &[AllowedValues] = {
    const GATEWAY: &[&ApiResource] = &[&gateway::RESOURCE];
    const ISSUERS: &[&ApiResource] = &[&issuer::RESOURCE, &issuer::CLUSTER_RESOURCE];
    const KUSTODIAN: &[&ApiResource] = &[&kustodian_cluster::RESOURCE];
    &[
        AllowedValues::new(GATEWAY, "spec.autoscaling.metrics.type", METRIC_TYPES),
        AllowedValues::new(GATEWAY, "spec.image.pullPolicy", PULL_POLICIES),
        AllowedValues::new(GATEWAY, "spec.service.type", SERVICE_TYPES),
        AllowedValues::new(&[&plugin::RESOURCE], "spec.pluginClass", PLUGIN_CLASSES),
        AllowedValues::new(&[&plugin_set::RESOURCE], "spec.capabilityGrants.*", GRANTABLE_CAPABILITIES),
        AllowedValues::new(ISSUERS, "spec.acme.solvers.dns01.rfc2136.tsigAlgorithm", TSIG_ALGORITHMS),
        AllowedValues::new(ISSUERS, "spec.acme.solvers.http01.gatewayHTTPRoute.serviceType", SOLVER_SERVICE_TYPES),
        AllowedValues::new(ISSUERS, "spec.acme.solvers.http01.ingress.serviceType", SOLVER_SERVICE_TYPES),
        AllowedValues::new(KUSTODIAN, "spec.oci.provider", OCI_PROVIDERS),
        AllowedValues::new(KUSTODIAN, "spec.oci.tag_strategy", TAG_STRATEGIES),
        AllowedValues::new(KUSTODIAN, "spec.templates.kustomizations.*.preservation.mode", PRESERVATION_MODES),
    ]
};

impl AllowedValues {
    const fn new(
        resources: &'static [&'static ApiResource],
        path: &'static str,
        values: &'static [&'static str],
    ) -> Self {
        AllowedValues { resources, path, values }
    }
}

pub(super) const METRIC_TYPES: &[&str] = &["Resource", "Pods", "Object", "External"];
pub(super) const PULL_POLICIES: &[&str] = &["Always", "IfNotPresent", "Never"];
pub(super) const SERVICE_TYPES: &[&str] = &["ClusterIP", "NodePort", "LoadBalancer"];

pub(super) const PLUGIN_CLASSES: &[&str] = &[
    "tool_gate",
    "transform",
    "identity_provider",
    "backend",
    "watch_strategy",
    "http_route",
    "audit_sink",
    "log_sink",
    "telemetry_sink",
    "metrics_sink",
    "store",
    "cache",
    "secret_provider",
    "config_provider",
    "policy_engine",
    "cluster",
    "transport",
    "catalog_provider",
    "credential_issuer",
    "approval_notifier",
    "content_store",
];

/// The capabilities that a set can grant by name.
pub(super) const GRANTABLE_CAPABILITIES: &[&str] = &[
    "audit_write",
    "cluster_leadership_acquire",
    "cluster_lock_acquire",
    "cluster_peer_read",
    "http_route_serve",
    "metric_emit",
    "network_outbound",
    "transport_listen",
    "unbounded_subscriptions",
];

pub(super) const SOLVER_SERVICE_TYPES: &[&str] = &["ClusterIP", "NodePort"];
pub(super) const TSIG_ALGORITHMS: &[&str] = &["HMACMD5", "HMACSHA1", "HMACSHA256", "HMACSHA512"];

pub(super) const OCI_PROVIDERS: &[&str] = &["aws", "azure", "gcp", "generic"];
pub(super) const PRESERVATION_MODES: &[&str] = &["none", "stateful", "custom"];
pub(super) const TAG_STRATEGIES: &[&str] = &["cluster", "git-sha", "version", "manual"];
