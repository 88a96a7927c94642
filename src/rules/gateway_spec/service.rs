//! The Services that the operator creates for gateways and servers.

use crate::display::Quoted;
use crate::engine::{Checker, Rule, define_rules};
use crate::model::{gateway, server};
use crate::report;
use crate::rules::allowed_values::SERVICE_TYPES;
use crate::rules::field_checks::{check_port, require_one_of};
use crate::syntax::name::{DNS_LABEL_FORMAT, is_dns_label};
use crate::value::Node;

define_rules! {
    check check_gateway_service for [gateway::RESOURCE] {
        Deny GATEWAY_NAME = "gateway.name" {
            enforced_upstream: false,
            description: "A new gateway's name is not a DNS label, or starts with a digit and is over 58 characters \
                          long.",
            rationale: "The name is also used for a Service, which could not be created.",
            invalid: "metadata: {name: checkout.v2}",
            valid: "metadata: {name: checkout-v2}",
        }
        Deny SERVICE = "gateway.service" {
            enforced_upstream: false,
            description: "`service.port` is not from 1 to 65535, or `service.type` is unknown.",
            rationale: "The operator would fail to create the Service.",
            fixes: [Safe, Unsafe],
            invalid: "spec: {service: {type: Ingress}}",
            valid: "spec: {service: {type: LoadBalancer, port: 443}}",
        }
    }
    check check_server_service for [server::RESOURCE] {
        Deny SERVER_NAME = "server.name" {
            enforced_upstream: false,
            description: "A new server's name is not a DNS label, or starts with a digit and is over 58 characters \
                          long.",
            rationale: "The name is also used for a Service, which could not be created.",
            invalid: "metadata: {name: ledger.v2}",
            valid: "metadata: {name: ledger-v2}",
        }
        Deny SERVER_PORT = "server.port" {
            enforced_upstream: true,
            description: "`port` is not from 1 to 65535.",
            rationale: "No Service can have that port.",
            invalid: "spec: {port: 80800}",
            valid: "spec: {port: 8080}",
        }
    }
}

/// A Service name must start with a letter, so the operator adds a five-character prefix to a name with a leading
/// digit.
const MAX_LEN_WITH_LEADING_DIGIT: usize = 58;

fn check_gateway_service(checker: &mut Checker, gateway: Node) {
    check_service_name(checker, GATEWAY_NAME, gateway);
    check_port(checker, SERVICE, gateway.get("spec.service.port"));
    let service_type = gateway.get("spec.service.type");
    if !service_type.str_or_empty().is_empty() {
        require_one_of(checker, SERVICE, service_type, SERVICE_TYPES);
    }
}

fn check_server_service(checker: &mut Checker, server: Node) {
    check_service_name(checker, SERVER_NAME, server);
    check_port(checker, SERVER_PORT, server.get("spec.port"));
}

fn check_service_name(checker: &mut Checker, rule: Rule, object: Node) {
    let name = checker.request().name;
    // `name` is empty if the object has only a `generateName`.
    if !checker.request().is_create() || name.is_empty() {
        return;
    }
    let (field, quoted_name) = (object.get("metadata.name"), Quoted(name));
    if !is_dns_label(name) {
        report!(checker, rule, field, "{quoted_name} is not a valid Service name", "Use {DNS_LABEL_FORMAT}.");
    } else if name.starts_with(|c: char| c.is_ascii_digit()) && name.len() > MAX_LEN_WITH_LEADING_DIGIT {
        report!(
            checker,
            rule,
            field,
            "{quoted_name} is too long for a Service name",
            "Start it with a letter, or shorten it to {MAX_LEN_WITH_LEADING_DIGIT} characters."
        );
    }
}
