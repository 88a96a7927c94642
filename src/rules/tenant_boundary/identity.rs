//! The attribute that identifies a tenant's callers.

use crate::display::Quoted;
use crate::engine::{Checker, define_rules};
use crate::model::tenant;
use crate::report;
use crate::rules::field_checks::require_non_blank;
use crate::rules::fixes::trim_whitespace;
use crate::value::Node;

define_rules! {
    check check_identity_attribute for [tenant::RESOURCE] reads [tenant::BY_IDENTITY] {
        Deny IDENTITY_KEY = "tenant.identityAttribute.key" {
            enforced_upstream: true,
            description: "`identityAttribute` is set, and its `key` is blank.",
            rationale: "No caller has an attribute without a name.",
            invalid: "spec: {identityAttribute: {key: ''}}",
            valid: "spec: {identityAttribute: {key: tenant}}",
        }
        Deny IDENTITY_VALUE = "tenant.identityAttribute.value" {
            enforced_upstream: false,
            description: "`identityAttribute` is set, and its `value` is blank or has a control character.",
            rationale: "No route could both match it and be valid.",
            fixes: [Unsafe],
            invalid: "spec: {identityAttribute: {value: ''}}",
            valid: "spec: {identityAttribute: {value: payments}}",
        }
        Warn UNIQUE_IDENTITY = "tenant.identityAttribute.unique" {
            enforced_upstream: false,
            description: "Another tenant has the same key and value.",
            rationale: "Gateways cannot distinguish the callers of the two tenants.",
            invalid: "spec: {identityAttribute: {value: search}}",
            valid: "spec: {identityAttribute: {value: payments}}",
        }
    }
}

fn check_identity_attribute(checker: &mut Checker, tenant: Node) {
    let Some(attribute) = tenant.get("spec.identityAttribute").as_object() else { return };
    let field = attribute.get("value");
    let key =
        require_non_blank(checker, IDENTITY_KEY, attribute.get("key"), "the attribute's name, usually \"tenant\"");
    let Some(value) =
        require_non_blank(checker, IDENTITY_VALUE, field, "the value that identifies this tenant's callers")
    else {
        return;
    };
    if value.contains(char::is_control) {
        let value = Quoted(value);
        report!(
            checker,
            IDENTITY_VALUE,
            field,
            "{value} has a control character",
            "Write it on one line.",
            fix = trim_whitespace(field)
        );
    }
    if let Some(key) = key
        && let Some(other_tenants) = checker.lookup_for_rules(&[UNIQUE_IDENTITY], &tenant::BY_IDENTITY, &[value, key])
        && let Some(other) = other_tenants.iter().next().map(|other| Quoted(other.name))
    {
        report!(
            checker,
            UNIQUE_IDENTITY,
            attribute,
            "the tenant {other} has the same identity",
            "Give each tenant its own value."
        );
    }
}
