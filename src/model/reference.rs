//! A reference from one object to another.

use crate::store::ApiResource;
use crate::value::Node;

/// Identifies an object, whether or not it exists. Keys sort by namespace first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectKey<'a> {
    /// `None` for a cluster-scoped resource, and for an object that states no namespace.
    pub namespace: Option<&'a str>,
    pub resource: &'static ApiResource,
    pub name: &'a str,
}

impl<'a> ObjectKey<'a> {
    /// Creates a key. `namespace` is ignored if it is empty or if `resource` is cluster-scoped.
    pub fn new(resource: &'static ApiResource, namespace: &'a str, name: &'a str) -> Self {
        ObjectKey { namespace: (resource.namespaced && !namespace.is_empty()).then_some(namespace), resource, name }
    }

    /// Returns `namespace/name`, or the name if there is no namespace.
    pub fn format_name(self) -> String {
        self.namespace.map_or_else(|| self.name.into(), |namespace| format!("{namespace}/{}", self.name))
    }
}

/// What a [`Reference`] points to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target<'a> {
    Object(ObjectKey<'a>),
    /// The plugin with this id, for a plugin set entry without a `pluginRef`. A masked snapshot keeps only the id.
    PluginId(&'a str),
    /// The plugin with this id, which a gateway's config loads without an `MCPGPlugin`.
    InlinePlugin(&'a str),
}

/// A reference in an object. Each kind that has any defines a `collect_references` function.
#[derive(Clone, Copy)]
pub struct Reference<'a> {
    /// The field that contains the reference. Findings about the reference have a path at or below it.
    pub field: Node<'a>,
    pub target: Target<'a>,
    /// `false` for a disabled plugin set entry.
    pub is_enabled: bool,
}

impl<'a> Reference<'a> {
    pub(super) fn new(field: Node<'a>, target: Target<'a>) -> Self {
        Reference { field, target, is_enabled: true }
    }

    /// Creates a reference to the object `name` of `resource`, or returns `None` if `name` is blank.
    pub(super) fn to_object(
        field: Node<'a>,
        resource: &'static ApiResource,
        namespace: &'a str,
        name: &'a str,
    ) -> Option<Self> {
        let target = Target::Object(ObjectKey::new(resource, namespace, name));
        (!name.trim().is_empty()).then(|| Reference::new(field, target))
    }

    /// Like [`to_object`](Self::to_object), for a `field` of the form `{name: ...}`.
    pub(super) fn from_name_field(field: Node<'a>, resource: &'static ApiResource, namespace: &'a str) -> Option<Self> {
        Reference::to_object(field, resource, namespace, field.get("name").str_or_empty())
    }
}
