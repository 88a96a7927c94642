//! Finds the object that a reference names.

use std::iter;
use std::ops::{Range, RangeInclusive};

use mcpg_check::{Manifest, ManifestSet, SourceLocation, locate_field, locate_object};
use mcpg_policies::graph::{Edge, GraphNode, ResourceGraph, Target};
use mcpg_policies::model::plugin;
use mcpg_policies::value::{FieldPath, PathSegment, Value};
use mcpg_yaml::SpannedValue;

use crate::outline::find_document_range;

/// The key or the scalar at an offset of a manifest file, which can be part of a reference to another object.
///
/// The manifest can be a patch, or be deployed with another name or namespace. A reference is therefore resolved in the
/// objects as they are deployed.
pub struct FieldAtCursor {
    kind: String,
    /// The part of the object's name before the first variable.
    name_prefix: String,
    path: FieldPath,
    /// The line numbers of the YAML document.
    lines: RangeInclusive<usize>,
}

impl FieldAtCursor {
    /// Returns the field at the byte `offset` of `text`, or `None` if no valid manifest has one there.
    pub fn find(text: &str, offset: usize) -> Option<Self> {
        let offset = text.floor_char_boundary(offset);
        let byte_range = find_document_range(text, offset, false);
        let documents = SpannedValue::parse_documents(text, byte_range.clone());
        let objects = documents.iter().flat_map(|document| {
            let items = document.get("items").map_or(&[][..], SpannedValue::items);
            items.iter().chain([document])
        });
        let (object, path) = objects.filter_map(|object| Some((object, find_path(object, offset)?))).next()?;
        let find_line = |offset| text[..offset].matches('\n').count() + 1;
        Some(Self {
            kind: object.get_str("kind")?.into(),
            name_prefix: object.get_str("metadata.name")?.split("${").next()?.into(),
            path,
            lines: find_line(byte_range.start)..=find_line(byte_range.end),
        })
    }

    /// Returns the location of the name of each object that the field refers to in one cluster.
    ///
    /// The cluster has `manifests`, which replace the objects of `context`. `is_own_file` receives the name of a source
    /// file, and returns whether that has the text of this field.
    pub fn find_definitions<'a>(
        &self,
        manifests: &ManifestSet<'a>,
        context: Option<&ManifestSet<'a>>,
        is_own_file: impl Fn(&str) -> bool,
    ) -> Vec<SourceLocation> {
        let objects: Vec<_> =
            (context.into_iter().chain([manifests])).flat_map(|set| iter::repeat(set).zip(set.objects())).collect();
        let graph = ResourceGraph::new(objects.iter().map(|(_, object)| &object.value));
        let locate_node = |node: &GraphNode| {
            let (set, object) = objects[node.input_index];
            locate_object(set, object)
        };
        let mut locations = Vec::new();
        for &(set, object) in objects.iter().filter(|(_, object)| self.may_belong_to(object)) {
            let Some(node) = GraphNode::new(0, &object.value) else { continue };
            let Some(edge) = node.edges().iter().find(|edge| self.names_target(edge, &object.value)) else { continue };
            let is_cursor =
                |location: SourceLocation| self.lines.contains(&location.start.line) && is_own_file(&location.file);
            if locate_field(set, object, &self.path).is_some_and(is_cursor) {
                locations.extend(find_targets(&graph, edge.target()).into_iter().filter_map(locate_node));
            }
        }
        locations
    }

    /// Returns whether this field of `object` is the plugin id in `edge`, or is in a mapping whose `name` is the target.
    ///
    /// The field of an edge also contains unrelated ones: that of a route is the whole object.
    fn names_target(&self, edge: &Edge, object: &Value) -> bool {
        let Some(relative_path) = self.path.segments().strip_prefix(edge.field.segments()) else { return false };
        let has_target_name =
            |value: &Value| matches!(edge.target(), Target::Object(key) if value.get_str("name") == Some(key.name));
        let mut ancestors = self.path.segments().iter().scan(object, |parent, segment| {
            *parent = match segment {
                PathSegment::Key(key) => parent.get(key).filter(|_| key != "metadata")?,
                PathSegment::Index(index) => parent.as_list()?.get(*index)?,
            };
            Some(*parent)
        });
        matches!(relative_path, [PathSegment::Key(key)] if key == "id") || ancestors.any(has_target_name)
    }

    /// A kustomization can add a prefix and a suffix to a name.
    fn may_belong_to(&self, object: &Manifest) -> bool {
        object.gvk().kind == self.kind && object.object_ref().name.contains(&self.name_prefix)
    }
}

/// Returns the path below `parent` of the key or the scalar at `offset`.
fn find_path(parent: &SpannedValue, offset: usize) -> Option<FieldPath> {
    let touches_offset = |span: &Range<usize>| (span.start..=span.end).contains(&offset);
    let find_in_child = |child: &SpannedValue| {
        let is_scalar_at_offset = child.as_scalar().is_some() && touches_offset(&child.span);
        let is_at_offset = is_scalar_at_offset || child.key_span.as_ref().is_some_and(touches_offset);
        if is_at_offset { Some(FieldPath::default()) } else { find_path(child, offset) }
    };
    let mut items = parent.items().iter().enumerate();
    (parent.entries().find_map(|(key, child)| Some(find_in_child(child)?.prepend(PathSegment::Key(key.into())))))
        .or_else(|| items.find_map(|(index, child)| Some(find_in_child(child)?.prepend(PathSegment::Index(index)))))
}

fn find_targets<'g, 'a>(graph: &'g ResourceGraph<'a>, target: Target) -> Vec<&'g GraphNode<'a>> {
    match target {
        Target::Object(key) => Vec::from_iter(graph.get(key)),
        Target::PluginId(id) => {
            let plugins = graph.nodes().filter(|node| *node.key.resource == plugin::RESOURCE);
            plugins.filter(|node| node.object.get_str("spec.pluginId") == Some(id)).collect()
        }
        Target::InlinePlugin(_) => Vec::new(),
    }
}
