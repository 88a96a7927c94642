//! The namespaces that a tenant lists.

use crate::display::Quoted;
use crate::engine::{Checker, define_rules};
use crate::model::tenant;
use crate::report;
use crate::rules::field_checks::{require_dns_label, require_non_blank, require_non_empty_list, require_unique};
use crate::value::Node;

define_rules! {
    check check_namespace_names for [tenant::RESOURCE] {
        Deny NON_EMPTY_LIST = "tenant.namespaces.nonEmpty" {
            enforced_upstream: true,
            description: "The tenant lists no namespace.",
            rationale: "Its allowlist and quotas would apply to no object.",
            invalid: "spec: {namespaces: []}",
            valid: "spec: {namespaces: [payments]}",
        }
        Deny NON_EMPTY_ENTRY = "tenant.namespaces.nonEmptyEntry" {
            enforced_upstream: true,
            description: "A namespace in the list is blank.",
            rationale: "This is usually an unset template value, which leaves the intended namespace unrestricted.",
            invalid: "spec: {namespaces: [payments, '']}",
            valid: "spec: {namespaces: [payments, payments-dev]}",
        }
        Deny UNIQUE_NAMESPACE = "tenant.namespaces.unique" {
            enforced_upstream: true,
            description: "A namespace is listed twice.",
            rationale: "Usually a different namespace was intended, and is left unrestricted.",
            fixes: [Safe],
            invalid: "spec: {namespaces: [payments, payments]}",
            valid: "spec: {namespaces: [payments, payments-dev]}",
        }
        Deny NAMESPACE_FORMAT = "tenant.namespaces.format" {
            enforced_upstream: false,
            description: "An entry is not a valid namespace name.",
            rationale: "Entries are compared exactly, so it matches no namespace. Wildcards are not supported.",
            invalid: "spec: {namespaces: ['payments-*']}",
            valid: "spec: {namespaces: [payments-dev]}",
        }
    }
    check check_exclusive_namespaces for [tenant::RESOURCE] reads [tenant::BY_NAMESPACE] {
        Deny EXCLUSIVE_NAMESPACE = "tenant.namespaces.exclusive" {
            enforced_upstream: true,
            description: "Another tenant already lists the namespace.",
            rationale: "The namespace would have two allowlists, two sets of quotas and two identities.",
            invalid: "spec: {namespaces: [payments, search]}",
            valid: "spec: {namespaces: [payments, payments-dev]}",
        }
    }
}

fn check_namespace_names(checker: &mut Checker, tenant: Node) {
    let namespaces = tenant.get("spec.namespaces");
    require_non_empty_list(checker, NON_EMPTY_LIST, namespaces, "namespace");
    require_unique(checker, UNIQUE_NAMESPACE, &mut namespaces.items());
    for node in namespaces.items() {
        if require_non_blank(checker, NON_EMPTY_ENTRY, node, "a namespace name").is_some() {
            require_dns_label(checker, NAMESPACE_FORMAT, node, "a namespace name");
        }
    }
}

fn check_exclusive_namespaces(checker: &mut Checker, tenant: Node) {
    for node in tenant.get("spec.namespaces").items() {
        if let Some(namespace) = node.non_blank_str()
            && let Some(other_tenants) = checker.lookup(&tenant::BY_NAMESPACE, &[namespace])
            && let Some(other) = other_tenants.iter().next()
        {
            let (namespace, other) = (Quoted(namespace), Quoted(other.name));
            report!(
                checker,
                EXCLUSIVE_NAMESPACE,
                node,
                "{namespace} is also listed by the tenant {other}",
                "List it in only one tenant. To move it, remove it from its current tenant first."
            );
        }
    }
}
