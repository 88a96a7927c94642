//! The coordination backend of an MCPGCluster. The messages do not quote its config, because it may contain a password.

use crate::display::Quoted;
use crate::engine::{Checker, Correction, Fix, Violation, define_rules};
use crate::model::mcpg_cluster::{self, SINGLE_NODE_BACKEND};
use crate::report;
use crate::rules::field_checks::{require_non_blank, require_unique};
use crate::rules::fixes::replace_scheme;
use crate::syntax::url::{Url, starts_with_ignoring_case};
use crate::value::Node;

define_rules! {
    check check_backend_config for [mcpg_cluster::RESOURCE] {
        Deny NO_CONFIG = "cluster.singleNode.noConfig" {
            enforced_upstream: true,
            description: "A `single_node` cluster without `managed` has a `config`.",
            rationale: "Usually `backend` was omitted by mistake, so replicas would share no state.",
            invalid: "spec: {backend: single_node}",
            valid: "spec: {backend: single_node, config: null}",
        }
        Deny CONFIG_REQUIRED = "cluster.backend.configRequired" {
            enforced_upstream: true,
            description: "A cluster with any other backend has no `config`.",
            rationale: "Gateways would have no address to connect to.",
            invalid: "spec: {config: null}",
            valid: "spec: {config: {url: 'rediss://redis.example.com:6380'}}",
        }
        Deny MANAGED_EXCLUSIVE = "cluster.managed.exclusive" {
            enforced_upstream: true,
            description: "A cluster has `managed`, and also a `config` or a `backend` other than `single_node`.",
            rationale: "The operator runs NATS for a managed cluster and generates its config, so both are unused.",
            invalid: "spec: {managed: {}}",
            valid: "spec: {managed: {}, backend: null, config: null}",
        }
        Deny CONFIG_KIND = "cluster.config.kind" {
            enforced_upstream: false,
            description: "`config.kind` is set, and is not the `backend`.",
            rationale: "`config.kind` overrides `backend`, and so bypasses the transport check.",
            fixes: [Unsafe],
            invalid: "spec: {config: {kind: consul}}",
            valid: "spec: {config: {kind: redis}}",
        }
    }
    check check_removed_backend for [mcpg_cluster::RESOURCE] {
        Warn BACKEND_REMOVED = "cluster.backend.removed" {
            enforced_upstream: true,
            description: "`backend` is `consul` or `etcd`.",
            rationale: "Current releases of MCPG reject these backends. This only warns, because its beta releases \
                        support them.",
            invalid: "spec: {backend: consul, config: {url: null, address: 'https://consul.example.com'}}",
            valid: "spec: {backend: redis}",
        }
    }
    check check_backend_transport for [mcpg_cluster::RESOURCE] {
        Deny INSECURE_TRANSPORT = "cluster.transport.insecure" {
            enforced_upstream: true,
            description: "The connection to the backend does not use TLS, and `config.allow_insecure_transport` is not \
                          `true`.",
            rationale: "Sessions and credentials would be sent in plaintext.",
            fixes: [Unsafe],
            invalid: "spec: {config: {url: 'redis://redis.example.com:6379'}}",
            valid: "spec: {config: {url: 'rediss://redis.example.com:6380'}}",
        }
    }
    check check_credentials for [mcpg_cluster::RESOURCE] {
        Warn LITERAL_PASSWORD = "cluster.config.credentials" {
            enforced_upstream: false,
            description: "A URL in `config` contains a password, rather than a `${…}` reference.",
            rationale: "The password is copied into the config of every gateway that uses the cluster. Under a Flux \
                        Kustomization with `postBuild`, write the reference as `$${…}`.",
            invalid: "spec: {config: {url: 'rediss://mcpg:example-password@redis.example.com:6380'}}",
            valid: "spec: {config: {url: 'rediss://mcpg:${env.REDIS_PASSWORD}@redis.example.com:6380'}}",
        }
        Deny REF_NAME = "cluster.credentialRefs.name" {
            enforced_upstream: true,
            description: "A credential's `name` is blank.",
            rationale: "The config refers to a credential by its name.",
            invalid: "spec: {credentialRefs: [{name: '', secretName: redis-login}]}",
            valid: "spec: {credentialRefs: [{name: password, secretName: redis-login}]}",
        }
        Deny REF_SECRET = "cluster.credentialRefs.secretName" {
            enforced_upstream: true,
            description: "A credential's `secretName` is blank.",
            rationale: "The credential would have no value.",
            invalid: "spec: {credentialRefs: [{name: password, secretName: ''}]}",
            valid: "spec: {credentialRefs: [{name: password, secretName: redis-login}]}",
        }
        Deny REF_UNIQUE = "cluster.credentialRefs.uniqueName" {
            enforced_upstream: true,
            description: "Two credentials have the same `name`.",
            rationale: "One credential would shadow the other.",
            fixes: [Safe],
            invalid: "spec: {credentialRefs: [{name: password, secretName: old-login}, {name: password, secretName: redis-login}]}",
            valid: "spec: {credentialRefs: [{name: password, secretName: redis-login}]}",
        }
    }
}

fn check_backend_config(checker: &mut Checker, cluster: Node) {
    let (backend, config) = (Quoted(mcpg_cluster::get_backend(cluster)), cluster.get("spec.config").schemaless());
    let (is_single_node, has_config) = (backend.0 == SINGLE_NODE_BACKEND, config.entries().next().is_some());
    let build_config_violation =
        || Violation::default().with_members(config.entries().map(|(key, node)| (key, node.value())));
    match (is_single_node, has_config) {
        _ if mcpg_cluster::is_managed(cluster) => {
            if !is_single_node {
                let field = cluster.get("spec.backend");
                report!(
                    checker,
                    MANAGED_EXCLUSIVE,
                    field,
                    "a managed cluster takes no backend",
                    "Remove backend or managed."
                );
            }
            if has_config {
                report!(
                    checker,
                    MANAGED_EXCLUSIVE,
                    config,
                    "a managed cluster takes no config",
                    "Remove config or managed.",
                    build_config_violation()
                );
            }
        }
        (true, true) => report!(
            checker,
            NO_CONFIG,
            config,
            "a single_node cluster takes no config",
            "Set spec.backend to the backend that this config is for, or remove the config.",
            build_config_violation()
        ),
        (false, false) => {
            report!(
                checker,
                CONFIG_REQUIRED,
                config,
                "the backend {backend} needs a config",
                "Add a config with its address.",
                Violation::from_values(backend.0)
            );
        }
        _ => {}
    }
    let kind = config.get("kind");
    if kind.as_str().is_some_and(|kind| kind != backend.0) {
        report!(
            checker,
            CONFIG_KIND,
            kind,
            "overrides the backend {backend}",
            "Remove it.",
            Violation::from_node(kind).with_values(backend.0),
            fix = Fix::new_unsafe(Correction::remove(kind))
        );
    }
}

fn check_removed_backend(checker: &mut Checker, cluster: Node) {
    let field = cluster.get("spec.backend");
    if let backend @ ("consul" | "etcd") = field.str_or_empty() {
        report!(
            checker,
            BACKEND_REMOVED,
            field,
            "current releases of MCPG do not support the backend {backend}",
            "Move to redis, nats or a managed cluster before you upgrade the operator."
        );
    }
}

fn check_backend_transport(checker: &mut Checker, cluster: Node) {
    let config = cluster.get("spec.config").schemaless();
    if config.get("allow_insecure_transport").is_true() {
        return;
    }
    let has_scheme = |node: &Node, scheme| starts_with_ignoring_case(node.str_or_empty().trim_start(), scheme);
    let (insecure_fields, help): (Vec<Node>, _) = match mcpg_cluster::get_backend(cluster) {
        "redis" => (Vec::from_iter(Some(config.get("url")).filter(|url| has_scheme(url, "redis://"))), "Use rediss://"),
        "consul" => {
            (Vec::from_iter(Some(config.get("address")).filter(|url| has_scheme(url, "http://"))), "Use https://")
        }
        "etcd" => {
            let endpoints = config.get("endpoints").items();
            (endpoints.filter(|url| url.as_str().is_some() && !has_scheme(url, "https://")).collect(), "Use https://")
        }
        "nats" => (
            Vec::from_iter(Some(config.get("tls.require_tls")).filter(|tls| tls.as_bool() == Some(false))),
            "Set it to true",
        ),
        _ => return,
    };
    for node in insecure_fields {
        report!(
            checker,
            INSECURE_TRANSPORT,
            node,
            "gateways would connect to the backend without TLS",
            "{help}, or set config.allow_insecure_transport to true.",
            fix = enable_tls(mcpg_cluster::get_backend(cluster), node)
        );
    }
}

/// Returns the fix for the `field` that disables TLS for `backend`.
fn enable_tls(backend: &str, field: Node) -> Option<Fix> {
    match backend {
        "nats" => Some(Fix::new_unsafe(Correction::set(field, true))),
        "redis" => replace_scheme(field, "rediss://"),
        _ => replace_scheme(field, "https://"),
    }
}

fn check_credentials(checker: &mut Checker, cluster: Node) {
    check_literal_passwords(checker, cluster.get("spec.config").schemaless());
    let references = cluster.get("spec.credentialRefs").items();
    require_unique(checker, REF_UNIQUE, &mut references.clone().map(|reference| reference.get("name")));
    for reference in references {
        require_non_blank(checker, REF_NAME, reference.get("name"), "the name that the config uses for it");
        require_non_blank(checker, REF_SECRET, reference.get("secretName"), "the Secret that contains it");
    }
}

/// Reports each string in `node`, at any depth, that contains a URL with a literal password.
fn check_literal_passwords(checker: &mut Checker, node: Node) {
    let is_reference = |password: &str| password.starts_with("${") && password.ends_with('}');
    if Url::find_all(node.str_or_empty()).filter_map(Url::password).any(|password| !is_reference(password)) {
        report!(
            checker,
            LITERAL_PASSWORD,
            node,
            "this URL contains a password, which is copied into every gateway's config",
            "Store it in a Secret, and refer to it with ${{…}}, or with $${{…}} if Flux substitutes variables in this file."
        );
    }
    node.items()
        .chain(node.entries().map(|(_, field)| field))
        .for_each(|child| check_literal_passwords(checker, child));
}
