//! Converts ValidatingAdmissionPolicies and their bindings.

use std::collections::BTreeMap;

use mcpg_policies::display::find_similar_name;

use crate::converter::Converter;
use crate::diagnostic::{ImportError, ImportWarning};
use crate::field::Field;
use crate::input_types;
use crate::item::PolicyItem;
use crate::params::{ParamObjects, ParamSpec};

/// The fields of a policy's `spec` that an item of `policies` has too.
const COPIED_KEYS: [&str; 6] =
    ["matchConstraints", "matchConditions", "failurePolicy", "variables", "validations", "auditAnnotations"];

/// The fields that apply to the denial of a request without parameters. Kubernetes denies it before it evaluates
/// `matchConditions`, and whatever the `validationActions` are.
const NOT_FOUND_KEYS: [&str; 2] = ["matchConstraints", "matchResources"];

/// Converts each of `policies` with each of its `bindings`.
pub(crate) fn convert_policies<'a>(
    policies: &[Field<'a>],
    bindings: &[Field<'a>],
    param_objects: &mut ParamObjects<'a>,
    converter: &mut Converter<'a>,
) {
    let mut bindings_by_policy: BTreeMap<_, _> =
        policies.iter().map(|policy| (policy.object_name(), Vec::new())).collect();
    for binding in bindings {
        if !converter.validate_document(binding, &input_types::BINDING) {
            continue;
        }
        let policy_name = binding.get("spec.policyName");
        let name = policy_name.as_str().unwrap_or_default();
        if let Some(policy_bindings) = bindings_by_policy.get_mut(name) {
            policy_bindings.push(binding);
        } else {
            let similar_name = find_similar_name(name, bindings_by_policy.keys().copied()).map(String::from);
            converter.report_error(&policy_name, ImportError::MissingPolicy { name: name.into(), similar_name });
        }
    }
    for policy in policies {
        if converter.validate_document(policy, &input_types::POLICY) {
            convert_policy(policy, &bindings_by_policy[policy.object_name()], param_objects, converter);
        }
    }
}

fn convert_policy<'a>(
    policy: &Field<'a>,
    bindings: &[&Field<'a>],
    param_objects: &mut ParamObjects<'a>,
    converter: &mut Converter<'a>,
) {
    let spec = policy.get("spec");
    let mut item = PolicyItem::new(policy.object_name().into(), policy);
    item.copy_fields(&spec, &COPIED_KEYS);
    converter.report_ignored_reason(&spec.get("validations"));

    if bindings.is_empty() {
        converter.report_warning(policy, ImportWarning::AssumedBinding);
        return param_objects.bind_only_object(item, &spec.get("paramKind"), converter);
    }
    for binding in bindings {
        if converter.is_over_limit() {
            return;
        }
        let mut item = if bindings.len() > 1 { item.with_name_suffix(binding.object_name()) } else { item.clone() };
        item.copy_fields(&binding.get("spec"), &["matchResources", "validationActions"]);
        let actions = binding.get("spec.validationActions");
        if actions.items().map(|action| action.as_str()).eq([Some("Audit")]) {
            converter.report_warning(&actions, ImportWarning::AuditAsWarning);
        }
        let param_spec = ParamSpec::new(&spec, binding.get("spec.paramRef"), &NOT_FOUND_KEYS);
        param_objects.bind_objects(item, &param_spec, converter);
    }
}
