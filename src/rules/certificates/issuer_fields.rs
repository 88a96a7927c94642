//! The fields of an issuer's type and of its ACME solvers. What the CRD's schema rejects is not repeated here.

use super::constraints::Constraint::{self, AtLeastOne, AtMostOne, ExactlyOne, OneVariant, Requires};
use super::constraints::{check_constraint, has_object_field, require_at_least_one};
use crate::display::OneOf;
use crate::engine::{Checker, define_rules};
use crate::model::issuer;
use crate::report;
use crate::rules::allowed_values::{SOLVER_SERVICE_TYPES, TSIG_ALGORITHMS};
use crate::rules::field_checks::{check_object_name, require_non_blank, require_one_of};
use crate::rules::fixes::use_similar_value;
use crate::value::Node;

define_rules! {
    check check_solvers for [issuer::RESOURCE, issuer::CLUSTER_RESOURCE] {
        Deny SOLVER_TYPE = "issuer.acme.solverType" {
            enforced_upstream: true,
            description: "An ACME solver has neither `http01` nor `dns01`, or has both.",
            rationale: "cert-manager could not determine which challenge to solve.",
            invalid: "spec: {acme: {solvers: [{selector: {dnsZones: [example.com]}}]}}",
            valid: "spec: {acme: {solvers: [{selector: {dnsZones: [example.com]}, http01: {ingress: {}}}]}}",
        }
        Deny SOLVER_CONFIG = "issuer.acme.solverConfig" {
            enforced_upstream: true,
            description: "`http01` or `dns01` does not have exactly one provider, or the provider lacks a field that \
                          another requires, has fields that exclude each other, or has an invalid `ingressClassName`, \
                          `serviceType` or `tsigAlgorithm`.",
            rationale: "The solver could not present the challenge.",
            fixes: [Safe, Unsafe],
            invalid: "spec: {acme: {solvers: [{dns01: {cloudflare: {apiTokenSecretRef: {name: cloudflare}}}}]}}",
            valid: "spec: {acme: {solvers: [{dns01: {cloudflare: {apiTokenSecretRef: {name: cloudflare, key: token}}}}]}}",
        }
    }
    check check_issuer_config for [issuer::RESOURCE, issuer::CLUSTER_RESOURCE] {
        Deny ISSUER_CONFIG = "issuer.type.config" {
            enforced_upstream: true,
            description: "`acme`, `vault` or `venafi` lacks its authentication or a field that another requires, or \
                          has fields that exclude each other; a Vault path has a `..` segment; or a URL of `ca` is \
                          blank.",
            rationale: "cert-manager could not connect to the certificate authority, or sign with it.",
            invalid: "spec: {acme: null, vault: {server: 'https://vault.example.com', path: pki/sign/mcp, auth: {kubernetes: {role: issuer}}}}",
            valid: "spec: {acme: null, vault: {server: 'https://vault.example.com', path: pki/sign/mcp, auth: {kubernetes: {role: issuer, serviceAccountRef: {name: issuer}}}}}",
        }
    }
}

const DNS_PROVIDERS: &[&str] =
    &["acmeDNS", "akamai", "azureDNS", "cloudDNS", "cloudflare", "digitalocean", "rfc2136", "route53", "webhook"];

/// A reference to one key of a Secret. The CRD requires only its `name`.
const SECRET_KEY: Constraint = AtLeastOne(&["key"]);

/// The constraints on the objects in a solver, by path.
const SOLVER_CONSTRAINTS: &[(&str, Constraint)] = &[
    ("http01", OneVariant(&["ingress", "gatewayHTTPRoute"])),
    ("http01.ingress", AtMostOne(&["ingressClassName", "class", "name"])),
    ("dns01", OneVariant(DNS_PROVIDERS)),
    ("dns01.acmeDNS.accountSecretRef", SECRET_KEY),
    ("dns01.akamai.accessTokenSecretRef", SECRET_KEY),
    ("dns01.akamai.clientSecretSecretRef", SECRET_KEY),
    ("dns01.akamai.clientTokenSecretRef", SECRET_KEY),
    ("dns01.azureDNS", Requires("clientID", &["clientSecretSecretRef"])),
    ("dns01.azureDNS", Requires("tenantID", &["clientSecretSecretRef"])),
    ("dns01.azureDNS", Requires("clientSecretSecretRef", &["clientID", "tenantID"])),
    ("dns01.azureDNS", AtMostOne(&["clientSecretSecretRef", "managedIdentity"])),
    ("dns01.azureDNS.clientSecretSecretRef", SECRET_KEY),
    ("dns01.cloudDNS.serviceAccountSecretRef", SECRET_KEY),
    ("dns01.cloudflare", ExactlyOne(&["apiTokenSecretRef", "apiKeySecretRef"])),
    ("dns01.cloudflare", Requires("apiKeySecretRef", &["email"])),
    ("dns01.cloudflare.apiKeySecretRef", SECRET_KEY),
    ("dns01.cloudflare.apiTokenSecretRef", SECRET_KEY),
    ("dns01.digitalocean.tokenSecretRef", SECRET_KEY),
    ("dns01.rfc2136", Requires("tsigKeyName", &["tsigSecretSecretRef.name", "tsigSecretSecretRef.key"])),
    ("dns01.rfc2136", Requires("tsigSecretSecretRef.key", &["tsigKeyName"])),
    ("dns01.route53", AtMostOne(&["accessKeyID", "accessKeyIDSecretRef"])),
    ("dns01.route53.accessKeyIDSecretRef", SECRET_KEY),
];

/// The constraints on the objects in an issuer's `spec`, by path.
const SPEC_CONSTRAINTS: &[(&str, Constraint)] = &[
    ("acme", AtMostOne(&["caBundle", "skipTLSVerify"])),
    ("acme.externalAccountBinding.keySecretRef", SECRET_KEY),
    ("vault", AtMostOne(&["caBundle", "caBundleSecretRef"])),
    ("vault", Requires("clientCertSecretRef", &["clientKeySecretRef"])),
    ("vault", Requires("clientKeySecretRef", &["clientCertSecretRef"])),
    ("vault.auth.aws", Requires("serviceAccountRef", &["iamRoleArn"])),
    ("vault.auth.kubernetes", ExactlyOne(&["serviceAccountRef", "secretRef.name"])),
    ("venafi", OneVariant(&["tpp", "cloud", "ngts"])),
    ("venafi.tpp", AtMostOne(&["caBundle", "caBundleSecretRef"])),
];

const VAULT_AUTH_METHODS: [&str; 5] = ["kubernetes", "appRole", "aws", "clientCertificate", "tokenSecretRef"];
const VAULT_PATH_FIELDS: [&str; 5] = [
    "path",
    "auth.appRole.path",
    "auth.aws.mountPath",
    "auth.clientCertificate.mountPath",
    "auth.kubernetes.mountPath",
];

fn check_solvers(checker: &mut Checker, issuer: Node) {
    for solver in issuer.get("spec.acme.solvers").items() {
        check_constraint(checker, SOLVER_TYPE, solver, ExactlyOne(&["http01", "dns01"]));
        for &(path, constraint) in SOLVER_CONSTRAINTS {
            check_constraint(checker, SOLVER_CONFIG, solver.get(path), constraint);
        }
        check_solver_values(checker, solver);
    }
}

fn check_solver_values(checker: &mut Checker, solver: Node) {
    check_object_name(checker, SOLVER_CONFIG, solver.get("http01.ingress.ingressClassName"));
    for field in ["http01.ingress.serviceType", "http01.gatewayHTTPRoute.serviceType"].map(|path| solver.get(path)) {
        if !field.is_blank() {
            require_one_of(checker, SOLVER_CONFIG, field, SOLVER_SERVICE_TYPES);
        }
    }
    let field = solver.get("dns01.rfc2136.tsigAlgorithm");
    if field.non_blank_str().is_some_and(|name| !TSIG_ALGORITHMS.iter().any(|known| known.eq_ignore_ascii_case(name))) {
        let (name, allowed_values) = (field.quoted(), OneOf(TSIG_ALGORITHMS));
        report!(
            checker,
            SOLVER_CONFIG,
            field,
            "{name} is not a supported algorithm",
            "Use {allowed_values}.",
            fix = use_similar_value(field, TSIG_ALGORITHMS)
        );
    }
}

fn check_issuer_config(checker: &mut Checker, issuer: Node) {
    let spec = issuer.get("spec");
    for &(path, constraint) in SPEC_CONSTRAINTS {
        check_constraint(checker, ISSUER_CONFIG, spec.get(path), constraint);
    }
    for url in ["ca.ocspServers", "ca.issuingCertificateURLs"].into_iter().flat_map(|path| spec.get(path).items()) {
        require_non_blank(checker, ISSUER_CONFIG, url, "a URL");
    }

    // cert-manager accepts several methods, and uses the first.
    if let Some(auth) = spec.get("vault.auth").as_object().filter(|&auth| !has_object_field(auth)) {
        require_at_least_one(checker, ISSUER_CONFIG, auth, &VAULT_AUTH_METHODS);
    }
    for field in VAULT_PATH_FIELDS.map(|path| spec.get("vault").get(path)) {
        if field.str_or_empty().split('/').any(|segment| segment == "..") {
            report!(checker, ISSUER_CONFIG, field, "has a \"..\" segment", "Write the path from Vault's root.");
        }
    }
}
