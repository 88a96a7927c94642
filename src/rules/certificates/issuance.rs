//! Whether a Certificate's issuer exists and can validate its DNS names.

use core::net::IpAddr;
use std::collections::{HashMap, HashSet};

use crate::display::Quoted;
use crate::engine::{Checker, Correction, CorrectionKind, Fix, Violation, define_rules};
use crate::model::certificate::{self, IssuerRef};
use crate::model::issuer::{self, ChallengeSupport, Solver, SolverSelector};
use crate::report;
use crate::rules::field_checks::require_non_blank;
use crate::store::{Index, LookupResult, Projection};
use crate::syntax::name::list_parent_domains;
use crate::value::Node;

define_rules! {
    check check_issuer_exists for [certificate::RESOURCE] reads [issuer::BY_NAME, issuer::CLUSTER_BY_NAME] {
        Warn ISSUER_EXISTS = "certificate.issuerRef.exists" {
            enforced_upstream: false,
            description: "The certificate's issuer does not exist.",
            rationale: "No certificate is issued until the issuer exists. This only warns, so that objects can be \
                        applied in any order.",
            invalid: "spec: {issuerRef: {name: wildcards}}",
            valid: "spec: {issuerRef: {name: wildcards, kind: ClusterIssuer}}",
        }
    }
    check check_wildcard_names for [certificate::RESOURCE]
        reads [issuer::CHALLENGES_BY_NAME, issuer::CLUSTER_CHALLENGES_BY_NAME]
    {
        Deny NEEDS_DNS01 = "certificate.wildcard.needsDns01" {
            enforced_upstream: false,
            description: "A name starts with `*.`, and the ACME issuer has solvers, but none with `dns01`.",
            rationale: "Only a DNS challenge can validate a wildcard name, so the order would stay pending \
                        indefinitely.",
            invalid: "spec: {dnsNames: ['*.payments.example.com']}",
            valid: "spec: {dnsNames: ['*.payments.example.com'], issuerRef: {name: wildcards, kind: ClusterIssuer}}",
        }
    }
    check check_solver_coverage for [certificate::RESOURCE]
        reads [issuer::SOLVERS_BY_NAME, issuer::CLUSTER_SOLVERS_BY_NAME]
    {
        Warn SOLVER_MATCHES = "certificate.acme.solverMatches" {
            enforced_upstream: false,
            description: "No solver of the ACME issuer matches a name. Every part of a solver's selector must match: \
                          `dnsNames`, `dnsZones` and `matchLabels`. A wildcard matches only a `dns01` solver.",
            rationale: "One name without a solver blocks the whole certificate.",
            invalid: "spec: {dnsNames: [mcp.payments.example.net]}",
            valid: "spec: {dnsNames: [mcp.payments.example.com]}",
        }
    }
    check check_redundant_names for [certificate::RESOURCE]
        reads [issuer::CHALLENGES_BY_NAME, issuer::CLUSTER_CHALLENGES_BY_NAME]
    {
        Warn REDUNDANT_NAME = "certificate.dnsNames.redundant" {
            enforced_upstream: false,
            description: "The issuer is an ACME issuer, and a wildcard in `dnsNames` covers another name in that list. \
                          A wildcard covers exactly one label.",
            rationale: "Let's Encrypt rejects such an order. This only warns, because other ACME servers accept it.",
            fixes: [Unsafe],
            invalid: "spec: {dnsNames: ['*.example.com', mcp.example.com], issuerRef: {name: wildcards, kind: ClusterIssuer}}",
            valid: "spec: {dnsNames: ['*.example.com', example.com], issuerRef: {name: wildcards, kind: ClusterIssuer}}",
        }
    }
    check check_common_name for [certificate::RESOURCE]
        reads [issuer::CHALLENGES_BY_NAME, issuer::CLUSTER_CHALLENGES_BY_NAME]
    {
        Warn COMMON_NAME_LISTED = "certificate.acme.commonNameListed" {
            enforced_upstream: false,
            description: "The issuer is an ACME issuer, and `commonName` is in neither `dnsNames` nor `ipAddresses`.",
            rationale: "cert-manager fails such a request. This only warns because one of its own tutorials does it.",
            fixes: [Unsafe],
            invalid: "spec: {commonName: payments.example.com}",
            valid: "spec: {commonName: mcp.payments.example.com}",
        }
    }
    check check_issuer_ref for [certificate::RESOURCE] {
        Deny ISSUER_NAME = "certificate.issuerRef.name" {
            enforced_upstream: true,
            description: "`issuerRef.name` is blank.",
            rationale: "There is no default issuer.",
            invalid: "spec: {issuerRef: {name: ''}}",
            valid: "spec: {issuerRef: {name: public}}",
        }
        Deny ISSUER_GROUP = "certificate.issuerRef.group" {
            enforced_upstream: true,
            description: "`issuerRef.kind` is neither `Issuer` nor `ClusterIssuer`, and `issuerRef.group` is absent or \
                          `cert-manager.io`.",
            rationale: "An external issuer handles only the requests that name its API group.",
            invalid: "spec: {issuerRef: {kind: AWSPCAIssuer}}",
            valid: "spec: {issuerRef: {kind: AWSPCAIssuer, group: awspca.cert-manager.io}}",
        }
    }
}

/// Reads the issuer reference of `certificate`, and scopes its violations to that issuer: after an UPDATE to another
/// issuer, none is inherited.
fn read_issuer_ref<'a>(checker: &mut Checker, certificate: Node<'a>) -> Option<IssuerRef<'a>> {
    let reference = IssuerRef::from_certificate(certificate)?;
    checker.set_violation_scope((reference.kind, reference.name));
    Some(reference)
}

/// Looks up the target of `reference` in `issuer_index` or `cluster_issuer_index`, depending on its kind.
///
/// Returns `None` if `reference` is invalid, or if the lookup fails.
fn lookup_issuer<P: Projection>(
    checker: &mut Checker,
    reference: IssuerRef,
    issuer_index: &'static Index<P>,
    cluster_issuer_index: &'static Index<P>,
) -> Option<LookupResult<P>> {
    if reference.name.trim().is_empty() {
        None
    } else if reference.find_resource()?.namespaced {
        checker.lookup(issuer_index, &[checker.namespace(), reference.name])
    } else {
        checker.lookup(cluster_issuer_index, &[reference.name])
    }
}

fn check_issuer_ref(checker: &mut Checker, certificate: Node) {
    require_non_blank(checker, ISSUER_NAME, certificate.get("spec.issuerRef.name"), "the name of an issuer");
    if let Some(reference) = IssuerRef::from_certificate(certificate)
        && reference.find_resource().is_none()
    {
        let kind = Quoted(reference.kind);
        report!(
            checker,
            ISSUER_GROUP,
            reference.field,
            "the group cert-manager.io has no issuer of kind {kind}",
            "Set group to the API group of the external issuer, or kind to Issuer or ClusterIssuer.",
            Violation::from_values(reference.kind)
        );
    }
}

fn check_issuer_exists(checker: &mut Checker, certificate: Node) {
    let Some(reference) = read_issuer_ref(checker, certificate) else { return };
    let issuers = lookup_issuer(checker, reference, &issuer::BY_NAME, &issuer::CLUSTER_BY_NAME);
    if issuers.is_some_and(|issuers| issuers.is_empty()) {
        let (kind, name) = (Quoted(reference.kind), Quoted(reference.name));
        report!(
            checker,
            ISSUER_EXISTS,
            reference.field,
            "there is no issuer {name} of kind {kind}, so nothing is issued yet",
            "Create it, or check the name and the kind: ClusterIssuer, or by default an Issuer in this namespace.",
            Violation::default()
        );
    }
}

/// Returns the ACME challenges that the issuer of `certificate` supports.
///
/// Returns `None` if the issuer is external or missing, or if the lookup fails.
fn lookup_challenge_support(checker: &mut Checker, certificate: Node) -> Option<ChallengeSupport> {
    let reference = read_issuer_ref(checker, certificate)?;
    let issuers = lookup_issuer(checker, reference, &issuer::CHALLENGES_BY_NAME, &issuer::CLUSTER_CHALLENGES_BY_NAME)?;
    issuers.first().copied()
}

fn has_acme_issuer(checker: &mut Checker, certificate: Node) -> bool {
    lookup_challenge_support(checker, certificate).is_some_and(|support| support != ChallengeSupport::NotAcme)
}

fn is_wildcard(name: &str) -> bool {
    name.starts_with("*.")
}

fn check_wildcard_names(checker: &mut Checker, certificate: Node) {
    let mut wildcards =
        certificate.get("spec.dnsNames").items().filter(|name| is_wildcard(name.str_or_empty())).peekable();
    if wildcards.peek().is_none()
        || lookup_challenge_support(checker, certificate) != Some(ChallengeSupport::WithoutDns01)
    {
        return;
    }
    for node in wildcards {
        let name = node.quoted();
        report!(
            checker,
            NEEDS_DNS01,
            node,
            "{name} is a wildcard, and the issuer has no dns01 solver to validate it",
            "List the hosts by name, use another issuer, or add a dns01 solver to this one first."
        );
    }
}

/// The union of the selectors of several solvers. It makes the check linear in the number of names and solvers.
#[derive(Default)]
struct SolverCoverage<'a> {
    matches_any_name: bool,
    names: HashSet<&'a str>,
    zones: HashSet<&'a str>,
}

impl<'a> SolverCoverage<'a> {
    fn from_solvers(solvers: &mut dyn Iterator<Item = &'a Solver>) -> Self {
        let mut coverage = SolverCoverage::default();
        solvers.for_each(|solver| match &solver.selector {
            SolverSelector::Any => coverage.matches_any_name = true,
            SolverSelector::Names(names) => coverage.names.extend(names.iter().map(String::as_str)),
            SolverSelector::Zones(zones) => coverage.zones.extend(zones.iter().map(String::as_str)),
        });
        coverage
    }

    fn contains(&self, name: &str) -> bool {
        self.matches_any_name
            || self.names.contains(name)
            || list_parent_domains(name).any(|zone| self.zones.contains(zone.as_str()))
    }
}

fn check_solver_coverage(checker: &mut Checker, certificate: Node) {
    let names = certificate.get("spec.dnsNames");
    if names.is_empty_list() {
        return;
    }
    let Some(reference) = read_issuer_ref(checker, certificate) else { return };
    let Some(issuers) = lookup_issuer(checker, reference, &issuer::SOLVERS_BY_NAME, &issuer::CLUSTER_SOLVERS_BY_NAME)
    else {
        return;
    };
    let Some(solvers) = issuers.first().and_then(|solvers| solvers.0.as_ref()) else { return };

    let labels: HashMap<_, _> = certificate.get("metadata.labels").entries().collect();
    let has_label =
        |(key, value): &(String, String)| labels.get(&**key).is_some_and(|label| label.str_or_empty() == value);
    let mut selected_solvers = solvers.iter().filter(|solver| solver.labels.iter().all(has_label));
    let dns01_coverage = SolverCoverage::from_solvers(&mut selected_solvers.clone().filter(|solver| solver.uses_dns01));
    let total_coverage = SolverCoverage::from_solvers(&mut selected_solvers);
    let is_covered =
        |name: &str| if is_wildcard(name) { dns01_coverage.contains(name) } else { total_coverage.contains(name) };
    for node in names.items().filter(|node| node.as_str().is_some_and(|name| !is_covered(name))) {
        let name = node.quoted();
        report!(
            checker,
            SOLVER_MATCHES,
            node,
            "none of the issuer's solvers matches {name}",
            "Check the name and this certificate's labels against the solvers' selectors, or add a solver for it."
        );
    }
}

fn check_redundant_names(checker: &mut Checker, certificate: Node) {
    let names = certificate.get("spec.dnsNames");
    let normalize_domain = |domain: &str| domain.trim_end_matches('.').to_ascii_lowercase();
    let wildcard_domains: HashSet<_> =
        names.string_items().filter_map(|name| name.strip_prefix("*.")).map(normalize_domain).collect();
    let is_redundant = |name: &str| {
        !is_wildcard(name)
            && name.split_once('.').is_some_and(|(_, domain)| wildcard_domains.contains(&normalize_domain(domain)))
    };
    if !names.string_items().any(is_redundant) || !has_acme_issuer(checker, certificate) {
        return;
    }
    for node in names.items().filter(|node| is_redundant(node.str_or_empty())) {
        let name = node.quoted();
        report!(
            checker,
            REDUNDANT_NAME,
            node,
            "a wildcard in this list covers {name}, so Let's Encrypt would reject the order",
            "Remove the name.",
            fix = Fix::new_unsafe(Correction::remove(node))
        );
    }
}

fn check_common_name(checker: &mut Checker, certificate: Node) {
    let field = certificate.get("spec.commonName");
    let mut listed_names =
        ["spec.dnsNames", "spec.ipAddresses"].into_iter().flat_map(|path| certificate.get(path).string_items());
    if field.non_blank_str().is_some_and(|name| !listed_names.any(|listed_name| listed_name == name))
        && has_acme_issuer(checker, certificate)
    {
        let name = field.quoted();
        report!(
            checker,
            COMMON_NAME_LISTED,
            field,
            "{name} is in neither dnsNames nor ipAddresses, so an ACME issuer will fail the request",
            "Add it to one of them, or remove commonName.",
            fix = list_common_name(certificate, field.str_or_empty())
        );
    }
}

/// Returns the fix that adds `name` to the IP addresses or the DNS names of `certificate`.
fn list_common_name(certificate: Node, name: &str) -> Fix {
    let list = certificate.get(if name.parse::<IpAddr>().is_ok() { "spec.ipAddresses" } else { "spec.dnsNames" });
    Fix::new_unsafe(Correction::new(list, CorrectionKind::Append(name.into())))
}
