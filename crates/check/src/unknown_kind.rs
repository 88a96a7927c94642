//! Detects an `apiVersion` or a `kind` that is a misspelling of a resource that the rules use.

use mcpg_policies::display::find_near_miss;
use mcpg_policies::model::tenant;
use mcpg_policies::value::{FieldPath, Value};
use mcpg_policies::{ApiResource, GroupVersionKind};
use mcpg_schema::{SchemaError, SchemaErrorKind};

use crate::resources::{find_registered_resource, is_kubernetes_kind, registered_resources};

/// Returns the error for `object`, which has no CRD, if its type is a near miss of a registered resource.
pub(crate) fn find_unknown_kind_error(object: &Value) -> Option<SchemaError> {
    let gvk = GroupVersionKind::from_object(object);
    let resource = find_intended_resource(&gvk)?;
    let path = FieldPath::from_dotted(if gvk.kind == resource.kind { "apiVersion" } else { "kind" });
    let api_version = object.get_str("apiVersion")?.into();
    Some(SchemaError { path, kind: SchemaErrorKind::UnknownKind { api_version, kind: gvk.kind.into(), resource } })
}

fn find_intended_resource(gvk: &GroupVersionKind) -> Option<&'static ApiResource> {
    // Most objects have one of Kubernetes' own kinds, and need no edit distance.
    if gvk.version.is_empty() || is_kubernetes_kind(gvk) || find_registered_resource(gvk).is_some() {
        return None;
    }
    let candidates: Vec<_> = registered_resources().iter().filter(|resource| resembles_group(gvk, resource)).collect();
    let near_miss = find_near_miss(gvk.kind, candidates.iter().map(|resource| resource.kind));
    let is_intended = |resource: &&ApiResource| match near_miss {
        Some(kind) => resource.kind == kind,
        None => is_truncated_kind(gvk, resource),
    };
    candidates.into_iter().copied().find(is_intended)
}

/// Returns whether `gvk` has the group of `resource`, and only the start or the end of its kind.
fn is_truncated_kind(gvk: &GroupVersionKind, resource: &ApiResource) -> bool {
    gvk.group == resource.group
        && !gvk.kind.is_empty()
        && (resource.kind.starts_with(gvk.kind) || resource.kind.ends_with(gvk.kind))
}

/// Returns whether `gvk` is not registered, but has the kind or the group of an MCPG resource, which suggests a typo.
pub(crate) fn resembles_mcpg_resource(gvk: &GroupVersionKind) -> bool {
    let mut mcpg_resources = registered_resources().iter().filter(|resource| resource.group == tenant::RESOURCE.group);
    mcpg_resources
        .any(|resource| resource.kind.eq_ignore_ascii_case(gvk.kind) || resource.group.eq_ignore_ascii_case(gvk.group))
        && find_registered_resource(gvk).is_none()
}

/// Returns whether the group of `gvk` is that of `resource`, or a likely mistake for it.
fn resembles_group(gvk: &GroupVersionKind, resource: &ApiResource) -> bool {
    if gvk.group.is_empty() {
        // Either the version is missing, or the group is, which only the prefix of MCPG's kinds makes certain.
        return gvk.version.starts_with(resource.group) || resource.group == tenant::RESOURCE.group;
    }
    let strip_top_level_domain = |group| str::rsplit_once(group, '.').map_or(group, |(name, _)| name);
    // Flux has several groups in one domain, so a kind can be in the wrong one.
    let get_parent_domain =
        |group| str::split_once(group, '.').map(|(_, parent)| parent).filter(|parent| parent.contains('.'));
    strip_top_level_domain(gvk.group) == strip_top_level_domain(resource.group)
        || (gvk.kind == resource.kind
            && get_parent_domain(gvk.group).is_some_and(|parent| Some(parent) == get_parent_domain(resource.group)))
        || find_near_miss(gvk.group, [resource.group]).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn find_intended_kind(api_version: &str, kind: &str) -> Option<&'static str> {
        let object = Value::Map([("apiVersion", api_version.into()), ("kind", kind.into())].into_iter().collect());
        find_intended_resource(&GroupVersionKind::from_object(&object)).map(|resource| resource.kind)
    }

    #[test]
    fn intended_resource_is_found_for_misspelled_kind_or_group() {
        for (api_version, kind, expected) in [
            ("mcpg.dev/v1alpha1", "MCPGGatway", "MCPGGateway"),
            ("mcpg.dev/v1alpha1", "McpgRoute", "MCPGRoute"),
            ("mcpg.dev/v1alpha1", "MCPGPluginSets", "MCPGPluginSet"),
            ("mcpg.dev/v1alpha1", "MCPGTen", "MCPGTenant"),
            ("mcpg.dev/v1alpha1", "Tenant", "MCPGTenant"),
            ("cert-manager.io/v1", "Certif", "Certificate"),
            ("mcgp.dev/v1alpha1", "MCPGRout", "MCPGRoute"),
            ("mcpg.io/v1alpha1", "MCPGRoute", "MCPGRoute"),
            ("mcpg.dev", "MCPGRoute", "MCPGRoute"),
            ("v1alpha1", "MCPGRoute", "MCPGRoute"),
            ("certmanager.io/v1", "Certificate", "Certificate"),
            ("cert-manager.io/v1", "issuer", "Issuer"),
            ("kustomize.toolkit.fluxcd.io/v1", "GitRepository", "GitRepository"),
            ("kustomize.toolkit.fluxcd.io/v1", "Kustomisation", "Kustomization"),
        ] {
            assert_eq!(find_intended_kind(api_version, kind), Some(expected), "{api_version} {kind}");
        }
    }

    #[test]
    fn intended_resource_is_absent_for_other_projects_and_newer_kinds() {
        for (api_version, kind) in [
            ("mcpg.dev/v1alpha1", "MCPGRoute"),
            ("mcpg.dev/v1alpha1", "MCPGRouteSet"),
            ("mcpg.dev/v1alpha1", "MCPGWidget"),
            ("cert-manager.io/v1", "CertificateRequest"),
            ("cert.gardener.cloud/v1alpha1", "Certificate"),
            ("acm.services.k8s.aws/v1alpha1", "Certificate"),
            ("s3.aws.upbound.io/v1beta1", "Bucket"),
            ("postgresql.cnpg.io/v1", "Cluster"),
            ("source.toolkit.fluxcd.io/v1", "HelmChart"),
            ("image.toolkit.fluxcd.io/v1", "ImageRepository"),
            ("kustomize.config.k8s.io/v1beta1", "Kustomization"),
            ("v1", "Cluster"),
            ("v1", "Config"),
        ] {
            assert_eq!(find_intended_kind(api_version, kind), None, "{api_version} {kind}");
        }
    }
}
