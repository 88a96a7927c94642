//! An edge of the resource graph.

use crate::model::reference::{ObjectKey, Reference, Target};
use crate::store::ApiResource;
use crate::value::FieldPath;

/// A [`Reference`] that does not borrow from a cursor.
#[derive(Debug)]
pub struct Edge {
    /// The field that contains the reference. Findings about the reference have a path at or below it.
    pub field: FieldPath,
    /// `false` for a disabled plugin set entry.
    pub is_enabled: bool,
    target: OwnedTarget,
}

#[derive(Debug)]
enum OwnedTarget {
    Object { namespace: Option<String>, resource: &'static ApiResource, name: String },
    PluginId(String),
    InlinePlugin(String),
}

impl Edge {
    pub fn target(&self) -> Target<'_> {
        match &self.target {
            OwnedTarget::Object { namespace, resource, name } => {
                Target::Object(ObjectKey { namespace: namespace.as_deref(), resource, name })
            }
            OwnedTarget::PluginId(id) => Target::PluginId(id),
            OwnedTarget::InlinePlugin(id) => Target::InlinePlugin(id),
        }
    }
}

impl From<Reference<'_>> for Edge {
    fn from(Reference { field, target, is_enabled }: Reference) -> Self {
        let target = match target {
            Target::Object(ObjectKey { namespace, resource, name }) => {
                OwnedTarget::Object { namespace: namespace.map(String::from), resource, name: name.into() }
            }
            Target::PluginId(id) => OwnedTarget::PluginId(id.into()),
            Target::InlinePlugin(id) => OwnedTarget::InlinePlugin(id.into()),
        };
        Edge { field: field.path(), is_enabled, target }
    }
}
