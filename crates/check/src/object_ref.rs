//! The identity of an object in a cluster.

use std::fmt;

use mcpg_policies::display::Sanitized;
use mcpg_policies::graph::ObjectKey;

use crate::unknown::is_unknown_name;

/// Identifies an object in a cluster, regardless of its API version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectRef<'a> {
    pub group: &'a str,
    pub kind: &'a str,
    /// `None` for a cluster-scoped object.
    pub namespace: Option<&'a str>,
    /// Empty if the object has no name, for example because it uses `generateName`.
    pub name: &'a str,
}

impl ObjectRef<'_> {
    /// Returns whether `name` and `namespace` are final: the name is set, and neither is unknown.
    pub(crate) fn is_resolved(&self) -> bool {
        !self.name.is_empty() && !is_unknown_name(self.name) && !self.namespace.is_some_and(is_unknown_name)
    }
}

impl<'a> From<ObjectKey<'a>> for ObjectRef<'a> {
    fn from(ObjectKey { namespace, resource, name }: ObjectKey<'a>) -> Self {
        ObjectRef { group: resource.group, kind: resource.kind, namespace, name }
    }
}

/// Formats `Kind namespace/name`, sanitized.
impl fmt::Display for ObjectRef<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} ", Sanitized(self.kind))?;
        if let Some(namespace) = self.namespace {
            write!(formatter, "{}/", Sanitized(namespace))?;
        }
        write!(formatter, "{}", Sanitized(self.name))
    }
}
