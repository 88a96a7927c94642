//! An item of `resourceRules` or `excludeResourceRules`.

use super::target::RequestTarget;
use crate::display::{Quoted, find_near_miss};
use crate::model::MCPG_RESOURCES;
use crate::settings::SettingsErrorSink;
use crate::value::Node;

const WILDCARD: &str = "*";

/// The lists that a rule needs. With an empty one it would match no request.
const REQUIRED_LISTS: [&str; 4] = ["apiGroups", "apiVersions", "operations", "resources"];

/// Selects requests by their resource, operation, scope and name.
pub(super) struct ResourceRule {
    groups: Vec<String>,
    versions: Vec<String>,
    operations: Vec<String>,
    /// Each is `resource` or `resource/subresource`.
    resources: Vec<String>,
    /// If it is empty, every name matches.
    names: Vec<String>,
    /// `None` matches both scopes.
    is_namespaced: Option<bool>,
}

impl ResourceRule {
    pub(super) fn from_node(rule: Node) -> Self {
        let read_list = |key| rule.get(key).string_items().map(String::from).collect();
        let [groups, versions, operations, resources] = REQUIRED_LISTS.map(read_list);
        let is_namespaced =
            rule.get("scope").as_str().filter(|&scope| scope != WILDCARD).map(|scope| scope != "Cluster");
        ResourceRule { groups, versions, operations, resources, names: read_list("resourceNames"), is_namespaced }
    }

    pub(super) fn validate(rule: Node, report_error: SettingsErrorSink) {
        for list in
            REQUIRED_LISTS.map(|key| rule.get(key)).into_iter().filter(|list| list.is_present() && list.is_empty_list())
        {
            report_error(list, format!("must not be empty. Write [\"{WILDCARD}\"] to match any value."));
        }
        // A misspelled resource would silently disable the policy.
        let groups = rule.get("apiGroups");
        let resources =
            MCPG_RESOURCES.iter().filter(|resource| groups.string_items().all(|group| group == resource.group));
        for item in rule.get("resources").items() {
            let (name, _) = split_resource(item.str_or_empty());
            let plurals = resources.clone().filter_map(|resource| resource.plural);
            if let Some(plural) = find_near_miss(name, plurals).filter(|&plural| plural != name) {
                report_error(item, format!("MCPG has no resource {}. Did you mean \"{plural}\"?", Quoted(name)));
            }
        }
    }

    /// Returns whether it matches the resource and the subresource of `target`, in any version.
    pub(super) fn matches_resource(&self, target: &RequestTarget) -> bool {
        let is_match = |pattern: &String| {
            let (resource, subresource) = split_resource(pattern);
            (resource == WILDCARD || target.has_resource_name(resource))
                && (subresource == WILDCARD || subresource == target.subresource)
        };
        contains_or_wildcard(&self.groups, target.group) && self.resources.iter().any(is_match)
    }

    /// Returns whether it matches `target`. If `is_exact` is false, it also matches the other versions of a resource.
    pub(super) fn matches(&self, target: &RequestTarget, is_exact: bool) -> bool {
        let matches_version = match is_exact {
            true => contains_or_wildcard(&self.versions, target.original_version),
            false => contains_or_wildcard(&self.versions, target.version) || target.may_have_other_versions(),
        };
        matches_version
            && self.matches_resource(target)
            && contains_or_wildcard(&self.operations, target.operation)
            && self.is_namespaced.is_none_or(|is_namespaced| is_namespaced == target.is_namespaced)
            && (self.names.is_empty() || self.names.iter().any(|name| name == target.name))
    }
}

/// Splits an item of `resources` into its resource and its subresource, which can be empty.
fn split_resource(pattern: &str) -> (&str, &str) {
    pattern.split_once('/').unwrap_or((pattern, ""))
}

fn contains_or_wildcard(patterns: &[String], value: &str) -> bool {
    patterns.iter().any(|pattern| pattern == value || pattern == WILDCARD)
}
