//! The bytes of a plugin, and the hashes and images that identify them.

use std::collections::BTreeSet;

use super::image::{Image, ImageSet, MirrorTable};
use super::{GraphNode, ResourceGraph};
use crate::model::gateway::{self, Gateway};
use crate::model::gateway_config::InlinePlugin;
use crate::model::plugin::{self, PluginStatus};
use crate::model::revocation_list::parse_hash;
use crate::model::server;
use crate::store::Projection;

/// The bytes that [`ResourceGraph::find_plugin_uses`] searches for.
///
/// It is derived from all graphs at once, because a repository has the images of its plugins but only a cluster has
/// their hashes.
pub struct Artifact {
    /// The argument of [`from_plugin`](Self::from_plugin).
    pub(super) plugin_name: Option<String>,
    hashes: BTreeSet<String>,
    /// Whether the bytes can have a hash that `hashes` lacks. Another hash then excludes nothing.
    has_unknown_hash: bool,
    is_manifest_digest: bool,
    images: ImageSet,
    /// The images of all plugins whose hash is known, including those of other artifacts.
    resolved_images: ImageSet,
    pub(super) mirrors: MirrorTable,
}

/// What an `MCPGPlugin` or an inline plugin states about its bytes.
pub(super) struct Origin {
    pub(super) hash: Option<String>,
    pub(super) image: Option<Image>,
}

/// The result of comparing an [`Origin`] with an [`Artifact`].
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Comparison {
    SameHash,
    SameImage,
    Unknown,
    Different,
}

impl Artifact {
    /// Returns the bytes of every `MCPGPlugin` named `name` in `graphs`, or `None` if there is none.
    pub fn from_plugin(name: &str, graphs: &[ResourceGraph]) -> Option<Self> {
        let mirrors = MirrorTable::new(graphs);
        let named_plugins = list_plugins(graphs).filter(|node| node.key.name == name);
        let origins: Vec<_> = named_plugins.map(|node| Origin::from_plugin(node, &mirrors)).collect();
        let plugin_name = Some(name.into());
        (!origins.is_empty()).then(|| Artifact { plugin_name, ..Artifact::from_origins(&origins, graphs, mirrors) })
    }

    /// Returns the bytes whose SHA-256 is `hash`, in lowercase hexadecimal.
    ///
    /// If `graphs` show `hash` to be [the digest of an image](Self::is_manifest_digest), returns that image's bytes.
    pub fn from_hash(hash: &str, graphs: &[ResourceGraph]) -> Self {
        let mirrors = MirrorTable::new(graphs);
        let mut origins: Vec<_> = list_plugins(graphs).map(|node| Origin::from_plugin(node, &mirrors)).collect();
        let is_resolved_hash = origins.iter().any(|origin| origin.hash.as_deref() == Some(hash));
        for node in graphs.iter().flat_map(|graph| graph.filter_by_resource(&gateway::RESOURCE)) {
            node.read_object(|object| {
                // Any tenant can write a hash beside an image, so only an MCPGPlugin's status associates the two.
                let read_image = |entry| Origin { hash: None, ..Origin::from_inline_plugin(entry, &mirrors) };
                origins.extend(Gateway(object).config().plugins().map(read_image));
            });
        }
        origins.extend(
            list_workload_images(graphs).map(|image| Origin { hash: None, image: Some(mirrors.parse_image(&image)) }),
        );
        origins.retain(|origin| origin.image.as_ref().is_some_and(|image| image.digest.as_deref() == Some(hash)));
        if is_resolved_hash || origins.is_empty() {
            return Artifact::from_origins(&[Origin { hash: Some(hash.into()), image: None }], graphs, mirrors);
        }
        // A tag that is written beside the digest can have moved, so it does not determine the hash.
        origins.iter_mut().filter_map(|origin| origin.image.as_mut()).for_each(Image::remove_tags);
        Artifact { is_manifest_digest: true, ..Artifact::from_origins(&origins, graphs, mirrors) }
    }

    /// Returns the SHA-256 of the bytes. There is none if no `MCPGPlugin` has resolved them, and there are several if
    /// a plugin differs between clusters.
    pub fn hashes(&self) -> &BTreeSet<String> {
        &self.hashes
    }

    /// Returns whether the argument of [`from_hash`](Self::from_hash) is the digest of an image's manifest. A
    /// revocation of such a digest has no effect.
    pub fn is_manifest_digest(&self) -> bool {
        self.is_manifest_digest
    }

    /// Compares by hash if both are known, and otherwise by image.
    pub(super) fn compare(&self, origin: &Origin) -> Comparison {
        let can_exclude = !self.has_unknown_hash;
        match (&origin.hash, &origin.image) {
            (Some(hash), _) if self.hashes.contains(hash) => Comparison::SameHash,
            (Some(_), _) if can_exclude => Comparison::Different,
            (_, Some(image)) if self.images.contains(image) => Comparison::SameImage,
            // A tag can move between two pulls, so only a digest shows that the bytes are those of another plugin.
            (_, Some(image)) if can_exclude && self.resolved_images.contains_digest_of(image) => Comparison::Different,
            _ => Comparison::Unknown,
        }
    }

    /// Returns whether `origin` has one of the images of the bytes, whatever its hash is.
    pub(super) fn has_image_of(&self, origin: &Origin) -> bool {
        origin.image.as_ref().is_some_and(|image| self.images.contains(image))
    }

    /// Completes `origins` with the hashes of their images, and then with the other images that have those hashes.
    fn from_origins(origins: &[Origin], graphs: &[ResourceGraph], mirrors: MirrorTable) -> Self {
        let plugins = list_plugins(graphs).map(|node| Origin::from_plugin(node, &mirrors));
        let resolved: Vec<_> = plugins.filter_map(|origin| origin.hash.zip(origin.image)).collect();
        let resolved_images: ImageSet = resolved.iter().map(|(_, image)| image).collect();

        let (hashed_origins, unhashed_origins): (Vec<_>, Vec<_>) =
            origins.iter().partition(|origin| origin.hash.is_some());
        let hashed_images: ImageSet = hashed_origins.iter().filter_map(|origin| origin.image.as_ref()).collect();
        let unhashed_images = unhashed_origins.iter().filter_map(|origin| origin.image.as_ref());
        let unhashed_images: ImageSet = unhashed_images.filter(|image| !hashed_images.contains(image)).collect();
        let inferred_hashes = resolved.iter().filter(|(_, image)| unhashed_images.contains(image));
        let known_hashes = hashed_origins.iter().filter_map(|origin| origin.hash.clone());
        let hashes: BTreeSet<_> = known_hashes.chain(inferred_hashes.map(|(hash, _)| hash.clone())).collect();

        let is_resolved = |origin: &&Origin| origin.image.as_ref().is_some_and(|image| resolved_images.contains(image));
        let has_unknown_hash = !unhashed_origins.iter().all(is_resolved);
        let other_images = resolved.iter().filter(|(hash, _)| hashes.contains(hash)).map(|(_, image)| image);
        let images = origins.iter().filter_map(|origin| origin.image.as_ref()).chain(other_images).collect();
        Artifact {
            plugin_name: None,
            hashes,
            has_unknown_hash,
            is_manifest_digest: false,
            images,
            resolved_images,
            mirrors,
        }
    }
}

impl Origin {
    pub(super) fn from_plugin(node: &GraphNode, mirrors: &MirrorTable) -> Self {
        let PluginStatus { source, digest, .. } = node.read_object(PluginStatus::from_object);
        Origin {
            hash: digest.as_deref().and_then(parse_hash),
            image: (!source.image.is_empty()).then(|| mirrors.parse_image(&source.image)),
        }
    }

    pub(super) fn from_inline_plugin(entry: InlinePlugin, mirrors: &MirrorTable) -> Self {
        Origin {
            hash: entry.pinned_hash().as_str().and_then(parse_hash),
            image: entry.image().map(|image| mirrors.parse_image(&image)),
        }
    }
}

fn list_plugins<'g, 'a>(graphs: &'g [ResourceGraph<'a>]) -> impl Iterator<Item = &'g GraphNode<'a>> {
    graphs.iter().flat_map(|graph| graph.filter_by_resource(&plugin::RESOURCE))
}

/// Returns the images that servers and gateways run. A gateway's `tag` can end with a digest.
fn list_workload_images(graphs: &[ResourceGraph]) -> impl Iterator<Item = String> {
    graphs.iter().flat_map(ResourceGraph::nodes).filter_map(|node| match node.key.resource {
        resource if *resource == server::RESOURCE => node.object.get_str("spec.image").map(String::from),
        resource if *resource == gateway::RESOURCE => {
            Some(format!("gateway:{}", node.object.get_str("spec.image.tag")?))
        }
        _ => None,
    })
}
