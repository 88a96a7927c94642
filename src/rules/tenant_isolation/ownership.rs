//! Objects in namespaces that no tenant owns.

use crate::display::Quoted;
use crate::engine::{Checker, Violation, define_rules};
use crate::model::{gateway, plugin_set, route, server, tenant};
use crate::report;
use crate::settings::{Setting, SettingType};
use crate::value::Node;

pub const PLATFORM_NAMESPACES: Setting = Setting {
    key: "platformNamespaces",
    value_type: SettingType::List(&SettingType::NonBlankString),
    description: "The namespaces that may contain MCPG objects without belonging to a tenant. Setting it, even to an \
                  empty list, enables `namespace.unowned`. By default every namespace may contain them.",
};

define_rules! {
    check check_namespace_owner for [gateway::RESOURCE, plugin_set::RESOURCE, route::RESOURCE, server::RESOURCE]
        reads [tenant::BY_NAMESPACE]
    {
        Deny NAMESPACE_UNOWNED = "namespace.unowned" {
            enforced_upstream: false,
            description: "`platformNamespaces` is set, and an object is in a namespace that is neither listed there \
                          nor owned by a tenant.",
            rationale: "In such a namespace, no allowlist or quota applies.",
            invalid: "metadata: {namespace: sandbox}",
            valid: "metadata: {namespace: platform}",
            settings: "platformNamespaces: [platform]",
        }
    }
}

fn check_namespace_owner(checker: &mut Checker, object: Node) {
    let namespace = checker.namespace();
    if let Some(mut platform_namespaces) = checker.settings().get_strings(&PLATFORM_NAMESPACES)
        && !platform_namespaces.any(|platform_namespace| platform_namespace == namespace)
        && checker.lookup(&tenant::BY_NAMESPACE, &[namespace]).is_some_and(|owners| owners.is_empty())
    {
        let namespace = Quoted(namespace);
        report!(
            checker,
            NAMESPACE_UNOWNED,
            object.get("metadata.namespace"),
            "the namespace {namespace} belongs to no tenant",
            "Use one of your tenant's namespaces, or ask the platform team to add this one to it.",
            // No tenant rule restricts the object, so any change to `spec` is a new violation.
            Violation::from_values(object.get("spec").value())
        );
    }
}
