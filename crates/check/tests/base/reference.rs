//! Decides single calls as the gateway does. It shares no code with the core.

use std::collections::BTreeSet;

use crate::platform::{CONDITIONS, Governance, Platform, SCOPES, TENANTS, TRUST_LEVELS};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Caller {
    trust: &'static str,
    /// `None` for a tenant that no route names.
    tenant: Option<&'static str>,
    /// Bit `i` is set if the caller satisfies `CONDITIONS[i]`.
    condition_bits: u8,
    /// Bit `i` is set if the caller has `SCOPES[i]`.
    scope_bits: u8,
}

impl Caller {
    fn satisfies(self, condition: &str) -> bool {
        condition == "true" || has_bit(&CONDITIONS, self.condition_bits, condition)
    }
}

/// Returns every caller that can call `tool` on the shared gateway, or `None` if that does not serve it.
///
/// Anyone can send a subject header, so an unverified caller has the best level that the gateway grants for one.
pub(crate) fn list_callers(platform: &Platform, tool: &str) -> Option<BTreeSet<Caller>> {
    let config = &platform.config;
    let federation = config
        .federations
        .iter()
        .filter(|(prefix, _)| tool.starts_with(**prefix))
        .max_by_key(|(prefix, _)| prefix.len());
    let mut source = config.static_tools.get(tool).or(federation.map(|(_, governance)| governance))?.clone();
    source.minimum_trust = source
        .minimum_trust
        .or(config.default_minimum_trust.filter(|&level| level != "verified"))
        .or(Some("header_asserted"));
    let is_active = |namespace| platform.accepted_namespaces.contains(namespace);
    let routes: Vec<_> = platform
        .routes
        .iter()
        .filter(|((namespace, _), route)| is_active(namespace) && route.tools.contains(&tool))
        .collect();
    let fallback = if routes.is_empty() { source } else { Governance::default() };
    let governance = config.access_rules.get(tool).unwrap_or(&fallback);
    let minimum_trust = match routes[..] {
        [] => governance.minimum_trust.or(config.default_minimum_trust).unwrap_or("header_asserted"),
        _ => "verified",
    };

    let get_rank = |trust| TRUST_LEVELS.iter().position(|&level| level == trust);
    let unverified_trust = if config.trusts_subject_header { "header_asserted" } else { "unauthenticated" };
    let is_allowed = |caller: &Caller| {
        let passes_condition = match routes[..] {
            [] => governance.condition.is_none_or(|condition| caller.satisfies(condition)),
            _ => {
                governance.condition.is_some_and(|condition| caller.satisfies(condition))
                    || routes.iter().any(|(_, route)| route.tenant.is_none() || route.tenant == caller.tenant)
            }
        };
        get_rank(if caller.trust == "verified" { caller.trust } else { unverified_trust }) >= get_rank(minimum_trust)
            && governance.scopes.iter().all(|scope| has_bit(&SCOPES, caller.scope_bits, scope))
            && config.global_condition.is_none_or(|condition| caller.satisfies(condition))
            && passes_condition
    };
    let mut callers = BTreeSet::new();
    for trust in ["unauthenticated", "verified"] {
        for tenant in TENANTS.map(Some).into_iter().chain([None]) {
            callers.extend(
                (0..16)
                    .map(|bits| Caller { trust, tenant, condition_bits: bits & 3, scope_bits: bits >> 2 })
                    .filter(is_allowed),
            );
        }
    }
    Some(callers)
}

fn has_bit(names: &[&str], bits: u8, name: &str) -> bool {
    names.iter().position(|&candidate| candidate == name).is_some_and(|index| bits >> index & 1 == 1)
}
