//! Selects the requests that an item of `policies` evaluates, as the API server does for a ValidatingAdmissionPolicy
//! and its binding.

use super::resource_rule::ResourceRule;
use super::target::RequestTarget;
use crate::engine::{Request, RequestType};
use crate::model::label_selector::LabelSelector;
use crate::model::namespace::{self, NAME_LABEL};
use crate::settings::SettingsErrorSink;
use crate::store::GroupVersionKind;
use crate::syntax::name::is_dns_label;
use crate::value::{Node, Value};

/// The fields of a policy that a request must both match.
const MATCH_FIELDS: [&str; 2] = ["matchConstraints", "matchResources"];

/// The `matchConstraints` and the `matchResources` of a policy.
pub struct RequestMatcher([MatchResources; MATCH_FIELDS.len()]);

struct MatchResources {
    /// If it is empty, every resource matches.
    included: Vec<ResourceRule>,
    excluded: Vec<ResourceRule>,
    is_exact: bool,
    namespace_selector: LabelSelector,
    object_selector: LabelSelector,
}

impl RequestMatcher {
    /// Reads the matcher of `policy`, which is an item of `policies`.
    pub fn from_policy(policy: Node) -> Self {
        RequestMatcher(MATCH_FIELDS.map(|key| MatchResources::from_node(policy.get(key))))
    }

    /// Reports the rules and selectors of `policy` that the API server rejects.
    pub(super) fn validate(policy: Node, report_error: SettingsErrorSink) {
        let included = policy.get("matchConstraints.resourceRules");
        if policy.get("matchConstraints").is_present() && included.items().len() == 0 {
            report_error(included, "must have at least one rule.".into());
        }
        for node in MATCH_FIELDS.map(|key| policy.get(key)) {
            for rule in ["resourceRules", "excludeResourceRules"].into_iter().flat_map(|key| node.get(key).items()) {
                ResourceRule::validate(rule, report_error);
            }
            for key in ["namespaceSelector", "objectSelector"] {
                LabelSelector::validate(node.get(key), report_error);
            }
        }
    }

    /// Returns whether a request for an object of type `gvk` can match. `resource_name` is its plural, if that is
    /// known.
    pub fn matches_type(&self, gvk: &GroupVersionKind, resource_name: Option<&str>) -> bool {
        let target = RequestTarget::from_type(gvk, resource_name);
        !target.is_exempt() && self.0.iter().all(|part| part.is_included(|rule| rule.matches_resource(&target)))
    }

    /// Returns whether `request` matches the resource rules.
    pub fn matches_resource_rules(&self, request: &Request) -> bool {
        let target = RequestTarget::from_request(request);
        let is_match = |part: &MatchResources| {
            let matches_rule = |rule: &ResourceRule| rule.matches(&target, part.is_exact);
            part.is_included(matches_rule) && !part.excluded.iter().any(matches_rule)
        };
        !target.is_exempt() && self.0.iter().all(is_match)
    }

    /// Returns whether a namespace selector reads a label other than the name, so that it needs the Namespace.
    pub fn reads_namespace(&self) -> bool {
        self.0.iter().any(|part| part.namespace_selector.has_key_other_than(NAME_LABEL))
    }

    /// Returns whether `request` matches the object and namespace selectors.
    ///
    /// `find_namespace` is called only if the result depends on the Namespace. If it returns `None`, nothing matches.
    pub fn matches_selectors<'v>(
        &self,
        request: &Request,
        find_namespace: impl FnOnce() -> Option<&'v Value<'v>>,
    ) -> bool {
        let is_namespace = namespace::RESOURCE.matches(&request.gvk);
        let selects_object = |selector: &LabelSelector, object: &Value| {
            selector.matches(|key| {
                if is_namespace && key == NAME_LABEL { Some(request.name) } else { get_label(object, key) }
            })
        };
        // The object of a CONNECT has no metadata.
        let objects = [request.object].into_iter().chain(request.old_object);
        let objects = objects.filter(|_| request.request_type != RequestType::Connection);
        let matches_object = |selector: &LabelSelector| {
            selector.is_empty() || objects.clone().any(|object| selects_object(selector, object))
        };
        if !self.0.iter().all(|part| matches_object(&part.object_selector)) {
            return false;
        }

        let mut selectors = self.0.iter().map(|part| &part.namespace_selector).filter(|selector| !selector.is_empty());
        if is_namespace {
            return selectors.all(|selector| selects_object(selector, request.object));
        }
        let Some(name) = request.namespace else { return true };
        // An invalid name, such as one with a variable, is not the label of any Namespace.
        let matches_name =
            |selector: &LabelSelector| selector.matches_label(NAME_LABEL, name).filter(|_| is_dns_label(name));
        if selectors.clone().any(|selector| matches_name(selector) == Some(false)) {
            return false;
        }
        selectors.clone().all(|selector| matches_name(selector).is_some())
            || find_namespace().is_some_and(|namespace| selectors.all(|selector| selects_object(selector, namespace)))
    }
}

impl MatchResources {
    fn from_node(node: Node) -> Self {
        let read_rules = |key| node.get(key).items().map(ResourceRule::from_node).collect();
        MatchResources {
            included: read_rules("resourceRules"),
            excluded: read_rules("excludeResourceRules"),
            is_exact: node.get("matchPolicy").str_or_empty() == "Exact",
            namespace_selector: LabelSelector::from_node(node.get("namespaceSelector")),
            object_selector: LabelSelector::from_node(node.get("objectSelector")),
        }
    }

    fn is_included(&self, matches_rule: impl Fn(&ResourceRule) -> bool) -> bool {
        self.included.is_empty() || self.included.iter().any(matches_rule)
    }
}

fn get_label<'v>(object: &'v Value, key: &str) -> Option<&'v str> {
    object.get_path("metadata.labels")?.get(key)?.as_str()
}
