//! The stored routes that were checked before their gateway accepted them, or before it had its access conditions.

use std::collections::HashMap;

use super::gateway_view::GatewayView;
use super::tool_conflicts::{TOOL_CLAIMED, ToolClaim, is_shared_tool};
use super::tool_owners::{TOOL_OWNER, is_reserved_for_other_tenant};
use super::tools::OVERRIDES_RULE;
use crate::display::Quoted;
use crate::engine::{Checker, RequestType, Violation, define_rules};
use crate::model::gateway::{self, Gateway, GatewayRouting};
use crate::model::route::{self, RoutedTools};
use crate::model::{server, tenant};
use crate::report;
use crate::store::{IndexedObject, Projection};
use crate::value::Node;

define_rules! {
    check check_activated_routes for [gateway::RESOURCE]
        reads [
            route::TOOLS_BY_GATEWAY,
            route::BINDING_BY_TOOL,
            server::FEDERATION_BY_GATEWAY,
            tenant::BY_NAMESPACE,
            tenant::NAMESPACES_BY_NAMESPACE,
        ]
    {
        Deny ROUTES_CONFLICT = "gateway.routes.conflict" {
            enforced_upstream: false,
            description: "A new gateway, or one that accepts another namespace, activates a stored route that \
                          `route.tools.claimed`, `route.tools.owner` or `route.tools.overridesRule` would deny. It only \
                          warns if the gateway adds an access condition that an active route bypasses.",
            rationale: "A route that was stored before its gateway accepted it has not been checked against the \
                        gateway, or against the other routes to its tools.",
            invalid: "spec: {acceptedRouteNamespaces: [search], config: {governance: {policy: {tool_access: {rules: [{tool_name: ledger.export, cel_allow_if: identity.is_admin}]}}}}}",
            valid: "spec: {acceptedRouteNamespaces: [search]}",
            cluster: "
apiVersion: mcpg.dev/v1alpha1
kind: MCPGRoute
metadata: {name: exports, namespace: search}
spec:
  gatewayRef: {name: checkout, namespace: payments}
  match: {tools: [{id: ledger.export}]}
  attributes: {tenant: search}",
        }
    }
    check check_added_conditions for [gateway::RESOURCE] reads [route::TOOLS_BY_GATEWAY] {}
}

fn check_activated_routes(checker: &mut Checker, object: Node) {
    let request = checker.request();
    // An audit reports the conflict on the route.
    if request.request_type == RequestType::Audit {
        return;
    }
    let mut added_namespaces: HashMap<_, _> =
        Gateway(object).accepted_namespaces().items().filter_map(|item| Some((item.as_str()?, item))).collect();
    added_namespaces.remove(checker.namespace());
    checker.read_old_object(|_, old_object| {
        Gateway(old_object).accepted_namespaces().string_items().for_each(|old| _ = added_namespaces.remove(old));
    });
    if added_namespaces.is_empty() {
        return;
    }
    let key = [checker.namespace(), request.name];
    let Some(routes) = checker.lookup(&route::TOOLS_BY_GATEWAY, &key) else { return };
    let gateway = GatewayView { key, routing: &GatewayRouting::from_object(object) };
    for route in routes.iter() {
        let Some(&field) = added_namespaces.get(route.namespace) else { continue };
        for tool in &route.tools {
            let Some(cause) = find_conflict(checker, gateway, &route, tool) else { continue };
            let (namespace, quoted_tool) = (Quoted(route.namespace), Quoted(tool));
            report!(
                checker,
                ROUTES_CONFLICT.non_inheritable(),
                field,
                "accepting {namespace} activates its route to {quoted_tool}, {cause}",
                "Have the tool removed from the routes in {namespace} first.",
                Violation::from_values((route.namespace, tool))
            );
        }
    }
}

/// Returns the reason for which `route` may not list `tool`, as the end of a sentence.
fn find_conflict(
    checker: &mut Checker,
    gateway: GatewayView,
    route: &IndexedObject<RoutedTools>,
    tool: &str,
) -> Option<&'static str> {
    let (namespace, tenant) = (route.namespace, route.binding.tenant.as_deref());
    let claim = ToolClaim { gateway_key: gateway.key, routing: Some(gateway.routing), namespace, tenant };
    let would_deny = |checker: &Checker, rule| checker.would_deny(rule, &route::RESOURCE, namespace, route.name);
    if would_deny(checker, TOOL_OWNER) && is_reserved_for_other_tenant(checker, namespace, tool) {
        Some("which is reserved for another tenant")
    } else if would_deny(checker, TOOL_CLAIMED)
        && !is_shared_tool(checker.settings(), tool)
        && claim.has_conflict(checker, tool)
    {
        Some("which another owner also routes")
    } else if would_deny(checker, OVERRIDES_RULE) && gateway.has_access_condition(checker, ROUTES_CONFLICT, tool)? {
        Some("which would let callers bypass the tool's access condition")
    } else {
        None
    }
}

/// Only warns, because otherwise a tenant's route could stop the gateway's owner from restricting its other tools.
fn check_added_conditions(checker: &mut Checker, object: Node) {
    let (rule, config) = (ROUTES_CONFLICT.warn_only(), Gateway(object).config().0);
    checker.read_old_object(|checker, old_object| {
        if Gateway(old_object).config().0.value() == config.value() {
            return;
        }
        let (old_routing, routing) = (GatewayRouting::from_object(old_object), GatewayRouting::from_object(object));
        let (old_catalog, catalog) = (&old_routing.tool_catalog, &routing.tool_catalog);
        if !routing.is_shared() || !catalog.adds_access_condition(old_catalog) {
            return;
        }
        let key = [checker.namespace(), checker.request().name];
        let Some(routes) = checker.lookup_for_rules(&[rule], &route::TOOLS_BY_GATEWAY, &key) else { return };
        let stays_active = |namespace| old_routing.accepts_namespace(namespace) && routing.accepts_namespace(namespace);
        for route in routes.iter().filter(|route| route.namespace != key[0] && stays_active(route.namespace)) {
            for tool in &route.tools {
                if catalog.has_access_condition(tool) && !old_catalog.has_access_condition(tool) {
                    let (namespace, tool) = (Quoted(route.namespace), Quoted(tool));
                    report!(
                        checker,
                        rule,
                        config,
                        "a route in {namespace} lets callers bypass the new access condition on {tool}",
                        "Have the tool removed from the routes in {namespace}.",
                        Violation::default()
                    );
                }
            }
        }
    });
}
