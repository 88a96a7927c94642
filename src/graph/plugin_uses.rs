//! Finds the objects that load the bytes of a plugin.

use std::collections::{BTreeMap, HashMap};

use super::artifact::{Artifact, Comparison, Origin};
use super::{GraphNode, ResourceGraph};
use crate::model::gateway::{self, Gateway};
use crate::model::gateway_config::InlinePlugin;
use crate::model::reference::{ObjectKey, Target};
use crate::model::{mcpg_cluster, plugin, plugin_set};
use crate::store::ApiResource;
use crate::value::{FieldPath, Node, track_opaque_reads};

/// The resources that can load a plugin. Each refers only to those before it.
pub static PLUGIN_USER_RESOURCES: [&ApiResource; 4] =
    [&plugin::RESOURCE, &plugin_set::RESOURCE, &mcpg_cluster::RESOURCE, &gateway::RESOURCE];

/// One way in which an object loads an [`Artifact`], or may load it.
pub struct PluginUse<'g> {
    pub node: &'g GraphNode<'g>,
    pub via: Via<'g>,
    pub status: UseStatus,
}

/// What connects an object to an [`Artifact`].
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Via<'g> {
    /// The object refers to this plugin, plugin set or cluster.
    Object(ObjectKey<'g>),
    /// This field of the object identifies the bytes, or is the reason why they are unknown.
    Field(FieldPath),
}

/// Whether a [`PluginUse`] loads the bytes. An object inherits the lowest status of the object that it refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum UseStatus {
    /// It has the hash of the bytes, or one of their images.
    Confirmed,
    /// A value that would decide is withheld or absent, as in a snapshot.
    WithheldValue,
    /// It has another image, or a local file, and one of the two hashes is unknown.
    UnknownHash,
    /// It refers to an object that the graph lacks.
    MissingObject,
    /// It would be confirmed, but the entry of its plugin set is disabled.
    Disabled,
}

type Link<'g> = (Via<'g>, UseStatus);

impl ResourceGraph<'_> {
    /// Returns each use of `artifact`, and each that cannot be excluded, in the order of [`PLUGIN_USER_RESOURCES`] and
    /// then by key. If several objects have one key, such as a manifest and its stored object, all of them count.
    pub fn find_plugin_uses(&self, artifact: &Artifact) -> Vec<PluginUse<'_>> {
        let mut search = UseSearch { artifact, status_by_key: HashMap::new(), plugins_by_id: HashMap::new() };
        let mut uses = Vec::new();
        for resource in PLUGIN_USER_RESOURCES {
            let mut uses_by_link = BTreeMap::<_, PluginUse>::new();
            for node in self.filter_by_resource(resource) {
                for (via, status) in search.visit_node(node) {
                    // A plugin has one artifact, so it has one use even if its copies match by different fields.
                    let link_key = (node.key, (*resource != plugin::RESOURCE).then(|| via.clone()));
                    if uses_by_link.get(&link_key).is_none_or(|known| status < known.status) {
                        uses_by_link.insert(link_key, PluginUse { node, via, status });
                    }
                }
            }
            uses.extend(uses_by_link.into_values());
        }
        uses
    }
}

struct UseSearch<'s, 'g> {
    artifact: &'s Artifact,
    /// The lowest status of each visited object, or `None` if it does not load the artifact.
    status_by_key: HashMap<ObjectKey<'g>, Option<UseStatus>>,
    plugins_by_id: HashMap<&'g str, PluginGroup>,
}

/// The plugins that have one `spec.pluginId`.
#[derive(Default)]
struct PluginGroup {
    count: usize,
    confirmed_count: usize,
    status: Option<UseStatus>,
}

impl<'g> UseSearch<'_, 'g> {
    /// Returns the links of `node`. The objects that it refers to must have been visited.
    fn visit_node(&mut self, node: &'g GraphNode<'g>) -> Vec<Link<'g>> {
        let mut links = self.follow_edges(node);
        match node.key.resource {
            resource if *resource == plugin::RESOURCE => links.extend(self.visit_plugin(node)),
            resource if *resource == mcpg_cluster::RESOURCE => links.extend(self.link_implicit_backend(node)),
            resource if *resource == gateway::RESOURCE => node.read_object(|object| {
                links.extend(Gateway(object).config().plugins().filter_map(|entry| self.link_inline_plugin(entry)));
            }),
            _ => {}
        }
        if has_withheld_references(node) {
            links.push((build_via_field("spec"), UseStatus::WithheldValue));
        }
        let status = self.status_by_key.entry(node.key).or_default();
        *status = links.iter().map(|&(_, status)| status).chain(*status).min();
        links
    }

    fn visit_plugin(&mut self, node: &'g GraphNode<'g>) -> Option<Link<'g>> {
        let link = match self.artifact.compare(&Origin::from_plugin(node, &self.artifact.mirrors)) {
            Comparison::SameHash => Some((build_via_field(plugin::HASH_FIELD), UseStatus::Confirmed)),
            Comparison::SameImage => Some((build_via_field(plugin::IMAGE_FIELD), UseStatus::Confirmed)),
            _ if self.artifact.plugin_name.as_deref() == Some(node.key.name) => {
                Some((build_via_field("metadata.name"), UseStatus::Confirmed))
            }
            Comparison::Unknown => Some((build_via_field(plugin::IMAGE_FIELD), UseStatus::UnknownHash)),
            Comparison::Different => None,
        };
        let status = link.as_ref().map(|&(_, status)| status);
        let group = self.plugins_by_id.entry(node.object.get_str("spec.pluginId").unwrap_or_default()).or_default();
        group.count += 1;
        group.confirmed_count += usize::from(status == Some(UseStatus::Confirmed));
        group.status = group.status.into_iter().chain(status).min();
        link
    }

    fn follow_edges(&self, node: &'g GraphNode<'g>) -> Vec<Link<'g>> {
        let links = node.edges().iter().filter_map(|edge| {
            let (via, status) = match edge.target() {
                Target::Object(key) if PLUGIN_USER_RESOURCES.contains(&key.resource) => {
                    let status = self.status_by_key.get(&key).copied();
                    (Via::Object(key), status.unwrap_or(Some(UseStatus::MissingObject))?)
                }
                Target::PluginId(id) => (Via::Field(edge.field.clone()), self.get_status_of_id(id)?),
                // The author of an inline plugin can write any id, so only its source is compared.
                Target::Object(_) | Target::InlinePlugin(_) => return None,
            };
            match (edge.is_enabled, status) {
                (true, _) => Some((via, status)),
                (false, UseStatus::Confirmed) => Some((via, UseStatus::Disabled)),
                (false, _) => None,
            }
        });
        links.collect()
    }

    /// Returns the status of a set entry of which only the id is known. The operator requires its plugin to have it.
    fn get_status_of_id(&self, id: &str) -> Option<UseStatus> {
        match self.plugins_by_id.get(id) {
            None => Some(UseStatus::MissingObject),
            Some(group) if (1..group.count).contains(&group.confirmed_count) => Some(UseStatus::WithheldValue),
            Some(group) => group.status,
        }
    }

    /// Links a cluster without a `pluginRef` if the artifact implements its backend, whose source is then unknown.
    fn link_implicit_backend(&self, node: &GraphNode) -> Option<Link<'g>> {
        let backend_id = node.read_object(mcpg_cluster::format_backend_plugin_id);
        let is_implemented = self.plugins_by_id.get(backend_id.as_str()).is_some_and(|group| group.confirmed_count > 0);
        (is_implemented && node.edges().is_empty()).then(|| (build_via_field("spec.backend"), UseStatus::UnknownHash))
    }

    /// Links an inline plugin, even a disabled one, because the gateway loads it too.
    fn link_inline_plugin(&self, entry: InlinePlugin) -> Option<Link<'g>> {
        let (origin, opaque_reads) = track_opaque_reads(|| Origin::from_inline_plugin(entry, &self.artifact.mirrors));
        let source = entry.entry.get("source");
        let (field, status) = match self.artifact.compare(&origin) {
            Comparison::SameHash => (entry.pinned_hash(), UseStatus::Confirmed),
            // Unlike a plugin's status, a pinned hash does not show what was pulled.
            _ if self.artifact.has_image_of(&origin) => (entry.source(), UseStatus::Confirmed),
            Comparison::Different => return None,
            _ if !opaque_reads.is_empty() || !source.is_present() => (source, UseStatus::WithheldValue),
            _ => (source, UseStatus::UnknownHash),
        };
        Some((Via::Field(field.path()), status))
    }
}

/// Returns whether an opaque value can hide one of the edges of `node`.
fn has_withheld_references(node: &GraphNode) -> bool {
    let read_references = |object: Node| match node.key.resource {
        // An entry whose `pluginRef` is opaque has an edge for its id.
        resource if *resource == plugin_set::RESOURCE => {
            plugin_set::list_entries(object).for_each(|entry| _ = entry.id().as_str());
        }
        resource if *resource == mcpg_cluster::RESOURCE => _ = mcpg_cluster::collect_references(object, ""),
        resource if *resource == gateway::RESOURCE => _ = gateway::collect_references(object, ""),
        _ => {}
    };
    let ((), opaque_reads) = track_opaque_reads(|| node.read_object(read_references));
    !opaque_reads.is_empty()
}

fn build_via_field(dotted_path: &str) -> Via<'static> {
    Via::Field(FieldPath::from_dotted(dotted_path))
}
