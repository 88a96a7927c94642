//! The `custom-rules` module: user-defined rules in CEL.
//!
//! The core defines the module, its settings, the requests that a policy matches and the objects that a rule can look
//! up. `mcpg-cel` compiles and evaluates the expressions.

mod lookups;
mod matcher;
mod resource_rule;
mod settings;
mod target;

use std::collections::HashSet;

pub use lookups::{Lookup, Lookups, find_gateway_key, reports_missing_namespace};
pub use matcher::RequestMatcher;
pub use settings::{LABEL_SELECTOR, PARAMS, POLICIES, VALIDATIONS, VARIABLES};

use super::fixtures::MCPG_FIXTURES;
use crate::engine::{Check, Module, ModuleMetadata, Trigger};
use crate::settings::{CUSTOM_PREFIX, SettingsErrorSink};
use crate::syntax::name::is_token;
use crate::value::Node;

/// Runs the top-level validations.
const VALIDATIONS_CHECK: Check = Check {
    resources: &[],
    trigger: Trigger::Write,
    rules: &[],
    indexes: &[Lookup::Gateway.index(), Lookup::Namespace.index(), Lookup::Tenant.index()],
    run: |checker, _| checker.run_custom_rules(),
};

pub static MODULE: Module = Module {
    checks: &[&[VALIDATIONS_CHECK, Check { trigger: Trigger::PolicyMatch, ..VALIDATIONS_CHECK }]],
    reads_labels: true,
    settings: &[&PARAMS, &VARIABLES, &VALIDATIONS, &POLICIES],
    validate_settings,
    ..Module::new("custom-rules")
};

pub static METADATA: ModuleMetadata = ModuleMetadata {
    module: &MODULE,
    title: "Custom rules in CEL",
    summary: "Evaluates your own rules in CEL, and ValidatingAdmissionPolicies, with access to the object's tenant, Namespace \
              and gateway.",
    notes: "With no `validations` and no `policies` it does nothing. It looks up only the kinds that the settings \
            read. [Custom rules](../../docs/custom-rules.md) describes the functions and the limits, with examples.",
    rules: &[],
    fixtures: MCPG_FIXTURES,
};

/// Returns the prefix of the default rule ids in the policy `policy_name`, or at the top level if that is `None`. The
/// index of a validation, or the key of an audit annotation, follows it.
pub fn format_id_prefix(policy_name: Option<&str>) -> String {
    policy_name.map_or_else(|| CUSTOM_PREFIX.into(), |name| format!("{CUSTOM_PREFIX}{name}."))
}

fn validate_settings(settings: Node, report_error: SettingsErrorSink) {
    let mut names = HashSet::new();
    for policy in settings.get(POLICIES.key).items() {
        let name = policy.get("name");
        if let Some(text) = name.non_blank_str() {
            if !text.split('/').all(is_token) {
                let help = "Use letters, digits, dots, hyphens, slashes and underscores";
                report_error(name, format!("{} is not a valid name for a policy. {help}.", name.quoted()));
            } else if !names.insert(text) {
                report_error(name, format!("an earlier policy is named {}. Give each a unique name.", name.quoted()));
            }
        }
        if [VALIDATIONS.key, "auditAnnotations"].into_iter().all(|key| policy.get(key).items().len() == 0) {
            report_error(policy, "must have an item in validations or in auditAnnotations.".into());
        }
        let actions = policy.get("validationActions");
        if actions.is_present() && actions.is_empty_list() {
            report_error(actions, "must not be empty. Write [Deny] or [Warn].".into());
        }
        RequestMatcher::validate(policy, report_error);
    }
}
