//! The spec of an Issuer or a ClusterIssuer.

use crate::display::OneOf;
use crate::engine::{Checker, Correction, Fix, Violation, define_rules};
use crate::model::issuer;
use crate::report;
use crate::rules::fixes::replace_scheme;
use crate::syntax::url::starts_with_ignoring_case;
use crate::value::Node;

define_rules! {
    check check_issuer_type for [issuer::RESOURCE, issuer::CLUSTER_RESOURCE] {
        Deny EXACTLY_ONE_TYPE = "issuer.type.exactlyOne" {
            enforced_upstream: true,
            description: "An issuer has none, or more than one, of `acme`, `ca`, `selfSigned`, `vault` and `venafi`.",
            rationale: "cert-manager could not determine how to sign certificates.",
            invalid: "spec: {selfSigned: {}}",
            valid: "spec: {acme: null, selfSigned: {}}",
        }
    }
    check check_azure_identity for [issuer::RESOURCE, issuer::CLUSTER_RESOURCE] {
        Deny AZURE_IDENTITY = "issuer.azureDNS.identity" {
            enforced_upstream: true,
            description: "An Azure DNS solver's `managedIdentity` has `resourceID` with `clientID` or `tenantID`, or \
                          `tenantID` without `clientID`.",
            rationale: "An identity is specified by its resource id, or by its client id and an optional tenant id. \
                        Any other combination is ambiguous.",
            invalid: "spec: {acme: {solvers: [{dns01: {azureDNS: {subscriptionID: main, resourceGroupName: dns, managedIdentity: {tenantID: corp}}}}]}}",
            valid: "spec: {acme: {solvers: [{dns01: {azureDNS: {subscriptionID: main, resourceGroupName: dns, managedIdentity: {tenantID: corp, clientID: solver}}}}]}}",
        }
    }
    check check_issuer_transport for [issuer::RESOURCE, issuer::CLUSTER_RESOURCE] {
        Warn TRANSPORT_VERIFIED = "issuer.transport.verified" {
            enforced_upstream: false,
            description: "`acme.skipTLSVerify` is true, or `acme.server` or `vault.server` starts with `http://`.",
            rationale: "An attacker on the network path could impersonate the certificate authority, or read the Vault \
                        token.",
            fixes: [Unsafe],
            invalid: "spec: {acme: {skipTLSVerify: true}}",
            valid: "spec: {acme: {skipTLSVerify: false}}",
        }
    }
}

const ISSUER_TYPES: [&str; 5] = ["acme", "ca", "selfSigned", "vault", "venafi"];

fn check_issuer_type(checker: &mut Checker, issuer: Node) {
    let spec = issuer.get("spec");
    let is_set = |name: &&'static str| spec.get(name).as_object().is_some() || spec.get(name).has_type_mismatch();
    let configured_types: Vec<_> = ISSUER_TYPES.into_iter().filter(is_set).collect();
    let (allowed_types, joined_types) = (OneOf(&ISSUER_TYPES), configured_types.join(" and "));
    match configured_types.len() {
        0 => report!(
            checker,
            EXACTLY_ONE_TYPE,
            spec,
            "sets no issuer type",
            "Set one of {allowed_types}.",
            Violation::from_values("none")
        ),
        1 => {}
        _ => report!(
            checker,
            EXACTLY_ONE_TYPE,
            spec,
            "sets {joined_types}, but an issuer has one type",
            "Keep one, and create an issuer for each of the others.",
            Violation::default().with_members(&configured_types)
        ),
    }
}

fn check_azure_identity(checker: &mut Checker, issuer: Node) {
    for solver in issuer.get("spec.acme.solvers").items() {
        let identity = solver.get("dns01.azureDNS.managedIdentity");
        let ids = ["resourceID", "clientID", "tenantID"].map(|field| identity.get(field).non_blank_str());
        let invalid_combination = match ids {
            [Some(_), Some(_), _] => "resourceID with clientID",
            [Some(_), None, Some(_)] => "resourceID with tenantID",
            [None, None, Some(_)] => "tenantID without clientID",
            _ => continue,
        };
        report!(
            checker,
            AZURE_IDENTITY,
            identity,
            "has {invalid_combination}",
            "Set only resourceID, or clientID with or without tenantID.",
            Violation::from_values(ids)
        );
    }
}

fn check_issuer_transport(checker: &mut Checker, issuer: Node) {
    let (skip_verify, acme_server) = (issuer.get("spec.acme.skipTLSVerify"), issuer.get("spec.acme.server"));
    if skip_verify.is_true() {
        report!(
            checker,
            TRANSPORT_VERIFIED,
            skip_verify,
            "the ACME server's certificate is not verified",
            "Remove it, and put a private CA's certificate in caBundle.",
            Violation::from_node(skip_verify).with_values(acme_server.value()),
            fix = Fix::new_unsafe(Correction::remove(skip_verify))
        );
    }
    for server in [acme_server, issuer.get("spec.vault.server")] {
        if starts_with_ignoring_case(server.str_or_empty(), "http://") {
            report!(
                checker,
                TRANSPORT_VERIFIED,
                server,
                "the connection to the server does not use TLS",
                "Use an https:// URL.",
                fix = replace_scheme(server, "https://")
            );
        }
    }
}
