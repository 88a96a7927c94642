//! cert-manager's `Issuer` and `ClusterIssuer`, which share one spec.

use std::collections::HashSet;

use crate::store::{ApiResource, Index, Projection};
use crate::syntax::name::list_parent_domains;
use crate::value::Node;

pub static RESOURCE: ApiResource = ApiResource {
    kind: "Issuer",
    group: "cert-manager.io",
    versions: &["v1"],
    plural: Some("issuers"),
    namespaced: true,
    requires_spec: true,
};

pub static CLUSTER_RESOURCE: ApiResource =
    ApiResource { kind: "ClusterIssuer", plural: Some("clusterissuers"), namespaced: false, ..RESOURCE };

// Each index exists for Issuers, keyed by `[namespace, name]`, and for ClusterIssuers, keyed by `[name]`.
pub static BY_NAME: Index<()> = Index::by_name(&RESOURCE, &[]);
pub static CLUSTER_BY_NAME: Index<()> = Index::by_name(&CLUSTER_RESOURCE, &[]);
pub static CHALLENGES_BY_NAME: Index<ChallengeSupport> = Index::by_name(&RESOURCE, &[DNS01]);
pub static CLUSTER_CHALLENGES_BY_NAME: Index<ChallengeSupport> = Index::by_name(&CLUSTER_RESOURCE, &[DNS01]);
pub static SOLVERS_BY_NAME: Index<AcmeSolvers> = Index::by_name(&RESOURCE, &[DNS01, SELECTOR]);
pub static CLUSTER_SOLVERS_BY_NAME: Index<AcmeSolvers> = Index::by_name(&CLUSTER_RESOURCE, &[DNS01, SELECTOR]);

const DNS01: &str = "spec.acme.solvers.dns01";
const SELECTOR: &str = "spec.acme.solvers.selector";

/// The ACME challenges that an issuer's solvers support, ignoring their selectors.
#[derive(Clone, Copy, PartialEq)]
pub enum ChallengeSupport {
    NotAcme,
    NoSolvers,
    WithoutDns01,
    WithDns01,
}

impl Projection for ChallengeSupport {
    fn from_object(issuer: Node) -> Self {
        let Some(acme) = issuer.get("spec.acme").as_object() else { return ChallengeSupport::NotAcme };
        match acme.get("solvers").items().map(uses_dns01).max() {
            None => ChallengeSupport::NoSolvers,
            Some(false) => ChallengeSupport::WithoutDns01,
            Some(true) => ChallengeSupport::WithDns01,
        }
    }
}

fn uses_dns01(solver: Node) -> bool {
    solver.get("dns01").as_object().is_some()
}

/// An issuer's solvers. `None` if it is not an ACME issuer.
pub struct AcmeSolvers(pub Option<Vec<Solver>>);

/// One item of `spec.acme.solvers`.
pub struct Solver {
    pub uses_dns01: bool,
    /// The labels that a Certificate must have.
    pub labels: Vec<(String, String)>,
    pub selector: SolverSelector,
}

/// The DNS names that a solver's selector matches.
pub enum SolverSelector {
    Any,
    Names(Vec<String>),
    /// Lowercase, without a trailing dot.
    Zones(HashSet<String>),
}

impl Projection for AcmeSolvers {
    fn from_object(issuer: Node) -> Self {
        AcmeSolvers(
            issuer
                .get("spec.acme")
                .as_object()
                .map(|acme| acme.get("solvers").items().map(Solver::from_node).collect()),
        )
    }
}

impl Solver {
    fn from_node(solver: Node) -> Self {
        let selector = solver.get("selector");
        let labels =
            selector.get("matchLabels").entries().map(|(key, value)| (key.into(), value.str_or_empty().into()));
        let zones = selector.get("dnsZones").string_items().map(|zone| zone.trim_end_matches('.').to_ascii_lowercase());
        let zones: HashSet<_> = zones.collect();
        let names = selector.get("dnsNames");
        let name_selector = match (names.is_empty_list(), zones.is_empty()) {
            (true, true) => SolverSelector::Any,
            (true, false) => SolverSelector::Zones(zones),
            (false, has_no_zones) => {
                let is_in_zones =
                    |name: &&str| has_no_zones || list_parent_domains(name).any(|zone| zones.contains(&zone));
                SolverSelector::Names(names.string_items().filter(is_in_zones).map(String::from).collect())
            }
        };
        Solver { uses_dns01: uses_dns01(solver), labels: labels.collect(), selector: name_selector }
    }
}
