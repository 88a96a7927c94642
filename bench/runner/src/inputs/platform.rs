//! Generates an MCPG platform of any size that violates no rule.
//!
//! A function that is named after a kind returns an object of that kind.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

const API_VERSION: &str = "mcpg.dev/v1alpha1";
pub(crate) const OBJECTS_PER_TENANT: usize = 5;
const PLUGIN_COUNT: usize = 20;

#[derive(Clone, Copy)]
pub(crate) struct PlatformGenerator {
    pub(crate) tenant_count: usize,
    tenants_per_gateway: usize,
}

impl PlatformGenerator {
    pub(crate) fn new(tenant_count: usize) -> Self {
        PlatformGenerator { tenant_count, tenants_per_gateway: 50 }
    }

    pub(crate) fn with_single_gateway(self) -> Self {
        PlatformGenerator { tenants_per_gateway: self.tenant_count, ..self }
    }

    /// Returns the index of the tenant that sends the measured requests.
    pub(crate) fn requesting_tenant(self) -> usize {
        self.tenant_count / 2
    }

    /// Returns the objects of the platform team, and then those of each tenant.
    pub(crate) fn generate_objects_by_owner(self) -> impl Iterator<Item = Vec<Value>> {
        let gateways = (0..self.tenant_count)
            .step_by(self.tenants_per_gateway)
            .map(move |first_tenant| self.generate_shared_gateway(first_tenant));
        let platform_objects = (0..PLUGIN_COUNT)
            .map(generate_plugin)
            .chain(gateways)
            .chain([generate_plugin_set("platform", 2), generate_revocation_list(3)]);
        let tenant_objects = move |index| {
            let [invoices, reports] =
                [self.generate_route(index, "invoices", 2), self.generate_route(index, "reports", 3)];
            let objects: [Value; OBJECTS_PER_TENANT] = [
                generate_tenant(index),
                generate_gateway(index),
                generate_plugin_set(&format_tenant_name(index), 2),
                invoices,
                reports,
            ];
            objects.into()
        };
        [platform_objects.collect()].into_iter().chain((0..self.tenant_count).map(tenant_objects))
    }

    pub(crate) fn generate_objects(self) -> impl Iterator<Item = Value> {
        self.generate_objects_by_owner().flatten()
    }

    /// Returns a route of `tool_count` tools to the shared gateway that accepts the tenant.
    pub(crate) fn generate_route(self, tenant_index: usize, name: &str, tool_count: usize) -> Value {
        let namespace = format_tenant_name(tenant_index);
        let tools: Value =
            (0..tool_count).map(|tool| json!({"id": format!("billing.{namespace}.{name}_{tool}")})).collect();
        let spec = json!({
            "gatewayRef": {"name": self.format_shared_gateway_name(tenant_index), "namespace": "platform"},
            "match": {"tools": tools},
            "attributes": {"tenant": namespace},
            "auditChain": [format_plugin_id(0)],
        });
        generate_object("MCPGRoute", Some(&namespace), name, spec)
    }

    fn format_shared_gateway_name(self, tenant_index: usize) -> String {
        format!("shared-{}", tenant_index / self.tenants_per_gateway)
    }

    fn generate_shared_gateway(self, first_tenant: usize) -> Value {
        let mut spec = generate_gateway(first_tenant)["spec"].take();
        spec["acceptedRouteNamespaces"] =
            (first_tenant..self.tenant_count).take(self.tenants_per_gateway).map(format_tenant_name).collect();
        generate_object("MCPGGateway", Some("platform"), &self.format_shared_gateway_name(first_tenant), spec)
    }
}

/// Returns the name of the tenant at `index`, which is also the name of its first namespace.
pub(crate) fn format_tenant_name(index: usize) -> String {
    format!("team-{index}")
}

pub(crate) fn generate_tenant(index: usize) -> Value {
    let name = format_tenant_name(index);
    let spec = json!({
        "namespaces": [name, format!("{name}-staging")],
        "allowedPlugins": [{"registryPrefix": "registry.example.com/approved/"}, {"name": "dev.mcpg.builtin.audit"}],
        "quotas": {"maxGateways": 3, "maxPluginSets": 5, "maxRoutes": 20, "maxReplicasPerGateway": 3},
        "identityAttribute": {"key": "tenant", "value": name},
    });
    generate_object("MCPGTenant", None, &name, spec)
}

pub(crate) fn generate_gateway(tenant_index: usize) -> Value {
    let federation = |name| {
        let url = format!("https://{name}.example.com/mcp");
        json!({"name": name, "upstream": {"url": url}, "naming": {"tool_prefix": format!("{name}.")}})
    };
    let spec = json!({
        "image": {"tag": "1.0.0"},
        "replicas": 1,
        "pluginSetRef": {"name": "filters"},
        "resources": {"requests": {"cpu": "250m", "memory": "256Mi"}, "limits": {"cpu": "1", "memory": "1Gi"}},
        "config": {"mcp": {"federations": [federation("billing"), federation("library")]}},
    });
    generate_object("MCPGGateway", Some(&format_tenant_name(tenant_index)), "edge", spec)
}

pub(crate) fn generate_gateway_with_replicas(tenant_index: usize, replica_count: usize) -> Value {
    let mut gateway = generate_gateway(tenant_index);
    gateway["spec"]["replicas"] = replica_count.into();
    gateway
}

pub(crate) fn generate_plugin_set(namespace: &str, entry_count: usize) -> Value {
    let entry = |index| json!({"id": format_plugin_id(index), "pluginRef": {"name": format!("filter-{index}")}});
    let entries: Value = (0..entry_count).map(entry).collect();
    let spec = json!({"entries": entries, "capabilityGrants": {format_plugin_id(0): ["audit_write"]}});
    generate_object("MCPGPluginSet", Some(namespace), "filters", spec)
}

pub(crate) fn generate_plugin(index: usize) -> Value {
    let image = format!("registry.example.com/approved/filter-{index}:1.4.0@sha256:{}", compute_digest("image", index));
    let spec = json!({
        "pluginId": format_plugin_id(index),
        "version": "1.4.0",
        "pluginClass": "transform",
        "oci": {"image": image},
        "trust": {"signingKeyRef": {"secretName": "plugin-signing-keys"}},
    });
    generate_object("MCPGPlugin", None, &format!("filter-{index}"), spec)
}

pub(crate) fn generate_revocation_list(entry_count: usize) -> Value {
    let entry =
        |index| json!({"artifactSha256": compute_digest("artifact", index), "reason": format!("advisory {index}")});
    let entries: Value = (0..entry_count).map(entry).collect();
    let spec = json!({"version": 1, "issuedAt": "2027-01-04T09:00:00Z", "revocations": entries});
    generate_object("MCPGRevocationList", None, "cluster-default", spec)
}

pub(crate) fn generate_object(kind: &str, namespace: Option<&str>, name: &str, spec: Value) -> Value {
    let mut metadata = json!({"name": name, "labels": {"app.kubernetes.io/part-of": "mcpg"}});
    if let Some(namespace) = namespace {
        metadata["namespace"] = namespace.into();
    }
    let mut object = json!({"apiVersion": API_VERSION, "kind": kind});
    (object["metadata"], object["spec"]) = (metadata, spec);
    object
}

/// Adds the metadata that the API server sets, which no field mask removes. `index` makes the values unique.
pub(crate) fn with_server_metadata((index, mut object): (usize, Value)) -> Value {
    let metadata = &mut object["metadata"];
    metadata["uid"] = format!("{index:08x}-6393-41e8-b7cc-42010a800002").into();
    metadata["resourceVersion"] = (index + 1000).to_string().into();
    metadata["creationTimestamp"] = "2027-01-04T09:00:00Z".into();
    metadata["generation"] = 1.into();
    object
}

fn format_plugin_id(index: usize) -> String {
    format!("com.example.filter-{index}")
}

fn compute_digest(seed: &str, index: usize) -> String {
    Sha256::digest(format!("{seed} {index}")).iter().map(|byte| format!("{byte:02x}")).collect()
}
