//! `MCPGPlugin`: an artifact that the platform has approved.

use super::reference::Reference;
use super::{mcpg, mirror, revocation_list};
use crate::store::{ApiResource, Index, KeySink, Projection};
use crate::syntax::oci::ImageReference;
use crate::value::Node;

pub static RESOURCE: ApiResource = mcpg::define_cluster_scoped("MCPGPlugin", "mcpgplugins");

pub const IMAGE_FIELD: &str = "spec.oci.image";
/// The SHA-256 of the artifact's bytes, which the operator sets after it has pulled the image.
pub const HASH_FIELD: &str = "status.resolvedDigest";

/// All indexes list the same fields, so that they have one field mask and share one watch.
const FIELDS: &[&str] = &["spec.pluginId", IMAGE_FIELD, HASH_FIELD, "status.revokedBySha"];

pub static SOURCE_BY_NAME: Index<PluginSource> = Index::by_name(&RESOURCE, FIELDS);
pub static SOURCE_BY_ID: Index<PluginSource> = Index::new(&RESOURCE, extract_id, FIELDS);
pub static STATUS_BY_NAME: Index<PluginStatus> = Index::by_name(&RESOURCE, FIELDS);

// These indexes are keyed by the result of `ImageReference::normalize_repository`.
pub static SOURCE_BY_REPOSITORY: Index<PluginSource> =
    Index::new(&RESOURCE, extract_repository, FIELDS).with_derived_keys();
pub static STATUS_BY_REPOSITORY: Index<PluginStatus> =
    Index::new(&RESOURCE, extract_repository, FIELDS).with_derived_keys();

fn extract_id(plugin: Node, add_key: KeySink) {
    plugin.get("spec.pluginId").non_blank_str().into_iter().for_each(|id| add_key(&[id]));
}

fn extract_repository(plugin: Node, add_key: KeySink) {
    add_key(&[&ImageReference::without_scheme(plugin.get(IMAGE_FIELD).str_or_empty()).normalize_repository()]);
}

/// Returns the reference to the `MCPGPluginMirror` that the plugin is pulled through.
pub fn get_mirror_ref(plugin: Node) -> Node {
    plugin.get("spec.oci.mirrorRef")
}

/// Returns the reference to the plugin's mirror.
pub fn collect_references<'a>(plugin: Node<'a>, namespace: &'a str) -> Vec<Reference<'a>> {
    Vec::from_iter(Reference::from_name_field(get_mirror_ref(plugin), &mirror::RESOURCE, namespace))
}

/// A plugin's id and image.
pub struct PluginSource {
    pub id: String,
    pub image: String,
}

impl PluginSource {
    /// Returns whether `image`, which is in this plugin's repository, has this plugin's tag or digest.
    pub fn is_same_release(&self, image: ImageReference) -> bool {
        ImageReference(&self.image).has_same_tag_or_digest(image)
    }
}

impl Projection for PluginSource {
    fn from_object(plugin: Node) -> Self {
        PluginSource {
            id: plugin.get("spec.pluginId").str_or_empty().into(),
            image: plugin.get(IMAGE_FIELD).str_or_empty().into(),
        }
    }
}

/// A plugin's source, and the status that the operator has set.
pub struct PluginStatus {
    pub source: PluginSource,
    pub is_marked_revoked: bool,
    /// The SHA-256 of the artifact's bytes, normalized for comparison with a revocation list.
    pub digest: Option<String>,
}

impl Projection for PluginStatus {
    fn from_object(plugin: Node) -> Self {
        PluginStatus {
            source: PluginSource::from_object(plugin),
            is_marked_revoked: plugin.get("status.revokedBySha").is_true(),
            digest: plugin.get(HASH_FIELD).non_blank_str().map(revocation_list::normalize_digest),
        }
    }
}
