//! The slugs, hosts and paths that expose a gateway. The messages do not name the gateway that already uses one.

use crate::display::Quoted;
use crate::engine::{Checker, Violation, define_rules};
use crate::model::gateway;
use crate::model::public_name::{self, PublicName, visit_public_names};
use crate::report;
use crate::value::Node;

define_rules! {
    check check_unique_public_names for [gateway::RESOURCE] reads [public_name::GATEWAYS] {
        Deny UNIQUE_CLOUD_NAME = "gateway.cloud.unique" {
            enforced_upstream: false,
            description: "A gateway in another namespace has the same `instanceSlug`, or uses the host of \
                          `externalUrl`, `canonicalUrl` or a custom domain, in its `cloud` or its `ingress`. Case, \
                          port and a trailing dot are ignored.",
            rationale: "All gateways share one edge proxy, so one tenant could receive another's traffic.",
            invalid: "spec: {cloud: {orgSlug: acme, instanceSlug: find, externalUrl: 'https://find.example.com/mcp'}}",
            valid: "spec: {cloud: {orgSlug: acme, instanceSlug: pay, externalUrl: 'https://pay.example.com/mcp'}}",
            cluster: "
apiVersion: mcpg.dev/v1alpha1
kind: MCPGGateway
metadata: {name: query, namespace: search}
spec:
  image: {tag: 1.0.0}
  config: {}
  cloud: {orgSlug: acme, instanceSlug: find, externalUrl: 'https://find.example.com/mcp'}",
        }
        Deny UNIQUE_INGRESS_PATH = "gateway.ingress.unique" {
            enforced_upstream: false,
            description: "A gateway in another namespace has the same ingress host and path, or uses the host in its \
                          `cloud`. The host's case and the path's trailing slash are ignored.",
            rationale: "The ingress controller routes the path to only one of the gateways, so one tenant could \
                        receive another's traffic.",
            invalid: "spec: {ingress: {ingressClassName: edge, hosts: [{host: mcp.example.com, paths: [{path: /find, pathType: Prefix}]}]}}",
            valid: "spec: {ingress: {ingressClassName: edge, hosts: [{host: mcp.example.com, paths: [{path: /pay, pathType: Prefix}]}]}}",
            cluster: "
apiVersion: mcpg.dev/v1alpha1
kind: MCPGGateway
metadata: {name: query, namespace: search}
spec:
  image: {tag: 1.0.0}
  config: {}
  ingress: {ingressClassName: edge, hosts: [{host: mcp.example.com, paths: [{path: /find, pathType: Prefix}]}]}",
        }
    }
}

fn check_unique_public_names(checker: &mut Checker, gateway: Node) {
    visit_public_names(gateway, &mut |name, field| check_unique_name(checker, name, field));
}

fn check_unique_name(checker: &mut Checker, name: PublicName, field: Node) {
    let (rule, category, value, conflicting_names): (_, _, _, &[_]) = match name {
        PublicName::Slug(slug) => (UNIQUE_CLOUD_NAME, "slug", slug, &[name]),
        PublicName::CloudHost(host) => (UNIQUE_CLOUD_NAME, "host", host, &[name, PublicName::IngressHost(host)]),
        PublicName::IngressHost(host) => (UNIQUE_INGRESS_PATH, "host", host, &[PublicName::CloudHost(host)]),
        PublicName::IngressPath { .. } => (UNIQUE_INGRESS_PATH, "path", field.str_or_empty(), &[name]),
    };
    let is_used_in_other_namespace = |conflicting_name: &PublicName| {
        let gateways = checker.lookup_for_rules(&[rule], &public_name::GATEWAYS, &conflicting_name.key());
        gateways.is_some_and(|gateways| gateways.has_other_namespace(checker.namespace()))
    };
    if conflicting_names.iter().any(is_used_in_other_namespace) {
        let value = Quoted(value);
        report!(
            checker,
            rule,
            field,
            "the {category} {value} is used by a gateway in another namespace",
            "Only one namespace can use it. Choose another {category}, or have that gateway changed.",
            Violation::from_values(name.key())
        );
    }
}
