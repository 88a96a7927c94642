//! Finds the defects of an installation that no canary reveals.

use std::collections::BTreeSet;

use mcpg_loader::{ClusterClient, ResourceAccess};
use mcpg_policies::ApiResource;

use crate::api::{Object, ServerSpec, WebhookRule};
use crate::diagnosis::SetupIssue;
use crate::installation::Installation;
use crate::installed_policy::{InstalledModule, InstalledPolicy};

pub(crate) fn find_issues(
    client: &ClusterClient,
    installation: &Installation,
    tenant_namespaces: &BTreeSet<&str>,
) -> Vec<SetupIssue> {
    let mut issues: Vec<_> = find_namespaced_policies(installation).collect();
    issues.extend(find_unmatched_requests(installation));
    for server in &installation.servers {
        issues.extend(find_missing_permissions(client, installation, server));
    }
    for policy in &installation.policies {
        if !policy.has_custom_policies() {
            issues.extend(find_exempt_namespaces(installation, policy, tenant_namespaces));
        }
        issues.extend(find_skipped_audit(installation, policy));
    }
    let tags: BTreeSet<_> = installation.policies.iter().filter_map(InstalledPolicy::module_tag).collect();
    let other_tags = tags.into_iter().filter(|tag| tag.strip_prefix('v') != Some(env!("CARGO_PKG_VERSION")));
    issues.extend(other_tags.map(|tag| SetupIssue::VersionMismatch { tag: tag.into() }));
    issues
}

fn find_namespaced_policies(installation: &Installation) -> impl Iterator<Item = SetupIssue> {
    installation.namespaced_policies.iter().filter_map(|Object { metadata, spec }| {
        let server = spec.server_name();
        installation.policies.iter().any(|policy| policy.spec.server_name() == server).then(|| {
            let (namespace, name) = (metadata.namespace.clone(), metadata.name.clone());
            SetupIssue::NamespacedPolicy { namespace, name, server: server.into() }
        })
    })
}

/// Finds the requests that an installed module evaluates and the cluster serves, but that no policy sends to it.
fn find_unmatched_requests(installation: &Installation) -> impl Iterator<Item = SetupIssue> {
    let mut requests = BTreeSet::new();
    for (_, module) in installation.iter_modules() {
        for resource in module.target_resources() {
            requests.extend(["CREATE", "UPDATE"].map(|operation| (module.name, resource, operation)));
        }
        requests.extend(module.deletion_resources().into_iter().map(|resource| (module.name, resource, "DELETE")));
    }
    requests.into_iter().filter_map(|(module_name, ApiResource { group, kind, .. }, operation)| {
        let mut versions = installation.served_resources.iter().filter(|served| served.is_kind(group, kind)).peekable();
        let is_matched = |served| {
            installation
                .iter_modules()
                .any(|(policy, module)| module.name == module_name && policy.matches(served, operation))
        };
        let is_unmatched = versions.peek().is_some() && !versions.any(is_matched);
        is_unmatched.then_some(SetupIssue::UnmatchedRequest { module: module_name, kind, operation })
    })
}

/// Finds the lookups that the service account of `server` may not make. A running server only logs such an error.
fn find_missing_permissions(
    client: &ClusterClient,
    installation: &Installation,
    server: &Object<ServerSpec>,
) -> Vec<SetupIssue> {
    let policies = installation.policies.iter().filter(|policy| policy.spec.server_name() == server.metadata.name);
    let resources: BTreeSet<_> =
        policies.flat_map(|policy| &policy.modules).flat_map(InstalledModule::list_lookup_resources).collect();
    let to_accesses = |resource: &'static ApiResource| {
        let plural = resource.plural?;
        Some(["list", "watch"].map(|verb| ResourceAccess { verb, group: resource.group, resource: plural }))
    };
    let accesses: Vec<_> = resources.into_iter().filter_map(to_accesses).flatten().collect();

    let namespace = installation.kubewarden_namespace();
    let name = server.spec.service_account_name.as_deref().unwrap_or("default");
    let to_issue = |ResourceAccess { verb, resource, .. }| SetupIssue::MissingPermission {
        service_account: format!("{namespace}/{name}"),
        verb,
        resource,
    };
    match client.find_forbidden_accesses(namespace, name, &accesses) {
        Ok(forbidden) => forbidden.into_iter().map(to_issue).collect(),
        Err(cause) => vec![SetupIssue::PermissionReviewFailed(cause)],
    }
}

fn find_exempt_namespaces(
    installation: &Installation,
    policy: &InstalledPolicy,
    tenant_namespaces: &BTreeSet<&str>,
) -> Vec<SetupIssue> {
    let is_exempt = |namespace: &&str| {
        installation.namespaces.contains_key(*namespace) && !installation.is_namespace_selected(policy, namespace)
    };
    let to_issue =
        |namespace: &str| SetupIssue::ExemptNamespace { policy: policy.name.clone(), namespace: namespace.into() };
    tenant_namespaces.iter().copied().filter(is_exempt).map(to_issue).collect()
}

/// Finds a resource in the rules of `policy` that the cluster does not serve, if the policy is audited.
fn find_skipped_audit(installation: &Installation, policy: &InstalledPolicy) -> Option<SetupIssue> {
    let is_audited = |rule: &&WebhookRule| {
        policy.spec.background_audit && rule.operations.iter().any(|operation| operation == "CREATE")
    };
    for rule in policy.spec.rules.iter().filter(is_audited) {
        for (version, plural) in
            rule.api_versions.iter().flat_map(|version| rule.resources.iter().map(move |plural| (version, plural)))
        {
            let is_served = installation.served_resources.iter().any(|served| {
                rule.matches_resource(&served.group, plural) && served.version == *version && served.plural == *plural
            });
            // The scanner ignores a rule with a wildcard.
            if !is_served && ![version, plural].into_iter().chain(&rule.api_groups).any(|name| name == "*") {
                return Some(SetupIssue::SkippedAudit {
                    policy: policy.name.clone(),
                    resource: format!("{version}/{plural}"),
                });
            }
        }
    }
    None
}
