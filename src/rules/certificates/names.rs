//! The subject of a Certificate, its alternative names and its name constraints.

use core::net::IpAddr;

use super::constraints::Constraint::AtMostOne;
use super::constraints::{check_constraint, is_set, require_at_least_one};
use crate::engine::{Checker, Correction, Fix, Violation, define_rules};
use crate::model::certificate;
use crate::report;
use crate::rules::field_checks::require_non_blank;
use crate::value::Node;

define_rules! {
    check check_subject for [certificate::RESOURCE] {
        Deny NAME_REQUIRED = "certificate.names.required" {
            enforced_upstream: true,
            description: "A certificate has no common name, and none of `dnsNames`, `ipAddresses`, `uris`, \
                          `emailAddresses` and `otherNames`.",
            rationale: "The certificate would identify nothing.",
            invalid: "spec: {dnsNames: []}",
            valid: "spec: {dnsNames: [mcp.payments.example.com]}",
        }
        Deny COMMON_NAME_LENGTH = "certificate.commonName.length" {
            enforced_upstream: true,
            description: "`commonName` is longer than 64 bytes.",
            rationale: "X.509 limits the common name to that length. Clients match `dnsNames` instead.",
            invalid: "spec: {commonName: mcp-gateway.checkout-service.production.eu-west-1.payments.example.com}",
            valid: "spec: {dnsNames: [mcp-gateway.checkout-service.production.eu-west-1.payments.example.com]}",
        }
        Deny LITERAL_SUBJECT = "certificate.literalSubject.exclusive" {
            enforced_upstream: true,
            description: "`literalSubject` is set together with `commonName` or a field of `subject`.",
            rationale: "`literalSubject` is the whole subject.",
            invalid: "spec: {literalSubject: 'CN=mcp.payments.example.com', subject: {organizations: [Payments]}}",
            valid: "spec: {literalSubject: 'CN=mcp.payments.example.com,O=Payments'}",
        }
    }
    check check_alternative_names for [certificate::RESOURCE] {
        Deny NAME_FORMAT = "certificate.names.format" {
            enforced_upstream: true,
            description: "An item of `ipAddresses` is not an IP address, an item of `emailAddresses` is not a bare \
                          address, or an item of `otherNames` lacks a dotted `oid` or a `utf8Value`.",
            rationale: "The name cannot be encoded in a certificate.",
            invalid: "spec: {ipAddresses: [192.0.2.0/24]}",
            valid: "spec: {ipAddresses: [192.0.2.7]}",
        }
    }
    check check_name_constraints for [certificate::RESOURCE] {
        Deny NAME_CONSTRAINTS = "certificate.nameConstraints.usable" {
            enforced_upstream: true,
            description: "`nameConstraints` is set without `isCA`, has neither `permitted` nor `excluded`, or has an \
                          IP range that is not in CIDR notation.",
            rationale: "Name constraints restrict the certificates that a CA signs, and have no effect otherwise.",
            fixes: [Unsafe],
            invalid: "spec: {nameConstraints: {permitted: {dnsDomains: [payments.example.com]}}}",
            valid: "spec: {nameConstraints: {permitted: {dnsDomains: [payments.example.com]}}, isCA: true}",
        }
    }
}

const MAX_COMMON_NAME_LEN: usize = 64;
const NAME_FIELDS: [&str; 6] = ["dnsNames", "commonName", "ipAddresses", "uris", "emailAddresses", "otherNames"];

fn check_subject(checker: &mut Checker, certificate: Node) {
    let spec = certificate.get("spec");
    let literal_subject = spec.get("literalSubject");
    if !has_common_name(literal_subject.str_or_empty()) {
        require_at_least_one(checker, NAME_REQUIRED, spec, &NAME_FIELDS);
    }
    check_constraint(checker, LITERAL_SUBJECT, spec, AtMostOne(&["literalSubject", "commonName"]));
    if is_set(literal_subject) {
        for (_, field) in spec.get("subject").entries().filter(|&(_, field)| is_set(field)) {
            report!(
                checker,
                LITERAL_SUBJECT,
                field,
                "is set together with literalSubject",
                "Move it to literalSubject."
            );
        }
    }

    let field = spec.get("commonName");
    let byte_count = field.str_or_empty().len();
    if byte_count > MAX_COMMON_NAME_LEN {
        report!(
            checker,
            COMMON_NAME_LENGTH,
            field,
            "has {byte_count} bytes, but the limit is {MAX_COMMON_NAME_LEN}",
            "Shorten it, or remove it and list the name in dnsNames."
        );
    }
}

/// Returns whether the RFC 4514 `distinguished_name` has a common name, by its abbreviation or its OID.
fn has_common_name(distinguished_name: &str) -> bool {
    let attributes = distinguished_name.split([',', ';', '+']).filter_map(|attribute| attribute.split_once('='));
    attributes.map(|(name, _)| name.trim()).any(|name| name.eq_ignore_ascii_case("CN") || name == "2.5.4.3")
}

fn check_alternative_names(checker: &mut Checker, certificate: Node) {
    let spec = certificate.get("spec");
    for node in spec.get("ipAddresses").items().filter(|node| node.str_or_empty().parse::<IpAddr>().is_err()) {
        let value = node.quoted();
        report!(checker, NAME_FORMAT, node, "{value} is not an IP address", "Write it like 192.0.2.7 or 2001:db8::7.");
    }
    for node in spec.get("emailAddresses").items().filter(|node| !is_bare_email_address(node.str_or_empty())) {
        let value = node.quoted();
        report!(checker, NAME_FORMAT, node, "{value} is not an email address", "Write it like team@example.com.");
    }
    for other_name in spec.get("otherNames").items() {
        require_non_blank(checker, NAME_FORMAT, other_name.get("utf8Value"), "the name's value");
        let field = other_name.get("oid");
        if !field.str_or_empty().split('.').all(|arc| arc.parse::<u64>().is_ok()) {
            let value = field.quoted();
            report!(checker, NAME_FORMAT, field, "{value} is not an OID", "Write it like 1.3.6.1.4.1.311.20.2.3.");
        }
    }
}

/// Returns whether `text` has the form `local@domain`, with no display name or comment.
fn is_bare_email_address(text: &str) -> bool {
    let is_part = |part: &str| !part.is_empty() && !part.contains(|c: char| c.is_whitespace() || "@<>(),;".contains(c));
    text.split_once('@').is_some_and(|(local_part, domain)| is_part(local_part) && is_part(domain))
}

fn check_name_constraints(checker: &mut Checker, certificate: Node) {
    let Some(constraints) = certificate.get("spec.nameConstraints").as_object() else { return };
    let is_ca = certificate.get("spec.isCA");
    if !is_ca.is_true() {
        report!(
            checker,
            NAME_CONSTRAINTS,
            is_ca,
            "must be true with nameConstraints",
            "Set it to true, or remove nameConstraints.",
            Violation::from_path(is_ca),
            fix = Fix::new_unsafe(Correction::set(is_ca, true))
        );
    }
    require_at_least_one(checker, NAME_CONSTRAINTS, constraints, &["permitted", "excluded"]);
    let ranges = ["permitted.ipRanges", "excluded.ipRanges"].into_iter().flat_map(|path| constraints.get(path).items());
    for node in ranges.filter(|node| !is_cidr(node.str_or_empty())) {
        let value = node.quoted();
        report!(checker, NAME_CONSTRAINTS, node, "{value} is not an IP range", "Write it like 192.0.2.0/24.");
    }
}

fn is_cidr(text: &str) -> bool {
    let Some((address, prefix_length)) = text.split_once('/') else { return false };
    match (address.parse(), prefix_length.parse::<u8>()) {
        (Ok(IpAddr::V4(_)), Ok(bit_count)) => bit_count <= 32,
        (Ok(IpAddr::V6(_)), Ok(bit_count)) => bit_count <= 128,
        _ => false,
    }
}
