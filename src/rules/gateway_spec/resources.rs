//! The resource requests and limits of gateways and servers.

use crate::display::Quoted;
use crate::engine::{Checker, Rule, Violation, define_rules};
use crate::model::{gateway, server};
use crate::report;
use crate::syntax::quantity::Quantity;
use crate::value::Node;

define_rules! {
    check check_gateway_resources for [gateway::RESOURCE] {
        Deny GATEWAY_RESOURCES = "gateway.resources" {
            enforced_upstream: false,
            description: "A quantity is invalid or negative, or a request is above its limit. Empty requests count as \
                          the operator's 200m and 256Mi, and empty limits as its 1 and 1Gi.",
            rationale: "The operator would fail to create the Deployment.",
            invalid: "spec: {resources: {requests: {memory: 2Gi}}}",
            valid: "spec: {resources: {requests: {memory: 2Gi}, limits: {memory: 2Gi}}}",
        }
    }
    check check_server_resources for [server::RESOURCE] {
        Deny SERVER_RESOURCES = "server.resources" {
            enforced_upstream: false,
            description: "A quantity is invalid or negative, or a request is above its limit.",
            rationale: "The operator would fail to create the Deployment.",
            invalid: "spec: {resources: {limits: {memory: 1GB}}}",
            valid: "spec: {resources: {limits: {memory: 1Gi}}}",
        }
    }
}

/// The resource names and quantities that the operator uses if a map is empty, sorted by name.
type DefaultQuantities = &'static [(&'static str, &'static str)];

const GATEWAY_DEFAULT_REQUESTS: DefaultQuantities = &[("cpu", "200m"), ("memory", "256Mi")];
const GATEWAY_DEFAULT_LIMITS: DefaultQuantities = &[("cpu", "1"), ("memory", "1Gi")];

fn check_gateway_resources(checker: &mut Checker, gateway: Node) {
    check_requests_and_limits(checker, GATEWAY_RESOURCES, gateway, GATEWAY_DEFAULT_REQUESTS, GATEWAY_DEFAULT_LIMITS);
}

fn check_server_resources(checker: &mut Checker, server: Node) {
    check_requests_and_limits(checker, SERVER_RESOURCES, server, &[], &[]);
}

fn check_requests_and_limits(
    checker: &mut Checker,
    rule: Rule,
    object: Node,
    default_requests: DefaultQuantities,
    default_limits: DefaultQuantities,
) {
    let requests = parse_quantities(checker, rule, object.get("spec.resources.requests"), default_requests);
    let limits = parse_quantities(checker, rule, object.get("spec.resources.limits"), default_limits);
    for request in &requests {
        let Ok(index) = limits.binary_search_by_key(&request.resource, |limit| limit.resource) else { continue };
        let limit = &limits[index];
        if request.quantity > limit.quantity {
            let format_origin =
                |entry: &ResourceQuantity| if entry.node.is_present() { "" } else { " (the operator's default)" };
            let (request_value, request_origin) = (Quoted(request.text), format_origin(request));
            let (limit_value, limit_origin) = (Quoted(limit.text), format_origin(limit));
            report!(
                checker,
                rule,
                if request.node.is_present() { request.node } else { limit.node },
                "the request {request_value}{request_origin} is above the limit {limit_value}{limit_origin}",
                "Set a lower request or a higher limit.",
                Violation::from_values((request.resource, [request.quantity, limit.quantity]))
            );
        }
    }
}

/// One valid entry of `requests` or `limits`.
struct ResourceQuantity<'a> {
    resource: &'a str,
    /// An absent node if the quantity is the operator's default.
    node: Node<'a>,
    /// The quantity as it is written.
    text: &'a str,
    quantity: Quantity,
}

/// Returns the valid quantities in `map`, sorted by resource name, and reports the others.
///
/// If `map` is empty, returns `defaults`.
fn parse_quantities<'a>(
    checker: &mut Checker,
    rule: Rule,
    map: Node<'a>,
    defaults: DefaultQuantities,
) -> Vec<ResourceQuantity<'a>> {
    let defaults = if map.entries().next().is_none() { defaults } else { &[] };
    let explicit_entries = map.entries().map(|(resource, node)| (resource, node, node.str_or_empty()));
    let entries =
        explicit_entries.chain(defaults.iter().map(|&(resource, text)| (resource, map.get_key(resource), text)));
    entries
        .filter_map(|(resource, node, text)| {
            let quantity = Quantity::parse(text).filter(|quantity| quantity.nanos >= 0);
            if quantity.is_none() {
                let text = Quoted(text);
                report!(
                    checker,
                    rule,
                    node,
                    "{text} is not a quantity of zero or more",
                    "Write it like 500m, 2 or 512Mi."
                );
            }
            Some(ResourceQuantity { resource, node, text, quantity: quantity? })
        })
        .collect()
}
