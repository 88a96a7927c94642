//! A route's chains, checked against the plugins that its gateway loads.

use super::acceptance::lookup_gateway_unless_rejected;
use crate::engine::{Checker, Violation, define_rules};
use crate::model::route::{self, Route};
use crate::model::{gateway, plugin_set};
use crate::report;
use crate::value::Node;

define_rules! {
    check check_chain_plugins for [route::RESOURCE] reads [gateway::ROUTING_BY_NAME, plugin_set::ENABLED_IDS_BY_NAME] {
        Deny IN_PLUGIN_SET = "route.chain.inPluginSet" {
            enforced_upstream: false,
            description: "A chain names a plugin that is not an enabled entry of the gateway's plugin set. Built-in \
                          plugins, `dev.mcpg.builtin.*`, are exempt.",
            rationale: "The identity, policy or audit step that the route depends on would not run.",
            invalid: "spec: {policyChain: [com.example.scraper]}",
            valid: "spec: {policyChain: [com.example.redactor]}",
        }
        Warn CHAIN_UNVERIFIED = "route.chain.unverified" {
            enforced_upstream: false,
            description: "A route has chains, and its gateway's plugin set is missing; or the gateway has no set, and \
                          a chain names a plugin that is not one of its inline plugins.",
            rationale: "It cannot be verified that the step will run.",
            invalid: "spec: {gatewayRef: {name: checkout, namespace: payments}, match: {tools: [{id: mcpg.echo}]}, policyChain: [com.example.redactor]}",
            valid: "spec: {policyChain: [com.example.redactor]}",
        }
    }
}

fn check_chain_plugins(checker: &mut Checker, object: Node) {
    let route = Route::from_request(checker, object);
    let ids = route.chain_ids().filter(|id| !id.is_blank());
    let Some(first_id) = ids.clone().next() else { return };
    let non_builtin_ids = ids.filter(|id| !id.str_or_empty().starts_with("dev.mcpg.builtin."));
    let rules: &[_] =
        if non_builtin_ids.clone().next().is_some() { &[IN_PLUGIN_SET, CHAIN_UNVERIFIED] } else { &[CHAIN_UNVERIFIED] };
    let Some(gateways) = lookup_gateway_unless_rejected(checker, rules, route) else { return };
    let Some(routing) = gateways.first() else { return };

    let Some(set_name) = &routing.plugin_set else {
        for id in non_builtin_ids.filter(|id| !routing.tool_catalog.plugin_ids.contains(id.str_or_empty())) {
            let plugin = id.quoted();
            report!(
                checker,
                CHAIN_UNVERIFIED,
                id,
                "the gateway has no plugin set, and {plugin} is not one of its inline plugins",
                "Check the id, or ask the gateway's owner to load the plugin."
            );
        }
        return;
    };
    let Some(plugin_sets) =
        checker.lookup_for_rules(rules, &plugin_set::ENABLED_IDS_BY_NAME, &[route.gateway_namespace, set_name])
    else {
        return;
    };
    let Some(enabled_ids) = plugin_sets.first() else {
        return report!(
            checker,
            CHAIN_UNVERIFIED,
            first_id,
            "the gateway's plugin set does not exist, so this route's chains cannot be checked",
            "Ask the gateway's owner to create it.",
            Violation::default().with_members(route.chain_ids().map(Node::value))
        );
    };
    for id in non_builtin_ids.filter(|id| !enabled_ids.0.contains(id.str_or_empty())) {
        let plugin = id.quoted();
        report!(
            checker,
            IN_PLUGIN_SET,
            id,
            "{plugin} is not an enabled entry of the gateway's plugin set",
            "Check the id, or ask the gateway's owner to enable the plugin.",
            Violation::from_values(id.str_or_empty())
        );
    }
}
