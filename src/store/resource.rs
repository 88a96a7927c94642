//! Kubernetes resource types.

use crate::value::Value;

/// A Kubernetes resource type that rules evaluate or look up.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ApiResource {
    pub kind: &'static str,
    pub group: &'static str,
    /// The versions that the rules support. Lookups use the first.
    pub versions: &'static [&'static str],
    /// The resource name in webhook and RBAC rules. `None` for a kind that exists only in files.
    pub plural: Option<&'static str>,
    pub namespaced: bool,
    /// Whether an object without `spec` is malformed.
    pub requires_spec: bool,
}

impl ApiResource {
    /// Returns the `apiVersion` that lookups use.
    pub fn api_version(&self) -> String {
        self.format_api_version(self.versions[0])
    }

    /// Returns the `apiVersion` of this resource in `version`.
    pub fn format_api_version(&self, version: &str) -> String {
        [self.group, if self.group.is_empty() { "" } else { "/" }, version].concat()
    }

    /// Returns whether `gvk` has this group and kind. The version is ignored.
    pub fn matches(&self, gvk: &GroupVersionKind) -> bool {
        self.kind == gvk.kind && self.group == gvk.group
    }
}

/// The type that an object or a request states.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct GroupVersionKind<'a> {
    /// Empty for the Kubernetes core group.
    pub group: &'a str,
    pub version: &'a str,
    pub kind: &'a str,
}

impl<'a> GroupVersionKind<'a> {
    /// Reads the `apiVersion` and `kind` of `object`. A missing field is read as an empty string.
    pub fn from_object(object: &'a Value) -> Self {
        let api_version = object.get_str("apiVersion").unwrap_or_default();
        let (group, version) = api_version.rsplit_once('/').unwrap_or(("", api_version));
        GroupVersionKind { group, version, kind: object.get_str("kind").unwrap_or_default() }
    }
}
