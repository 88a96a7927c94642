//! Reads the inputs of kustomizations, each once.

use std::path::{Path, PathBuf};
use std::slice;
use std::sync::Arc;

use mcpg_check::{InputError, registered_resources};
use mcpg_policies::display::find_similar_name;
use mcpg_policies::{GroupVersionKind, Policy};

use super::kustomization::{Kustomization, KustomizationError};
use crate::cache::Cache;
use crate::error::FileError;
use crate::workspace::Workspace;

/// The API groups that Kubernetes serves without a CRD, and that configure neither Flux nor schemas.
const WORKLOAD_GROUPS: [&str; 11] = [
    "",
    "admissionregistration.k8s.io",
    "apiregistration.k8s.io",
    "apps",
    "autoscaling",
    "batch",
    "networking.k8s.io",
    "policy",
    "rbac.authorization.k8s.io",
    "scheduling.k8s.io",
    "storage.k8s.io",
];
/// The kinds that hold Flux's variables and Helm values.
const VARIABLE_KINDS: [&str; 2] = ["ConfigMap", "Secret"];
/// The kinds in which kustomize's `namespace` changes a field other than `metadata.namespace`.
const NAMESPACE_REFERRING_KINDS: [&str; 3] = ["ClusterRoleBinding", "Namespace", "RoleBinding"];

/// Parses and caches the files that kustomizations use. It can be shared between threads.
pub(crate) struct InputReader<'a> {
    pub(crate) workspace: &'a Workspace,
    /// Decides which objects are relevant. Without it, all are.
    policy: Option<&'a Policy>,
    kustomizations: Cache<PathBuf, Result<Arc<Kustomization>, KustomizationError>>,
    summaries: Cache<PathBuf, Arc<ResourceSummary>>,
}

/// The properties of a resource file that determine whether it is rendered.
#[derive(Debug)]
pub(crate) struct ResourceSummary {
    /// The kind and the name of each object.
    pub(crate) objects: Vec<(String, String)>,
    pub(crate) errors: Vec<InputError>,
    /// Whether the file can have a matched kind, a CRD, a Flux object, a variable or invalid metadata.
    pub(super) is_relevant: bool,
    /// Whether the file has one of [`NAMESPACE_REFERRING_KINDS`].
    pub(super) refers_to_namespace: bool,
}

impl<'a> InputReader<'a> {
    pub(crate) fn new(workspace: &'a Workspace, policy: Option<&'a Policy>) -> Self {
        Self { workspace, policy, kustomizations: Cache::default(), summaries: Cache::default() }
    }

    /// Parses the kustomization or the plugin configuration at the canonical path `file`.
    pub(crate) fn read_kustomization(&self, file: &Path) -> Result<Arc<Kustomization>, KustomizationError> {
        self.kustomizations.get_or_insert_with(file, || {
            let source = self.workspace.read_source(file).map_err(KustomizationError::File)?;
            Kustomization::parse(&source).map(Arc::new).map_err(KustomizationError::Syntax)
        })
    }

    /// Parses the resource file at the canonical path `file`.
    pub(crate) fn summarize_resource(&self, file: &Path) -> Result<Arc<ResourceSummary>, FileError> {
        self.summaries.get_or_try_insert_with(file, || {
            let source = self.workspace.read_source(file)?;
            let manifests = self.workspace.cache.parse_manifests(slice::from_ref(&source), None);
            let references = manifests.objects().iter().map(|object| object.object_ref());
            let mut gvks = manifests.objects().iter().map(|object| object.gvk());
            Ok(Arc::new(ResourceSummary {
                objects: references.map(|reference| (reference.kind.into(), reference.name.into())).collect(),
                is_relevant: !manifests.errors.is_empty()
                    || manifests
                        .objects()
                        .iter()
                        .any(|object| !object.is_schema_valid() || self.is_relevant(&object.gvk())),
                refers_to_namespace: gvks.any(|gvk| NAMESPACE_REFERRING_KINDS.contains(&gvk.kind)),
                errors: manifests.errors.clone(),
            }))
        })
    }

    /// Any custom resource is relevant, because the cluster can deploy its CRD.
    fn is_relevant(&self, gvk: &GroupVersionKind) -> bool {
        let registered_kinds = registered_resources().iter().map(|resource| resource.kind);
        !WORKLOAD_GROUPS.contains(&gvk.group)
            || VARIABLE_KINDS.contains(&gvk.kind)
            || [gvk.version, gvk.kind].iter().any(|field| field.is_empty() || field.contains('$'))
            || find_similar_name(gvk.kind, registered_kinds).is_some()
            || self.policy.is_none_or(|policy| policy.has_rules_for(gvk))
    }
}
