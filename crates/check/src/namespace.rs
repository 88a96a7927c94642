//! Resolves the namespace of an object.

use mcpg_schema::CrdRegistry;

use crate::manifest::{Manifest, NamespaceOrigin};
use crate::resources::find_registered_resource;

/// The built-in Kubernetes kinds that have no namespace. Custom rules can match them.
const CLUSTER_SCOPED_KINDS: &[&str] = &[
    "APIService",
    "CSIDriver",
    "CSINode",
    "CertificateSigningRequest",
    "ClusterRole",
    "ClusterRoleBinding",
    "ClusterTrustBundle",
    "ComponentStatus",
    "CustomResourceDefinition",
    "DeviceClass",
    "FlowSchema",
    "IPAddress",
    "IngressClass",
    "MutatingAdmissionPolicy",
    "MutatingAdmissionPolicyBinding",
    "MutatingWebhookConfiguration",
    "Namespace",
    "Node",
    "PersistentVolume",
    "PriorityClass",
    "PriorityLevelConfiguration",
    "ResourceSlice",
    "RuntimeClass",
    "ServiceCIDR",
    "StorageClass",
    "ValidatingAdmissionPolicy",
    "ValidatingAdmissionPolicyBinding",
    "ValidatingWebhookConfiguration",
    "VolumeAttachment",
    "VolumeAttributesClass",
];

/// Returns whether the kind of `object` is namespaced. An unknown kind is assumed to be.
pub(crate) fn is_namespaced(object: &Manifest, crds: &CrdRegistry) -> bool {
    let gvk = object.gvk();
    find_registered_resource(&gvk)
        .map(|resource| resource.namespaced)
        .or_else(|| crds.is_namespaced(&gvk))
        .unwrap_or_else(|| {
            !(CLUSTER_SCOPED_KINDS.contains(&gvk.kind) && (gvk.group.is_empty() || gvk.group.ends_with(".k8s.io")))
        })
}

/// Removes the namespace of a cluster-scoped `object`, and sets that of a namespaced manifest that has none.
/// `source_namespace`, which is that of its file, takes precedence over `default_namespace`.
pub(crate) fn resolve_namespace(
    object: &mut Manifest,
    crds: &CrdRegistry,
    source_namespace: Option<&str>,
    default_namespace: Option<&str>,
) {
    if !is_namespaced(object, crds) {
        object.remove_namespace();
    } else if object.is_authored()
        && object.value.get_path("metadata.namespace").is_none_or(|namespace| namespace.as_str() == Some(""))
    {
        let namespace;
        (namespace, object.namespace_origin) = match (source_namespace, default_namespace) {
            (Some(namespace), _) => (namespace, NamespaceOrigin::Declared),
            (None, Some(namespace)) => (namespace, NamespaceOrigin::Argument),
            (None, None) => ("default", NamespaceOrigin::Default),
        };
        object.set_namespace(namespace);
    }
}
