//! Decides whether two image references name the same image.

use std::collections::{HashMap, HashSet};
use std::iter;

use super::ResourceGraph;
use crate::model::mirror::{self, MirrorPrefix};
use crate::store::Projection;
use crate::syntax::oci::ImageReference;
use crate::syntax::prefix::find_prefix_entries;

/// The names of one image, in a form that is equal for all their spellings.
pub(super) struct Image {
    /// The digest of the manifest, which is the same in every repository.
    pub(super) digest: Option<String>,
    /// The tag, in the written repository and in each repository that this one mirrors.
    tags: Vec<String>,
}

impl Image {
    pub(super) fn remove_tags(&mut self) {
        self.tags.clear();
    }
}

/// Maps the in-cluster address of each `MCPGPluginMirror` to its upstream. Both are normalized repository prefixes.
pub(super) struct MirrorTable(Vec<(String, String)>);

impl MirrorTable {
    pub(super) fn new(graphs: &[ResourceGraph]) -> Self {
        let normalize = |prefix: &str| ImageReference(prefix).normalize_repository();
        let mut entries = Vec::new();
        for node in graphs.iter().flat_map(|graph| graph.filter_by_resource(&mirror::RESOURCE)) {
            node.read_object(|object| {
                let upstream = normalize(&MirrorPrefix::from_object(object).0);
                entries.extend(mirror::list_addresses(object).map(|address| (normalize(&address), upstream.clone())));
            });
        }
        entries.sort_unstable();
        entries.dedup();
        MirrorTable(entries)
    }

    pub(super) fn parse_image(&self, text: &str) -> Image {
        let reference = ImageReference::without_scheme(text.trim());
        let repository = reference.normalize_repository();
        let upstreams = find_prefix_entries(&self.0, &repository)
            .map(|(address, upstream)| [upstream, &repository[address.len()..]].concat());
        let repositories = iter::once(repository.clone()).chain(upstreams);
        Image {
            digest: reference.digest().map(str::to_ascii_lowercase),
            tags: repositories.filter_map(|repository| Some(repository + reference.effective_tag()?)).collect(),
        }
    }
}

/// A set of images. Two references are the same image if their digests are equal. If one of them has no digest, their
/// tags decide.
#[derive(Default)]
pub(super) struct ImageSet {
    digests: HashSet<String>,
    /// Each tag, and whether it is in a reference without a digest.
    is_unpinned_by_tag: HashMap<String, bool>,
}

impl ImageSet {
    pub(super) fn contains(&self, image: &Image) -> bool {
        let matches_tag =
            |tag| self.is_unpinned_by_tag.get(tag).is_some_and(|&is_unpinned| is_unpinned || image.digest.is_none());
        self.contains_digest_of(image) || image.tags.iter().any(matches_tag)
    }

    pub(super) fn contains_digest_of(&self, image: &Image) -> bool {
        image.digest.as_ref().is_some_and(|digest| self.digests.contains(digest))
    }
}

impl<'i> FromIterator<&'i Image> for ImageSet {
    fn from_iter<I: IntoIterator<Item = &'i Image>>(images: I) -> Self {
        let mut set = ImageSet::default();
        for image in images {
            set.digests.extend(image.digest.clone());
            for tag in &image.tags {
                *set.is_unpinned_by_tag.entry(tag.clone()).or_default() |= image.digest.is_none();
            }
        }
        set
    }
}
