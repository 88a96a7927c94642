//! Converts Kubewarden's cel-policy, as an object or as its settings alone.

use mcpg_policies::value::Value;

use crate::converter::Converter;
use crate::diagnostic::ImportWarning;
use crate::field::Field;
use crate::input_types;
use crate::item::{PolicyItem, build_map, build_string_list};
use crate::params::{ParamObjects, ParamSpec};

/// The name of the item for settings without an object.
const DEFAULT_NAME: &str = "cel-policy";

/// The fields of `spec` that configure the policy server or the webhook.
const IGNORED_KEYS: [&str; 9] = [
    "allowInsideAdmissionControllerNamespace",
    "backgroundAudit",
    "contextAwareResources",
    "failurePolicy",
    "message",
    "policyServer",
    "sideEffects",
    "timeoutEvalSeconds",
    "timeoutSeconds",
];

/// The fields that apply to the denial of a request without parameters. They all take effect outside cel-policy.
const NOT_FOUND_KEYS: [&str; 3] = ["matchConstraints", "matchConditions", "validationActions"];

/// Converts an AdmissionPolicy or a ClusterAdmissionPolicy whose module is cel-policy.
pub(crate) fn convert_policy<'a>(
    policy: &Field<'a>,
    param_objects: &mut ParamObjects<'a>,
    converter: &mut Converter<'a>,
) {
    if !converter.validate_document(policy, &input_types::CEL_POLICY) {
        return;
    }
    let is_namespaced = policy.document.gvk().kind == "AdmissionPolicy";
    let namespace = policy.declared_namespace().filter(|_| is_namespaced);
    let name = Vec::from_iter(namespace.into_iter().chain([policy.object_name()])).join("/");

    let spec = policy.get("spec");
    let mut item = PolicyItem::new(name, policy);
    item.copy_field("matchConstraints.resourceRules", spec.get("rules"));
    for key in ["namespaceSelector", "objectSelector", "matchPolicy"] {
        item.copy_field(&format!("matchConstraints.{key}"), spec.get(key));
    }
    item.copy_fields(&spec, &["matchConditions"]);
    match namespace {
        Some(namespace) => item.restrict_to_namespace(namespace),
        None if is_namespaced => converter.report_warning(policy, ImportWarning::AppliesToAllNamespaces),
        None => {}
    }
    let mode = spec.get("mode");
    if mode.as_str() == Some("monitor") {
        item.set("validationActions", build_string_list(["Audit"]));
        converter.report_warning(&mode, ImportWarning::AuditAsWarning);
    }
    for field in IGNORED_KEYS.iter().map(|key| spec.get(key)).filter(Field::is_present) {
        converter.report_warning(&field, ImportWarning::IgnoredField);
    }
    convert_settings(item, &spec.get("settings"), param_objects, converter);
}

/// Converts `settings`, which are the document at `index` among the cel-policy settings without an object.
pub(crate) fn convert_bare_settings<'a>(
    index: usize,
    settings: &Field<'a>,
    param_objects: &mut ParamObjects<'a>,
    converter: &mut Converter<'a>,
) {
    if !converter.validate_document(settings, &input_types::CEL_POLICY_SETTINGS) {
        return;
    }
    let name = if index == 0 { DEFAULT_NAME.into() } else { format!("{DEFAULT_NAME}-{}", index + 1) };
    let mut item = PolicyItem::new(name, settings);
    let rule = build_map([
        ("apiGroups", build_string_list(["*"])),
        ("apiVersions", build_string_list(["*"])),
        ("operations", build_string_list(["CREATE", "UPDATE"])),
        ("resources", build_string_list(["*"])),
    ]);
    item.set("matchConstraints.resourceRules", Value::List(vec![rule]));
    converter.report_warning(settings, ImportWarning::AssumedResources);
    convert_settings(item, settings, param_objects, converter);
}

fn convert_settings<'a>(
    mut item: PolicyItem<'a>,
    settings: &Field<'a>,
    param_objects: &mut ParamObjects<'a>,
    converter: &mut Converter<'a>,
) {
    item.copy_fields(settings, &["variables", "validations"]);
    converter.report_warning(settings, ImportWarning::CelPolicySemantics);
    converter.report_ignored_reason(&settings.get("validations"));
    let failure_policy = settings.get("failurePolicy");
    if failure_policy.as_str() == Some("Ignore") {
        converter.report_warning(&failure_policy, ImportWarning::CelPolicyFailurePolicy);
    }
    let param_spec = ParamSpec::new(settings, settings.get("paramRef"), &NOT_FOUND_KEYS);
    param_objects.bind_objects(item, &param_spec, converter);
}
