//! The `cloud` field of a gateway, which exposes it through MCPG's shared edge proxy.

use crate::engine::{Checker, Correction, Fix, Violation, define_rules};
use crate::model::gateway;
use crate::report;
use crate::rules::field_checks::require_dns_label;
use crate::syntax::name::is_hostname;
use crate::value::Node;

define_rules! {
    check check_cloud for [gateway::RESOURCE] {
        Deny NO_INGRESS = "gateway.cloud.noIngress" {
            enforced_upstream: true,
            description: "A gateway has both `cloud` and `ingress`.",
            rationale: "The Ingress would bypass the edge proxy.",
            invalid: "
spec:
  cloud: {orgSlug: acme, instanceSlug: pay, externalUrl: 'https://pay.example.com/mcp'}
  ingress: {ingressClassName: edge, hosts: [{host: mcp.example.com, paths: [{path: /, pathType: Prefix}]}]}",
            valid: "spec: {cloud: {orgSlug: acme, instanceSlug: pay, externalUrl: 'https://pay.example.com/mcp'}}",
        }
        Deny SLUG = "gateway.cloud.slug" {
            enforced_upstream: true,
            description: "`instanceSlug` or `orgSlug` is not a DNS label.",
            rationale: "Slugs become part of host names.",
            invalid: "spec: {cloud: {orgSlug: Acme Inc, instanceSlug: pay, externalUrl: 'https://pay.example.com/mcp'}}",
            valid: "spec: {cloud: {orgSlug: acme, instanceSlug: pay, externalUrl: 'https://pay.example.com/mcp'}}",
        }
        Deny EXTERNAL_URL = "gateway.cloud.externalUrl" {
            enforced_upstream: true,
            description: "`externalUrl` starts with neither `https://` nor `http://`.",
            rationale: "Clients are told to connect to it.",
            fixes: [Unsafe],
            invalid: "spec: {cloud: {orgSlug: acme, instanceSlug: pay, externalUrl: pay.example.com/mcp}}",
            valid: "spec: {cloud: {orgSlug: acme, instanceSlug: pay, externalUrl: 'https://pay.example.com/mcp'}}",
        }
        Deny CUSTOM_DOMAINS = "gateway.cloud.customDomains" {
            enforced_upstream: true,
            description: "A custom domain is not a host name.",
            rationale: "The edge proxy could not route it.",
            fixes: [Safe],
            invalid: "spec: {cloud: {orgSlug: acme, instanceSlug: pay, externalUrl: 'https://pay.example.com/mcp', customDomains: ['*.acme.example']}}",
            valid: "spec: {cloud: {orgSlug: acme, instanceSlug: pay, externalUrl: 'https://pay.example.com/mcp', customDomains: [mcp.acme.example]}}",
        }
        Warn CANONICAL_URL = "gateway.cloud.canonicalUrl" {
            enforced_upstream: false,
            description: "`externalUrl` is not `https://<instanceSlug>.<domain>/mcp`.",
            rationale: "The edge proxy serves the gateway at that URL, so clients would be sent to the wrong one.",
            invalid: "spec: {cloud: {orgSlug: acme, instanceSlug: pay, externalUrl: 'https://example.com/pay'}}",
            valid: "spec: {cloud: {orgSlug: acme, instanceSlug: pay, externalUrl: 'https://pay.example.com/mcp'}}",
        }
    }
}

fn check_cloud(checker: &mut Checker, gateway: Node) {
    let Some(cloud) = gateway.get("spec.cloud").as_object() else { return };
    if let Some(ingress) = gateway.get("spec.ingress").as_object() {
        report!(
            checker,
            NO_INGRESS,
            ingress,
            "a cloud gateway is exposed only through the edge proxy",
            "Remove ingress or cloud.",
            Violation::default()
        );
    }
    let slug = cloud.get("instanceSlug");
    require_dns_label(checker, SLUG, slug, "a slug");
    require_dns_label(checker, SLUG, cloud.get("orgSlug"), "a slug");
    check_external_url(checker, cloud.get("externalUrl"), slug.str_or_empty());
    for domain in cloud.get("customDomains").items().filter(|domain| !is_hostname(domain.str_or_empty())) {
        let value = domain.quoted();
        report!(
            checker,
            CUSTOM_DOMAINS,
            domain,
            "{value} is not a host name",
            "Write it in lowercase, like mcp.example.com, with no scheme, port or wildcard.",
            fix = Fix::new_safe(Correction::set(domain, value.0.to_ascii_lowercase()))
        );
    }
}

fn check_external_url(checker: &mut Checker, field: Node, slug: &str) {
    let (url, value) = (field.str_or_empty(), field.quoted());
    if !["https://", "http://"].iter().any(|scheme| url.trim().starts_with(scheme)) {
        return report!(
            checker,
            EXTERNAL_URL,
            field,
            "{value} is not an HTTP URL",
            "Start it with https://.",
            fix = (!url.contains("://") && !field.is_blank())
                .then(|| Fix::new_unsafe(Correction::set(field, format!("https://{}", url.trim()))))
        );
    }
    let parse_domain = || url.strip_prefix("https://")?.strip_prefix(slug)?.strip_prefix('.')?.strip_suffix("/mcp");
    if !parse_domain().is_some_and(is_hostname) {
        report!(
            checker,
            CANONICAL_URL,
            field,
            "{value} is not this gateway's URL on the edge proxy",
            "Use https://<instanceSlug>.<edge domain>/mcp.",
            Violation::from_values((url, slug))
        );
    }
}
