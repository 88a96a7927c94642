//! The kinds that a manifest can have.

use mcpg_check::registered_resources;
use mcpg_policies::GroupVersionKind;
use mcpg_policies::model::namespace;
use mcpg_schema::{CrdRegistry, Schema};

/// The `apiVersion` and the `kind` of an object that is being edited. Either can be missing or incomplete.
#[derive(Clone, Copy, Default)]
pub(crate) struct TypeFields<'a> {
    pub(crate) api_version: Option<&'a str>,
    pub(crate) kind: Option<&'a str>,
}

/// A kind that has a CRD, or that a rule reads.
pub(crate) struct KnownKind<'a> {
    pub(crate) group: &'a str,
    pub(crate) kind: &'a str,
    /// Each version with its schema. The preferred one is first.
    versions: Vec<(&'a str, &'a Schema)>,
}

/// Returns the kinds that the rules read, followed by the other kinds in `crds`.
pub(crate) fn list_kinds(crds: &CrdRegistry) -> Vec<KnownKind<'_>> {
    let resources = || registered_resources().iter().copied().chain([&namespace::RESOURCE]);
    let mut kinds = Vec::new();
    for resource in resources() {
        let gvk = GroupVersionKind { group: resource.group, version: "", kind: resource.kind };
        let versions = match crds.find_crd(&gvk) {
            Some(crd) => {
                let mut versions: Vec<_> =
                    crd.versions.iter().map(|version| (&*version.name, &version.schema)).collect();
                if let Some(index) = versions.iter().position(|(name, _)| *name == resource.versions[0]) {
                    versions.swap(0, index);
                }
                versions
            }
            None if namespace::RESOURCE.matches(&gvk) => vec![(resource.versions[0], Schema::for_namespace())],
            None => resource.versions.iter().map(|&version| (version, Schema::for_any_kind())).collect(),
        };
        kinds.push(KnownKind { group: resource.group, kind: resource.kind, versions });
    }
    let is_registered =
        |group: &str, kind: &str| resources().any(|resource| (resource.group, resource.kind) == (group, kind));
    kinds.extend(crds.filter_crds(|crd| !is_registered(&crd.group, &crd.kind)).map(|crd| KnownKind {
        group: &crd.group,
        kind: &crd.kind,
        versions: crd.versions.iter().map(|version| (&*version.name, &version.schema)).collect(),
    }));
    kinds
}

impl<'a> KnownKind<'a> {
    /// Returns the `apiVersion` of each version.
    pub(crate) fn list_api_versions(&self) -> impl Iterator<Item = String> {
        let separator = if self.group.is_empty() { "" } else { "/" };
        self.versions.iter().map(move |(version, _)| [self.group, separator, version].concat())
    }

    /// Returns the schema of the version in `type_fields`, or of the preferred one if that is not served.
    pub(crate) fn find_schema(&self, type_fields: TypeFields) -> Option<&'a Schema> {
        let name = type_fields.api_version.and_then(|api_version| api_version.rsplit('/').next());
        let version = self.versions.iter().find(|(version, _)| Some(*version) == name).or(self.versions.first());
        version.map(|(_, schema)| *schema)
    }
}

impl<'a> TypeFields<'a> {
    /// Returns the API group, or `None` if `api_version` is too incomplete to have one.
    pub(crate) fn find_group(self) -> Option<&'a str> {
        match self.api_version? {
            "v1" => Some(""),
            api_version => api_version.rsplit_once('/').map(|(group, _)| group),
        }
    }

    /// Returns the kind with this name, in this group if there is one.
    pub(crate) fn find_kind(self, crds: &CrdRegistry) -> Option<KnownKind<'_>> {
        let (name, group) = (self.kind?, self.find_group());
        list_kinds(crds).into_iter().find(|known| known.kind == name && group.is_none_or(|group| known.group == group))
    }
}
