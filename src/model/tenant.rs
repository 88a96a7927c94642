//! `MCPGTenant`: the namespaces that a tenant owns, and its limits in them.
//!
//! Ownership comes only from `spec.namespaces`. The `mcpg.dev/tenant` label on a namespace can be stale.

use std::collections::HashSet;

use super::mcpg;
use super::object_copy::ObjectCopy;
use super::plugin::PluginSource;
use crate::store::{ApiResource, Index, KeySink, LookupResult, Projection};
use crate::syntax::oci::ImageReference;
use crate::value::{Node, Value};

pub static RESOURCE: ApiResource = mcpg::define_cluster_scoped("MCPGTenant", "mcpgtenants");

/// The identity attribute that routes scope tools by.
pub const IDENTITY_KEY: &str = "tenant";

/// The list of owned namespaces.
pub const NAMESPACES_FIELD: &str = "spec.namespaces";

// These indexes are keyed by `[namespace]`, and return its owners.
pub static BY_NAMESPACE: Index<()> = Index::new(&RESOURCE, extract_namespace_keys, &[NAMESPACES_FIELD]);
pub static NAMESPACES_BY_NAMESPACE: Index<TenantNamespaces> =
    Index::new(&RESOURCE, extract_namespace_keys, &[NAMESPACES_FIELD]);
pub static QUOTAS_BY_NAMESPACE: Index<Quotas> =
    Index::new(&RESOURCE, extract_namespace_keys, &[NAMESPACES_FIELD, "spec.quotas"]);
pub static ALLOWLIST_BY_NAMESPACE: Index<Allowlist> =
    Index::new(&RESOURCE, extract_namespace_keys, &[NAMESPACES_FIELD, "spec.allowedPlugins"]);
pub static IDENTITY_BY_NAMESPACE: Index<TenantIdentity> =
    Index::new(&RESOURCE, extract_namespace_keys, &[NAMESPACES_FIELD, "spec.identityAttribute"]);
pub static OBJECT_BY_NAMESPACE: Index<ObjectCopy> = Index::new(&RESOURCE, extract_namespace_keys, &["spec"]);

/// Keyed by `[value, key]`.
pub static BY_IDENTITY: Index<()> = Index::new(&RESOURCE, extract_identity_key, &["spec.identityAttribute"]);

fn extract_namespace_keys(tenant: Node, add_key: KeySink) {
    let namespaces = tenant.get(NAMESPACES_FIELD);
    namespaces.string_items().for_each(|namespace| add_key(&[namespace]));
    // A string instead of the list is indexed too, so that the lookup fails instead of finding no owner.
    if let Some(namespace) = namespaces.value().and_then(Value::as_str) {
        add_key(&[namespace]);
    }
}

fn extract_identity_key(tenant: Node, add_key: KeySink) {
    let attribute = tenant.get("spec.identityAttribute");
    if let Some(value) = attribute.get("value").as_str() {
        add_key(&[value, attribute.get("key").str_or_empty()]);
    }
}

/// A tenant's namespaces.
pub struct TenantNamespaces(HashSet<String>);

impl Projection for TenantNamespaces {
    fn from_object(tenant: Node) -> Self {
        TenantNamespaces(tenant.get(NAMESPACES_FIELD).string_items().map(String::from).collect())
    }
}

impl LookupResult<TenantNamespaces> {
    /// Returns whether any of these owners does not list `namespace`.
    pub fn is_foreign_namespace(&self, namespace: &str) -> bool {
        self.iter().any(|owner| !owner.projection.0.contains(namespace))
    }
}

/// A tenant's quotas. `None` means unlimited.
pub struct Quotas {
    pub gateways: Option<i64>,
    pub plugin_sets: Option<i64>,
    pub routes: Option<i64>,
    pub replicas: Option<i64>,
}

impl Quotas {
    pub const FIELDS: [&str; 4] = ["maxGateways", "maxPluginSets", "maxRoutes", "maxReplicasPerGateway"];

    /// Returns the limit on the number of objects of `kind` in a namespace.
    pub fn find_count_limit(&self, kind: &str) -> Option<i64> {
        match kind {
            "MCPGGateway" => self.gateways,
            "MCPGPluginSet" => self.plugin_sets,
            "MCPGRoute" => self.routes,
            _ => None,
        }
    }
}

impl Projection for Quotas {
    fn from_object(tenant: Node) -> Self {
        let quotas = tenant.get("spec.quotas");
        let [gateways, plugin_sets, routes, replicas] = Quotas::FIELDS.map(|field| quotas.get(field).as_i64());
        Quotas { gateways, plugin_sets, routes, replicas }
    }
}

impl LookupResult<Quotas> {
    /// Returns the lowest of the limits that `get_limit` selects from each owner.
    pub fn find_min_limit(&self, get_limit: &dyn Fn(&Quotas) -> Option<i64>) -> Option<i64> {
        self.iter().filter_map(|owner| get_limit(owner.projection)).min()
    }
}

/// The value of `attributes.tenant` that a tenant's callers carry, if it has one.
pub struct TenantIdentity(pub Option<String>);

impl Projection for TenantIdentity {
    fn from_object(tenant: Node) -> Self {
        let attribute = tenant.get("spec.identityAttribute");
        let value = attribute.get("value").as_str().filter(|_| attribute.get("key").str_or_empty() == IDENTITY_KEY);
        TenantIdentity(value.map(String::from))
    }
}

/// The plugins that a tenant may load.
pub struct Allowlist {
    names: HashSet<String>,
    prefixes: Vec<String>,
}

/// How an allowlist matches a plugin. A greater variant is a better match.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum AllowlistMatch {
    None,
    /// Only by a prefix that ends inside a host or organization name. Anyone can register a name that extends it.
    PartialSegment,
    Exact,
}

impl Projection for Allowlist {
    fn from_object(tenant: Node) -> Self {
        let matchers = tenant.get("spec.allowedPlugins").items();
        let read_field =
            |field| matchers.clone().filter_map(move |matcher| matcher.get(field).non_blank_str().map(String::from));
        Allowlist { names: read_field("name").collect(), prefixes: read_field("registryPrefix").collect() }
    }
}

impl Allowlist {
    /// Returns whether `name`, which is a plugin's resource name or id, is allowed.
    pub fn allows_name(&self, name: &str) -> bool {
        self.names.contains(name) || self.names.contains("*")
    }

    /// Returns the best match of `image` with a `registryPrefix`.
    pub fn match_image(&self, image: &str) -> AllowlistMatch {
        let matching = self.prefixes.iter().filter(|prefix| image.starts_with(prefix.as_str()));
        let is_unambiguous =
            |prefix: &str| prefix.matches('/').count() >= 2 || ImageReference(image).has_prefix(prefix);
        matching
            .map(|prefix| if is_unambiguous(prefix) { AllowlistMatch::Exact } else { AllowlistMatch::PartialSegment })
            .max()
            .unwrap_or(AllowlistMatch::None)
    }

    /// Matches `plugin` by its `resource_name`, then by its id, then by its image.
    pub fn match_plugin(&self, resource_name: &str, plugin: &PluginSource) -> AllowlistMatch {
        if self.allows_name(resource_name) || self.allows_name(&plugin.id) {
            return AllowlistMatch::Exact;
        }
        self.match_image(&plugin.image)
    }
}
