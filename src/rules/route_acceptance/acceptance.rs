//! Whether a route's gateway exists and accepts the route.
//!
//! The messages do not name the gateway, because it may be another tenant's.

use crate::display::Quoted;
use crate::engine::{Checker, Rule, Violation, define_rules};
use crate::model::gateway::{self, GatewayRouting};
use crate::model::route::{self, Route};
use crate::report;
use crate::store::LookupResult;
use crate::value::Node;

define_rules! {
    check check_gateway_acceptance for [route::RESOURCE] reads [gateway::ROUTING_BY_NAME] {
        Warn GATEWAY_EXISTS = "route.gateway.exists" {
            enforced_upstream: false,
            description: "The route's gateway does not exist.",
            rationale: "The route has no effect until the gateway exists. This only warns, so that objects can be \
                        applied in any order.",
            invalid: "spec: {gatewayRef: {name: shard}}",
            valid: "spec: {gatewayRef: {name: shared}}",
        }
        Deny GATEWAY_ACCEPTS = "route.gateway.accepts" {
            enforced_upstream: false,
            description: "The namespace of a foreign route is not in the gateway's `acceptedRouteNamespaces`.",
            rationale: "The operator stores such a route and ignores it, so its tools appear to be restricted but are \
                        not.",
            invalid: "metadata: {namespace: sandbox}",
            valid: "metadata: {namespace: payments}",
        }
    }
}

fn check_gateway_acceptance(checker: &mut Checker, object: Node) {
    let route = Route::from_request(checker, object);
    if route.gateway_name.trim().is_empty() {
        return;
    }
    let rules: &[_] = if route.is_cross_namespace() { &[GATEWAY_EXISTS, GATEWAY_ACCEPTS] } else { &[GATEWAY_EXISTS] };
    let Some(gateways) = checker.lookup_for_rules(rules, &gateway::ROUTING_BY_NAME, &route.gateway_key()) else {
        return;
    };
    let namespace = Quoted(route.namespace);
    match gateways.first() {
        None => report!(
            checker,
            GATEWAY_EXISTS,
            route.gateway_ref(),
            "there is no such gateway, so this route has no effect yet",
            "Check the name and the namespace, which defaults to the route's own, or create the gateway.",
            Violation::default()
        ),
        Some(routing) if !routing.accepts_namespace(route.namespace) => report!(
            checker,
            GATEWAY_ACCEPTS,
            route.gateway_ref(),
            "the gateway does not accept routes from the namespace {namespace}",
            "Ask the gateway's owner to add {namespace} to its acceptedRouteNamespaces.",
            route.to_violation()
        ),
        Some(_) => {}
    }
}

/// Looks up the gateway of `route` for `rules`. The result is empty if the gateway does not exist.
///
/// Returns `None` if the reference is invalid, the lookup fails or the gateway rejects the route's namespace. Findings
/// on a rejected route must not disclose the gateway's configuration.
pub(super) fn lookup_gateway_unless_rejected(
    checker: &mut Checker,
    rules: &[Rule],
    route: Route,
) -> Option<LookupResult<GatewayRouting>> {
    if !route.has_valid_gateway_ref() {
        return None;
    }
    let gateways = checker.lookup_for_rules(rules, &gateway::ROUTING_BY_NAME, &route.gateway_key())?;
    gateways.first().is_none_or(|routing| routing.accepts_namespace(route.namespace)).then_some(gateways)
}
