//! The adapter between the core's engine and the rules in the settings.

use std::collections::HashSet;

use mcpg_policies::engine::Trigger;
use mcpg_policies::model::{MCPG_RESOURCES, namespace};
use mcpg_policies::rules::custom_rules::{self, Lookups, POLICIES};
use mcpg_policies::settings::SettingsError;
use mcpg_policies::value::{CursorState, Value};
use mcpg_policies::{
    ApiResource, Checker, CustomRule, CustomRules, GroupVersionKind, Module, Policy, Request, registry,
};

use crate::compile::MAX_ERROR_COUNT;
use crate::rule_group::RuleGroup;

/// Builds the policy of `modules` with `settings`. If `modules` contains `custom-rules`, compiles its expressions.
///
/// # Errors
///
/// Fails if `settings` is invalid for `modules`, or contains an expression that does not compile.
pub fn build_policy(modules: &[&'static Module], settings: &Value) -> Result<Policy, SettingsError> {
    let policy = Policy::new(modules.iter().copied(), registry::parse_settings(settings, modules)?);
    if !modules.iter().any(|module| module.name == custom_rules::MODULE.name) {
        return Ok(policy);
    }
    Ok(policy.with_custom_rules(Box::new(CelRules::compile(settings, modules)?)))
}

/// All rules of one settings object.
struct CelRules {
    /// The top level, followed by the items of `policies`.
    groups: Vec<RuleGroup>,
    /// The resources that any rule can look up.
    lookup_resources: HashSet<&'static ApiResource>,
    /// MCPG's resources, and those that the other modules evaluate.
    built_in_resources: Vec<&'static ApiResource>,
}

impl CelRules {
    /// Compiles the rules in `settings`, whose field types the core has already validated.
    fn compile(settings: &Value, modules: &[&'static Module]) -> Result<Self, SettingsError> {
        let cursor_state = CursorState::default();
        let settings = cursor_state.root(settings);
        let (mut groups, mut errors, mut rule_ids) = (Vec::new(), Vec::new(), HashSet::new());
        for node in [settings].into_iter().chain(settings.get(POLICIES.key).items()) {
            match RuleGroup::compile(node, &mut rule_ids) {
                Ok(group) => groups.push(group),
                Err(SettingsError(group_errors)) => errors.extend(group_errors),
            }
            if errors.len() >= MAX_ERROR_COUNT {
                errors.truncate(MAX_ERROR_COUNT);
                break;
            }
        }
        if !errors.is_empty() {
            return Err(SettingsError(errors));
        }
        let rules = groups.iter().flat_map(|group| group.list_rules(None));
        let lookup_resources = rules.flat_map(|rule| rule.lookup_resources).collect();
        let target_resources = modules.iter().flat_map(|module| module.target_resources());
        let built_in_resources = MCPG_RESOURCES.into_iter().chain(target_resources).collect();
        Ok(CelRules { groups, lookup_resources, built_in_resources })
    }

    /// Returns whether a validation lists the kind of `gvk`, or a policy can match it.
    fn names_kind(&self, gvk: &GroupVersionKind, resource_name: Option<&str>) -> bool {
        self.groups.iter().any(|group| match &group.matcher {
            Some(matcher) => matcher.matches_type(gvk, resource_name),
            None => group.validations.iter().any(|validation| validation.lists_kind(gvk)),
        })
    }

    /// Returns whether `gvk` is that of a Namespace, and a rule looks those up.
    fn is_looked_up_namespace(&self, gvk: &GroupVersionKind) -> bool {
        namespace::RESOURCE.matches(gvk) && self.looks_up(&namespace::RESOURCE)
    }

    /// Returns whether the object of `request` is checked only because a policy matches it or a rule looks it up. The
    /// webhook of the top-level validations would not receive it, so those without `kinds` are not meant for it.
    fn is_outside_top_level(&self, request: &Request) -> bool {
        let gvk = &request.gvk;
        let mut top_level =
            self.groups.iter().filter(|group| group.matcher.is_none()).flat_map(|group| &group.validations);
        request.admission.is_none()
            && !self.built_in_resources.iter().any(|resource| resource.matches(gvk))
            && !top_level.any(|validation| validation.lists_kind(gvk))
            && self.matches_kind(gvk, request.resource_name)
    }
}

impl CustomRules for CelRules {
    fn check(&self, trigger: Trigger, checker: &mut Checker) {
        let (request, lookups) = (checker.request(), Lookups::default());
        // No API server receives a kind that exists only in files.
        let is_served = checker.resource().is_none_or(|resource| resource.plural.is_some());
        for group in &self.groups {
            let is_selected = match &group.matcher {
                Some(matcher) => {
                    trigger == Trigger::PolicyMatch && is_served && matcher.matches_resource_rules(request)
                }
                None => trigger != Trigger::PolicyMatch && !self.is_outside_top_level(request),
            };
            if is_selected {
                group.check(checker, &lookups);
            }
        }
    }

    fn matches_request(&self, request: &Request) -> bool {
        self.groups.iter().flat_map(|group| &group.matcher).any(|matcher| matcher.matches_resource_rules(request))
    }

    fn matches_kind(&self, gvk: &GroupVersionKind, resource_name: Option<&str>) -> bool {
        self.names_kind(gvk, resource_name) || self.is_looked_up_namespace(gvk)
    }

    fn list_rule_ids(&self) -> Vec<&str> {
        self.groups.iter().flat_map(|group| &group.validations).map(|validation| validation.id.as_str()).collect()
    }

    fn list_rules(&self, trigger: Trigger, request: &Request) -> Vec<CustomRule<'_>> {
        let is_selected = |group: &&RuleGroup| match &group.matcher {
            Some(matcher) => {
                trigger == Trigger::PolicyMatch && matcher.matches_type(&request.gvk, request.resource_name)
            }
            None => trigger != Trigger::PolicyMatch && !self.is_outside_top_level(request),
        };
        self.groups.iter().filter(is_selected).flat_map(|group| group.list_rules(Some(&request.gvk))).collect()
    }

    fn looks_up(&self, resource: &ApiResource) -> bool {
        self.lookup_resources.contains(resource)
    }
}
