//! `MCPGPluginMirror`: an in-cluster copy of part of a registry.

use super::mcpg;
use crate::store::{ApiResource, Index, Projection};
use crate::value::Node;

pub static RESOURCE: ApiResource = mcpg::define_cluster_scoped("MCPGPluginMirror", "mcpgpluginmirrors");

pub static PREFIX_BY_NAME: Index<MirrorPrefix> = Index::by_name(&RESOURCE, &["spec.upstream"]);

/// The prefix of the images that a mirror serves: `registry/namespace/`.
pub struct MirrorPrefix(pub String);

impl Projection for MirrorPrefix {
    fn from_object(mirror: Node) -> Self {
        let registry = mirror.get("spec.upstream.registry").str_or_empty().trim_end_matches('/');
        let namespace = mirror.get("spec.upstream.namespace").str_or_empty().trim_matches('/');
        MirrorPrefix([registry, "/", namespace, "/"].concat())
    }
}

/// Returns the image prefixes that reach `mirror` from inside the cluster, one for each DNS name of its service.
pub fn list_addresses(mirror: Node) -> impl Iterator<Item = String> {
    let service = mirror.get("spec.endpoint.service");
    let [name, namespace, path] = ["name", "namespace", "pathPrefix"].map(|key| service.get(key).str_or_empty());
    let format_address = move |domain| {
        let port = service.get("port").as_i64()?;
        Some(format!("{name}.{namespace}{domain}:{port}/{path}"))
    };
    ["", ".svc", ".svc.cluster.local"].into_iter().filter_map(format_address)
}
