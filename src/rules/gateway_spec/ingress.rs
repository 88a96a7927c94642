//! A gateway's Ingress.

use crate::engine::{Checker, define_rules};
use crate::model::gateway;
use crate::rules::field_checks::{require_non_blank, require_non_empty_list};
use crate::value::Node;

define_rules! {
    check check_ingress for [gateway::RESOURCE] {
        Deny INGRESS_CLASS = "gateway.ingress.ingressClassName" {
            enforced_upstream: true,
            description: "`ingress` is set, and its class is blank.",
            rationale: "No controller, or the wrong one, would serve the Ingress.",
            invalid: "spec: {ingress: {ingressClassName: '', hosts: [{host: mcp.example.com, paths: [{path: /, pathType: Prefix}]}]}}",
            valid: "spec: {ingress: {ingressClassName: edge, hosts: [{host: mcp.example.com, paths: [{path: /, pathType: Prefix}]}]}}",
        }
        Deny NON_EMPTY_HOSTS = "gateway.ingress.hosts" {
            enforced_upstream: true,
            description: "`ingress` is set, and has no hosts.",
            rationale: "The Ingress would route no traffic.",
            invalid: "spec: {ingress: {ingressClassName: edge}}",
            valid: "spec: {ingress: {ingressClassName: edge, hosts: [{host: mcp.example.com, paths: [{path: /, pathType: Prefix}]}]}}",
        }
        Deny HOST_NAME = "gateway.ingress.host" {
            enforced_upstream: true,
            description: "An ingress host is blank.",
            rationale: "An Ingress rule without a host matches the traffic of every host.",
            invalid: "spec: {ingress: {ingressClassName: edge, hosts: [{host: '', paths: [{path: /, pathType: Prefix}]}]}}",
            valid: "spec: {ingress: {ingressClassName: edge, hosts: [{host: mcp.example.com, paths: [{path: /, pathType: Prefix}]}]}}",
        }
        Deny NON_EMPTY_PATHS = "gateway.ingress.paths" {
            enforced_upstream: true,
            description: "An ingress host has no paths.",
            rationale: "The Ingress would route no traffic.",
            invalid: "spec: {ingress: {ingressClassName: edge, hosts: [{host: mcp.example.com, paths: []}]}}",
            valid: "spec: {ingress: {ingressClassName: edge, hosts: [{host: mcp.example.com, paths: [{path: /, pathType: Prefix}]}]}}",
        }
    }
}

fn check_ingress(checker: &mut Checker, gateway: Node) {
    let Some(ingress) = gateway.get("spec.ingress").as_object() else { return };
    require_non_blank(checker, INGRESS_CLASS, ingress.get("ingressClassName"), "the name of an IngressClass");
    require_non_empty_list(checker, NON_EMPTY_HOSTS, ingress.get("hosts"), "host");
    for host in ingress.get("hosts").items() {
        require_non_blank(checker, HOST_NAME, host.get("host"), "a host name");
        require_non_empty_list(checker, NON_EMPTY_PATHS, host.get("paths"), "path");
    }
}
