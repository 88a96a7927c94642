//! The changes that remove the last tenant scope of a tool on a shared gateway.
//!
//! A terminating route counts as deleted, because the removal of its finalizer is never evaluated.

use std::collections::HashSet;

use super::gateway_view::GatewayView;
use crate::display::Quoted;
use crate::engine::{Checker, RequestType, Rule, Violation, define_rules};
use crate::graph::Audience;
use crate::model::gateway::{self, Gateway, GatewayRouting};
use crate::model::route::{self, Route, RoutedTools, ToolBinding};
use crate::model::{plugin_set, server};
use crate::report;
use crate::store::{IndexedObject, LookupResult, Projection};
use crate::syntax::name::is_subdomain;
use crate::value::Node;

/// The annotation with which an object acknowledges that it exposes a tool.
pub const ALLOW_EXPOSURE: &str = "mcpg-policies/allow-exposure";

define_rules! {
    check check_update for [route::RESOURCE, gateway::RESOURCE]
        reads [
            gateway::ROUTING_BY_NAME,
            plugin_set::ENABLED_IDS_BY_NAME,
            route::BINDING_BY_TOOL,
            route::TOOLS_BY_GATEWAY,
            server::FEDERATION_BY_GATEWAY,
        ]
    {
        Deny TOOLS_EXPOSED = "route.tools.exposed" {
            enforced_upstream: false,
            description: "A tool that only tenants' callers could call on a shared gateway would be open to every \
                          caller, because a route is deleted, drops the tool or moves to another gateway, or because \
                          the gateway's `acceptedRouteNamespaces` changes. It only warns if the object has the \
                          annotation `mcpg-policies/allow-exposure: \"true\"`.",
            rationale: "A tool that no route lists has no tenant scope, so removing a route grants access instead of \
                        revoking it.",
            invalid: "spec: {match: {tools: [{id: billing.invoices}]}}",
            valid: "spec: {match: {tools: [{id: billing.invoices}, {id: billing.refunds}, {id: billing.credits}]}}",
            old_object: "spec: {match: {tools: [{id: billing.invoices}, {id: billing.refunds}]}}",
        }
    }
    check check_route_deletion on Deletion for [route::RESOURCE]
        reads [
            gateway::ROUTING_BY_NAME,
            plugin_set::ENABLED_IDS_BY_NAME,
            route::BINDING_BY_TOOL,
            server::FEDERATION_BY_GATEWAY,
        ]
    {}
}

fn check_update(checker: &mut Checker, object: Node) {
    if route::RESOURCE.matches(&checker.request().gvk) {
        check_route_update(checker, object);
    } else {
        check_gateway_update(checker, object);
    }
}

fn check_route_deletion(checker: &mut Checker, object: Node) {
    let route = Route::in_namespace(object, checker.namespace());
    let (rule, tenant) = (select_rule(object), route.tenant().as_str());
    for id in route.tool_ids() {
        let Some(tool) = id.non_blank_str() else { continue };
        if let Some(callers) = find_exposure_by_removal(checker, rule, route, tenant, tool) {
            report_exposure(checker, rule, id, "deleting this route", tool, callers);
        }
    }
}

fn check_route_update(checker: &mut Checker, object: Node) {
    let route = Route::in_namespace(object, checker.namespace());
    checker.read_old_object(|checker, old_object| {
        let old_route = Route::in_namespace(old_object, route.namespace);
        let (field, cause, kept_tools) = if old_route.gateway_key() == route.gateway_key() {
            (route.tools(), "dropping the tool", route.tool_ids().filter_map(Node::as_str).collect())
        } else {
            (route.gateway_ref(), "leaving the gateway", HashSet::new())
        };
        let (rule, tenant) = (select_rule(object), old_route.tenant().as_str());
        for tool in old_route.tool_ids().filter_map(Node::non_blank_str).filter(|tool| !kept_tools.contains(tool)) {
            if let Some(callers) = find_exposure_by_removal(checker, rule, old_route, tenant, tool) {
                report_exposure(checker, rule, field, cause, tool, callers);
            }
        }
    });
}

/// Calls [`find_exposure`] for the removal of `tool` from the stored `route`, which binds it to `tenant`.
fn find_exposure_by_removal(
    checker: &mut Checker,
    rule: Rule,
    route: Route,
    tenant: Option<&str>,
    tool: &str,
) -> Option<&'static str> {
    // A route without a tenant has opened the tool already.
    if tenant.is_none() || !route.has_valid_gateway_ref() {
        return None;
    }
    let key = route.gateway_key();
    let gateways = checker.lookup_for_rules(&[rule], &gateway::ROUTING_BY_NAME, &key)?;
    let routing =
        gateways.first().filter(|routing| is_protected(routing) && routing.accepts_namespace(route.namespace))?;
    let bindings = checker.lookup_for_rules(&[rule], &route::BINDING_BY_TOOL, &route::build_binding_key(key, tool))?;

    // The requests for the routes of one collection are concurrent, so each of them still finds the others stored.
    let deletes_namespace = checker.request().request_type == RequestType::CollectionDeletion;
    let remains_active =
        |namespace: &str| routing.accepts_namespace(namespace) && !(deletes_namespace && namespace == route.namespace);
    // A route that remains either keeps the tool restricted, or has opened it already.
    if iter_tenants(&bindings, &remains_active).next().is_some() {
        return None;
    }
    let tenants_before: Vec<_> =
        iter_tenants(&bindings, &|namespace| routing.accepts_namespace(namespace)).chain([tenant]).collect();
    let gateway = GatewayView { key, routing };
    find_exposure(checker, rule, tool, (gateway, &tenants_before), (gateway, &[]))
}

fn check_gateway_update(checker: &mut Checker, object: Node) {
    let field = Gateway(object).accepted_namespaces();
    checker.read_old_object(|checker, old_object| {
        if Gateway(old_object).accepted_namespaces().value() == field.value() {
            return;
        }
        let (old_routing, routing) = &(GatewayRouting::from_object(old_object), GatewayRouting::from_object(object));
        if !is_protected(old_routing) {
            return;
        }
        let (rule, key) = (select_rule(object), [checker.namespace(), checker.request().name]);
        let Some(routes) = checker.lookup_for_rules(&[rule], &route::TOOLS_BY_GATEWAY, &key) else { return };
        // Accepting a namespace widens an audience only by a route without a tenant.
        let can_expose = |route: &IndexedObject<RoutedTools>| {
            let is_accepted = routing.accepts_namespace(route.namespace);
            is_accepted != old_routing.accepts_namespace(route.namespace)
                && is_accepted == route.binding.tenant.is_none()
        };
        let mut checked_tools = HashSet::new();
        for route in routes.iter().filter(can_expose) {
            let verb = if routing.accepts_namespace(route.namespace) { "adding" } else { "removing" };
            let cause = format!("{verb} the namespace {}", Quoted(route.namespace));
            for tool in route.projection.tools.iter().map(String::as_str).filter(|tool| checked_tools.insert(*tool)) {
                let binding_key = route::build_binding_key(key, tool);
                let Some(bindings) = checker.lookup_for_rules(&[rule], &route::BINDING_BY_TOOL, &binding_key) else {
                    return;
                };
                let [tenants_before, tenants_after] = &[old_routing, routing].map(|routing| {
                    Vec::from_iter(iter_tenants(&bindings, &|namespace| routing.accepts_namespace(namespace)))
                });
                let before = (GatewayView { key, routing: old_routing }, tenants_before.as_slice());
                let after = (GatewayView { key, routing }, tenants_after.as_slice());
                if let Some(callers) = find_exposure(checker, rule, tool, before, after) {
                    report_exposure(checker, rule, field, &cause, tool, callers);
                }
            }
        }
    });
}

/// Returns whether the rule applies to the tools of this gateway.
fn is_protected(routing: &GatewayRouting) -> bool {
    routing.is_shared() && !routing.is_terminating
}

/// Returns the rule, limited to warnings if `object` acknowledges the exposure.
fn select_rule(object: Node) -> Rule<'static> {
    TOOLS_EXPOSED.non_inheritable().warn_only_if(is_exposure_acknowledged(object))
}

/// Returns whether `object` has the annotation [`ALLOW_EXPOSURE`].
pub fn is_exposure_acknowledged(object: Node) -> bool {
    object.get("metadata.annotations").get_key(ALLOW_EXPOSURE).as_str() == Some("true")
}

/// Returns the tenant of each route in `bindings` that is not terminating, and whose namespace `is_active`.
fn iter_tenants<'a>(
    bindings: &'a LookupResult<ToolBinding>,
    is_active: &dyn Fn(&str) -> bool,
) -> impl Iterator<Item = Option<&'a str>> {
    let active_bindings = bindings.iter().filter(|binding| !binding.is_terminating && is_active(binding.namespace));
    active_bindings.map(|binding| binding.projection.tenant.as_deref())
}

/// A gateway, and the tenants of the active routes to one of its tools.
type ToolState<'a> = (GatewayView<'a>, &'a [Option<&'a str>]);

/// Returns a description of the callers of `tool` if a change takes it from tenants to an open audience.
fn find_exposure(
    checker: &mut Checker,
    rule: Rule,
    tool: &str,
    (old_gateway, tenants_before): ToolState,
    (gateway, tenants_after): ToolState,
) -> Option<&'static str> {
    if tenants_before.is_empty()
        || old_gateway.lookup_audience(checker, rule, tool, tenants_before)? != Audience::Tenants
    {
        return None;
    }
    let callers = match gateway.lookup_audience(checker, rule, tool, tenants_after)? {
        Audience::Authenticated => "the verified callers of every tenant",
        Audience::Public => "every caller, verified or not",
        Audience::Tenants | Audience::Conditional => return None,
    };
    gateway.may_serve_tool(checker, rule, tool)?.then_some(callers)
}

/// Reports that `cause` opens `tool` to `callers`.
fn report_exposure(checker: &mut Checker, rule: Rule, field: Node, cause: &str, tool: &str, callers: &str) {
    let (request, tool) = (checker.request(), Quoted(tool));
    let resource = checker.resource().and_then(|resource| resource.plural).unwrap_or_default();
    // The help is a shell command, so it includes only valid names.
    let [name, namespace] = [(request.name, "NAME"), (checker.namespace(), "NAMESPACE")]
        .map(|(text, placeholder)| if is_subdomain(text) { text } else { placeholder });
    report!(
        checker,
        rule,
        field,
        "{cause} opens {tool} to {callers}",
        "Have the tool removed from the gateway first. If it should be open, run: kubectl annotate {resource} {name} \
         --namespace {namespace} {ALLOW_EXPOSURE}=true",
        Violation::from_values((tool.0, callers))
    );
}
