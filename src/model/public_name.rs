//! The slugs, hosts and paths under which a gateway is exposed, through MCPG's edge proxy or through an Ingress.

use super::gateway;
use crate::store::{Index, KeySink};
use crate::syntax::name::MAX_NAME_LEN;
use crate::syntax::path::normalize_path;
use crate::syntax::url::{Url, strip_port};
use crate::value::Node;

/// The gateways, keyed by the [`PublicName::key`] of each of their names.
pub static GATEWAYS: Index<()> = Index::new(
    &gateway::RESOURCE,
    extract_keys,
    &[
        "spec.cloud.instanceSlug",
        "spec.cloud.externalUrl",
        "spec.cloud.canonicalUrl",
        "spec.cloud.customDomains",
        "spec.ingress.hosts.host",
        "spec.ingress.hosts.paths.path",
    ],
)
.with_derived_keys();

/// A name under which a gateway is exposed. Hosts and paths are normalized.
#[derive(Clone, Copy)]
pub enum PublicName<'a> {
    /// The instance slug on the edge proxy.
    Slug(&'a str),
    /// A host that the edge proxy routes to the gateway, with all its paths.
    CloudHost(&'a str),
    /// A host of which the gateway's Ingress routes some paths.
    IngressHost(&'a str),
    /// One path of an [`IngressHost`](Self::IngressHost).
    IngressPath { host: &'a str, path: &'a str },
}

impl<'a> PublicName<'a> {
    /// Returns the key of this name in [`GATEWAYS`].
    pub fn key(self) -> [&'a str; 3] {
        match self {
            PublicName::Slug(slug) => ["slug", slug, ""],
            PublicName::CloudHost(host) => ["cloud", host, ""],
            PublicName::IngressHost(host) => ["ingress", host, ""],
            PublicName::IngressPath { host, path } => ["ingress", host, path],
        }
    }
}

/// Calls `visit` with each public name of `gateway`, and the field that sets it.
pub fn visit_public_names<'a>(gateway: Node<'a>, visit: &mut dyn FnMut(PublicName, Node<'a>)) {
    let cloud = gateway.get("spec.cloud");
    let slug_field = cloud.get("instanceSlug");
    if let Some(slug) = slug_field.non_blank_str() {
        visit(PublicName::Slug(&slug.trim().to_ascii_lowercase()), slug_field);
    }

    let urls = ["externalUrl", "canonicalUrl"].map(|key| {
        let field = cloud.get(key);
        (field, Url::parse(field.str_or_empty().trim()).map_or("", |url| url.host_and_port))
    });
    let domains = cloud.get("customDomains").items().map(|field| (field, field.str_or_empty()));
    for (field, address) in urls.into_iter().chain(domains) {
        if let Some(host) = normalize_host(address) {
            visit(PublicName::CloudHost(&host), field);
        }
    }

    for rule in gateway.get("spec.ingress.hosts").items() {
        let Some(host) = &normalize_host(rule.get("host").str_or_empty()) else { continue };
        visit(PublicName::IngressHost(host), rule.get("host"));
        for field in rule.get("paths").items().map(|item| item.get("path")) {
            visit(PublicName::IngressPath { host, path: &normalize_path(field.str_or_empty()) }, field);
        }
    }
}

/// Returns the host of `address` in lowercase, without a port or a trailing dot.
///
/// Returns `None` if it is empty or too long for DNS. The limit bounds the keys, which repeat the host for each path.
fn normalize_host(address: &str) -> Option<String> {
    let host = strip_port(address.trim()).trim_end_matches('.');
    (1..=MAX_NAME_LEN).contains(&host.len()).then(|| host.to_ascii_lowercase())
}

fn extract_keys(gateway: Node, add_key: KeySink) {
    visit_public_names(gateway, &mut |name, _| add_key(&name.key()));
}
