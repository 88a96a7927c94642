//! A CustomResourceDefinition.

use mcpg_policies::GroupVersionKind;
use mcpg_policies::value::Value;

use crate::schema::Schema;

/// The parts of a CustomResourceDefinition that validation uses.
#[derive(Clone, Debug)]
pub struct Crd {
    pub group: String,
    pub kind: String,
    /// The resource name. `None` for a built-in schema, whose kind has a regular plural.
    pub plural: Option<String>,
    pub namespaced: bool,
    /// The served versions.
    pub versions: Vec<CrdVersion>,
    /// Whether a cluster can have a release of this CRD with more fields or versions.
    pub(crate) may_be_outdated: bool,
}

/// One served version of a [`Crd`].
#[derive(Clone, Debug)]
pub struct CrdVersion {
    pub name: String,
    /// Includes `apiVersion`, `kind` and `metadata`.
    pub schema: Schema,
    /// Whether the API server ignores the `status` of a created or updated object.
    pub(crate) has_status_subresource: bool,
}

impl Crd {
    /// Reads the CRD `object`. Returns `None` if it lacks its group, its kind, or the schema of a served version.
    pub fn from_object(object: &Value) -> Option<Self> {
        let is_served = |version: &&Value| version.get("served") != Some(&Value::Bool(false));
        let versions = object.get_path("spec.versions")?.as_list()?;
        Some(Crd {
            group: object.get_str("spec.group")?.into(),
            kind: object.get_str("spec.names.kind")?.into(),
            plural: object.get_str("spec.names.plural").map(String::from),
            namespaced: object.get_str("spec.scope") != Some("Cluster"),
            versions: versions.iter().filter(is_served).map(CrdVersion::from_value).collect::<Option<_>>()?,
            may_be_outdated: false,
        })
    }

    /// Returns whether a version has `x-kubernetes-validations`.
    pub fn has_validation_rules(&self) -> bool {
        self.versions.iter().any(|version| version.schema.contains_rules)
    }

    /// Returns whether `gvk` has this group and kind. The version is ignored.
    pub(crate) fn matches(&self, gvk: &GroupVersionKind) -> bool {
        self.kind == gvk.kind && self.group == gvk.group
    }

    /// Returns the version `name`, or `None` if it is not served.
    pub fn find_version(&self, name: &str) -> Option<&CrdVersion> {
        self.versions.iter().find(|version| version.name == name)
    }
}

impl CrdVersion {
    fn from_value(version: &Value) -> Option<Self> {
        let has_status_subresource = version.get_path("subresources.status").is_some();
        Some(CrdVersion {
            name: version.get_str("name")?.into(),
            schema: Schema::from_root_definition(version.get_path("schema.openAPIV3Schema")?, has_status_subresource),
            has_status_subresource,
        })
    }
}
