//! The API resources that the built-in rules use, and those of Kubernetes itself.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use mcpg_policies::model::namespace;
use mcpg_policies::rules::custom_rules::{self, POLICIES, VALIDATIONS};
use mcpg_policies::value::Value;
use mcpg_policies::{ApiResource, GroupVersionKind, Policy, registry};

/// The kinds of the core group that manifests declare. Other programs use `apiVersion: v1` for their own files.
const CORE_KINDS: [&str; 13] = [
    "ConfigMap",
    "Endpoints",
    "LimitRange",
    "Namespace",
    "PersistentVolume",
    "PersistentVolumeClaim",
    "Pod",
    "PodTemplate",
    "ReplicationController",
    "ResourceQuota",
    "Secret",
    "Service",
    "ServiceAccount",
];

/// Returns every resource that a built-in rule evaluates or looks up, sorted and without duplicates.
pub fn registered_resources() -> &'static [&'static ApiResource] {
    static RESOURCES: LazyLock<Vec<&ApiResource>> = LazyLock::new(|| {
        let resources = registry::leaf_modules()
            .filter(|module| module.name != custom_rules::MODULE.name)
            .flat_map(|module| module.target_resources().into_iter().chain(module.lookup_resources()));
        BTreeSet::from_iter(resources).into_iter().collect()
    });
    &RESOURCES
}

pub(crate) fn find_registered_resource(gvk: &GroupVersionKind) -> Option<&'static ApiResource> {
    registered_resources().iter().copied().find(|resource| resource.matches(gvk))
}

/// Returns the resource of `gvk` if a built-in or a custom rule can look it up.
pub(crate) fn find_indexed_resource(gvk: &GroupVersionKind) -> Option<&'static ApiResource> {
    registry::indexes().iter().map(|index| index.resource).find(|resource| resource.matches(gvk))
}

/// Returns whether `gvk` is in one of the API groups that Kubernetes itself serves.
pub(crate) fn is_kubernetes_kind(gvk: &GroupVersionKind) -> bool {
    match gvk.group {
        "" => gvk.version == "v1" && CORE_KINDS.contains(&gvk.kind),
        "apps" | "autoscaling" | "batch" | "policy" => true,
        group => group.ends_with(".k8s.io") && !group.ends_with("config.k8s.io"),
    }
}

/// Returns the items of `kinds` in the custom rules of `policy`, with duplicates. Each is `Kind` or `group/Kind`.
pub(crate) fn list_custom_rule_kinds(policy: &Policy) -> impl Iterator<Item = &str> {
    let validations = policy.settings().get(&VALIDATIONS).and_then(Value::as_list).unwrap_or_default();
    validations.iter().filter_map(|validation| validation.get("kinds")?.as_list()).flatten().filter_map(Value::as_str)
}

/// Returns whether the custom rules of `policy` can name a resource that is not [registered](registered_resources).
pub fn may_need_other_resources(policy: &Policy) -> bool {
    list_custom_rule_kinds(policy).next().is_some()
        || policy.settings().get(&POLICIES).and_then(Value::as_list).is_some_and(|policies| !policies.is_empty())
        || has_custom_lookup(policy, &namespace::RESOURCE)
}

/// Returns whether a custom rule of `policy` can look up `resource`.
pub(crate) fn has_custom_lookup(policy: &Policy, resource: &ApiResource) -> bool {
    policy.custom_rules().is_some_and(|rules| rules.looks_up(resource))
}
