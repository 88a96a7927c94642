//! A small platform around one shared gateway, and random changes to it.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use serde_json::{Value, json};

/// Each namespace is owned by the tenant of the same name.
pub(crate) const TENANTS: [&str; 3] = ["a", "b", "c"];
/// The ids that rules, routes and static bindings name.
pub(crate) const TOOLS: [&str; 4] = ["crm.read", "crm.admin.drop", "crm.write", "ping"];
const PREFIXES: [&str; 3] = ["crm.", "crm.admin.", ""];
pub(crate) const CONDITIONS: [&str; 2] = ["identity.is_admin", "identity.is_staff"];
pub(crate) const SCOPES: [&str; 2] = ["read", "write"];
pub(crate) const TRUST_LEVELS: [&str; 3] = ["unauthenticated", "header_asserted", "verified"];

#[derive(Clone, Debug, Default)]
pub(crate) struct Governance {
    pub(crate) minimum_trust: Option<&'static str>,
    pub(crate) condition: Option<&'static str>,
    pub(crate) scopes: Vec<&'static str>,
}

#[derive(Clone, Debug)]
pub(crate) struct Config {
    pub(crate) access_rules: BTreeMap<&'static str, Governance>,
    pub(crate) static_tools: BTreeMap<&'static str, Governance>,
    pub(crate) federations: BTreeMap<&'static str, Governance>,
    pub(crate) default_minimum_trust: Option<&'static str>,
    pub(crate) global_condition: Option<&'static str>,
    pub(crate) trusts_subject_header: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Route {
    pub(crate) tools: Vec<&'static str>,
    pub(crate) tenant: Option<&'static str>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Quotas {
    max_routes: u8,
    max_replicas: u8,
}

#[derive(Clone, Debug)]
pub(crate) struct Platform {
    pub(crate) config: Config,
    pub(crate) accepted_namespaces: Vec<&'static str>,
    /// By namespace and name.
    pub(crate) routes: BTreeMap<(&'static str, &'static str), Route>,
    quotas: BTreeMap<&'static str, Quotas>,
    /// The replicas of each tenant's own gateway.
    replicas: BTreeMap<&'static str, u8>,
}

/// A change to one object.
#[derive(Clone, Debug)]
pub(crate) enum Edit {
    Config(Config),
    Accept(Vec<&'static str>),
    Route((&'static str, &'static str), Option<Route>),
    Quotas(&'static str, Quotas),
    Replicas(&'static str, Option<u8>),
}

impl Platform {
    pub(crate) fn apply_edits(&self, edits: &[Edit]) -> Platform {
        let mut platform = self.clone();
        for edit in edits.iter().cloned() {
            match edit {
                Edit::Config(config) => platform.config = config,
                Edit::Accept(namespaces) => platform.accepted_namespaces = namespaces,
                Edit::Route(key, Some(route)) => _ = platform.routes.insert(key, route),
                Edit::Route(key, None) => _ = platform.routes.remove(&key),
                Edit::Quotas(tenant, quotas) => _ = platform.quotas.insert(tenant, quotas),
                Edit::Replicas(namespace, Some(count)) => _ = platform.replicas.insert(namespace, count),
                Edit::Replicas(namespace, None) => _ = platform.replicas.remove(namespace),
            }
        }
        platform
    }

    pub(crate) fn to_objects(&self) -> Vec<Value> {
        let tenants = self.quotas.iter().map(|(name, Quotas { max_routes, max_replicas })| {
            let quotas = json!({"maxRoutes": max_routes, "maxReplicasPerGateway": max_replicas});
            let spec =
                json!({"namespaces": [name], "identityAttribute": {"key": "tenant", "value": name}, "quotas": quotas});
            build_object("MCPGTenant", None, name, spec)
        });
        let gateways = self.replicas.iter().map(|(namespace, count)| {
            build_object(
                "MCPGGateway",
                Some(namespace),
                "own",
                json!({"image": {"tag": "1.0.0"}, "config": {}, "replicas": count}),
            )
        });
        let routes = self.routes.iter().map(|((namespace, name), Route { tools, tenant })| {
            let spec = json!({
                "gatewayRef": {"name": "shared", "namespace": "platform"},
                "match": {"tools": Value::from_iter(tools.iter().map(|id| json!({"id": id})))},
                "attributes": Value::from_iter(tenant.map(|tenant| ("tenant", tenant))),
            });
            build_object("MCPGRoute", Some(namespace), name, spec)
        });
        let spec = json!({"image": {"tag": "1.0.0"}, "acceptedRouteNamespaces": self.accepted_namespaces, "config": self.config.to_json()});
        tenants
            .chain(gateways)
            .chain(routes)
            .chain([build_object("MCPGGateway", Some("platform"), "shared", spec)])
            .collect()
    }
}

impl Config {
    fn to_json(&self) -> Value {
        let rules = self.access_rules.iter().map(|(tool, governance)| {
            let mut rule = governance.to_json("cel_allow_if");
            rule["tool_name"] = json!(tool);
            rule
        });
        let tools = self
            .static_tools
            .iter()
            .map(|(name, governance)| json!({"name": name, "governance": governance.to_json("allow_if")}));
        let federations = self.federations.iter().enumerate().map(|(index, (prefix, governance))| {
            json!({"name": format!("upstream-{index}"), "naming": {"tool_prefix": prefix}, "governance": governance.to_json("allow_if")})
        });
        let tool_access = json!({
            "rules": Value::from_iter(rules), "default_minimum_trust": self.default_minimum_trust, "cel_allow_if": self.global_condition,
        });
        json!({
            "gateway": {"server": {"trust_subject_header": self.trusts_subject_header}},
            "governance": {"policy": {"tool_access": tool_access}},
            "mcp": {"capabilities": {"tools": Value::from_iter(tools)}, "federations": Value::from_iter(federations)},
        })
    }
}

impl Governance {
    fn to_json(&self, condition_key: &str) -> Value {
        json!({"minimum_trust": self.minimum_trust, condition_key: self.condition, "required_scopes": self.scopes})
    }
}

fn build_object(kind: &str, namespace: Option<&str>, name: &str, spec: Value) -> Value {
    json!({"apiVersion": "mcpg.dev/v1alpha1", "kind": kind, "metadata": {"name": name, "namespace": namespace}, "spec": spec})
}

pub(crate) fn generate_platform() -> impl Strategy<Value = Platform> {
    let routes = prop::collection::btree_map(generate_route_key(), generate_route(), 0..5);
    let quotas = [(); 3].map(|()| generate_quotas());
    let replicas = prop::collection::btree_map(select(&TENANTS[..]), 1..4_u8, 0..3);
    (generate_config(), subsequence(&TENANTS[..], 1..=3), routes, quotas, replicas).prop_map(
        |(config, accepted_namespaces, routes, quotas, replicas)| Platform {
            config,
            accepted_namespaces,
            routes,
            quotas: TENANTS.into_iter().zip(quotas).collect(),
            replicas,
        },
    )
}

pub(crate) fn generate_edit() -> impl Strategy<Value = Edit> {
    let tenant = || select(&TENANTS[..]);
    prop_oneof![
        2 => generate_config().prop_map(Edit::Config),
        2 => subsequence(&TENANTS[..], 0..=3).prop_map(Edit::Accept),
        6 => (generate_route_key(), prop::option::of(generate_route())).prop_map(|(key, route)| Edit::Route(key, route)),
        1 => (tenant(), generate_quotas()).prop_map(|(tenant, quotas)| Edit::Quotas(tenant, quotas)),
        1 => (tenant(), prop::option::of(1..4_u8)).prop_map(|(namespace, count)| Edit::Replicas(namespace, count)),
    ]
}

fn generate_config() -> impl Strategy<Value = Config> {
    let generate_map =
        |keys: &'static [&'static str], size| prop::collection::btree_map(select(keys), generate_governance(), size);
    let maps = (generate_map(&TOOLS, 0..2), generate_map(&TOOLS, 0..2), generate_map(&PREFIXES, 1..3));
    let global_condition = prop::option::weighted(0.15, select(&CONDITIONS[..]));
    (maps, prop::option::of(select(&TRUST_LEVELS[..])), global_condition, any::<bool>()).prop_map(
        |(
            (access_rules, static_tools, federations),
            default_minimum_trust,
            global_condition,
            trusts_subject_header,
        )| Config {
            access_rules,
            static_tools,
            federations,
            default_minimum_trust,
            global_condition,
            trusts_subject_header,
        },
    )
}

fn generate_governance() -> impl Strategy<Value = Governance> {
    let condition = prop::option::weighted(0.35, select(&[CONDITIONS[0], CONDITIONS[1], "true"][..]));
    let scopes = prop_oneof![4 => Just(Vec::new()), 1 => subsequence(&SCOPES[..], 1..=2)];
    (prop::option::of(select(&TRUST_LEVELS[..])), condition, scopes)
        .prop_map(|(minimum_trust, condition, scopes)| Governance { minimum_trust, condition, scopes })
}

fn generate_route_key() -> impl Strategy<Value = (&'static str, &'static str)> {
    (select(&TENANTS[..]), select(&["first", "second"][..]))
}

fn generate_route() -> impl Strategy<Value = Route> {
    (subsequence(&TOOLS[..], 1..=2), prop::option::weighted(0.9, select(&TENANTS[..])))
        .prop_map(|(tools, tenant)| Route { tools, tenant })
}

fn generate_quotas() -> impl Strategy<Value = Quotas> {
    (1..3_u8, 1..4_u8).prop_map(|(max_routes, max_replicas)| Quotas { max_routes, max_replicas })
}
