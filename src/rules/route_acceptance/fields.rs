//! The fields of a route that can be checked without a lookup.

use crate::engine::{Checker, define_rules};
use crate::model::route::{self, Route};
use crate::report;
use crate::rules::field_checks::{require_dns_label, require_non_blank, require_non_empty_list, require_unique};
use crate::rules::fixes::trim_whitespace;
use crate::value::Node;

define_rules! {
    check check_gateway_ref for [route::RESOURCE] {
        Deny GATEWAY_NAME = "route.gatewayRef.name" {
            enforced_upstream: true,
            description: "`gatewayRef.name` is blank.",
            rationale: "The route would refer to no gateway.",
            invalid: "spec: {gatewayRef: {name: ''}}",
            valid: "spec: {gatewayRef: {name: shared}}",
        }
        Deny GATEWAY_NAMESPACE = "route.gatewayRef.namespace" {
            enforced_upstream: false,
            description: "`gatewayRef.namespace` is set, but is not a valid namespace name.",
            rationale: "The route would refer to no gateway. An empty string does not mean the route's own namespace.",
            invalid: "spec: {gatewayRef: {namespace: ''}}",
            valid: "spec: {gatewayRef: {namespace: platform}}",
        }
    }
    check check_tool_ids for [route::RESOURCE] {
        Deny HAS_TOOLS = "route.match.tools.nonEmpty" {
            enforced_upstream: true,
            description: "The route lists no tools.",
            rationale: "The route would appear to restrict access, but have no effect.",
            invalid: "spec: {match: {tools: []}}",
            valid: "spec: {match: {tools: [{id: billing.invoices}]}}",
        }
        Deny TOOL_ID = "route.match.tools.id" {
            enforced_upstream: true,
            description: "A tool's id is blank.",
            rationale: "The intended tool stays accessible to every caller.",
            invalid: "spec: {match: {tools: [{id: ''}]}}",
            valid: "spec: {match: {tools: [{id: billing.invoices}]}}",
        }
        Deny UNIQUE_TOOL_ID = "route.match.tools.uniqueId" {
            enforced_upstream: true,
            description: "A tool is listed twice.",
            rationale: "Usually a different tool was intended, and is left unrestricted.",
            fixes: [Safe],
            invalid: "spec: {match: {tools: [{id: billing.invoices}, {id: billing.invoices}]}}",
            valid: "spec: {match: {tools: [{id: billing.invoices}, {id: billing.refunds}]}}",
        }
        Deny TOOL_ID_FORMAT = "route.match.tools.idFormat" {
            enforced_upstream: false,
            description: "A tool's id has a `*`, a control character or surrounding whitespace.",
            rationale: "Ids are compared exactly, so the intended tool stays accessible to every caller.",
            fixes: [Unsafe],
            invalid: "spec: {match: {tools: [{id: 'billing.*'}]}}",
            valid: "spec: {match: {tools: [{id: billing.invoices}]}}",
        }
    }
    check check_chain_ids for [route::RESOURCE] {
        Deny CHAIN_ID = "route.chain.nonEmptyId" {
            enforced_upstream: true,
            description: "An id in `identityChain`, `policyChain` or `auditChain` is blank.",
            rationale: "The id matches no plugin, so an intended step does not run.",
            invalid: "spec: {policyChain: ['']}",
            valid: "spec: {policyChain: [com.example.redactor]}",
        }
    }
}

fn check_gateway_ref(checker: &mut Checker, object: Node) {
    let reference = Route::from_request(checker, object).gateway_ref();
    require_non_blank(checker, GATEWAY_NAME, reference.get("name"), "the name of an MCPGGateway");
    let namespace = reference.get("namespace");
    if namespace.is_present() {
        require_dns_label(checker, GATEWAY_NAMESPACE, namespace, "a namespace name");
    }
}

fn check_tool_ids(checker: &mut Checker, object: Node) {
    let route = Route::from_request(checker, object);
    require_non_empty_list(checker, HAS_TOOLS, route.tools(), "tool");
    require_unique(checker, UNIQUE_TOOL_ID, &mut route.tool_ids());
    for node in route.tool_ids() {
        let Some(id) = require_non_blank(checker, TOOL_ID, node, "the name of a tool") else { continue };
        if id != id.trim() || id.contains(|c: char| c == '*' || c.is_control()) {
            let id = node.quoted();
            report!(
                checker,
                TOOL_ID_FORMAT,
                node,
                "{id} matches no tool, because ids are compared exactly",
                "List each tool by its name, with no wildcard, control character or surrounding space.",
                fix = trim_whitespace(node)
            );
        }
    }
}

fn check_chain_ids(checker: &mut Checker, object: Node) {
    for node in Route::from_request(checker, object).chain_ids() {
        require_non_blank(checker, CHAIN_ID, node, "the id of a plugin");
    }
}
