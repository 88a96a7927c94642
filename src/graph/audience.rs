//! Who can call a tool on a gateway.
//!
//! The result is an upper bound: a policy plugin can restrict any call further.

use crate::model::governance::{Condition, Governance, GovernanceMap, TrustLevel};
use crate::model::tool_catalog::ToolCatalog;

/// The class of callers that a gateway allows to call a tool.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Audience {
    /// Only the verified callers whose `tenant` attribute is that of a route.
    Tenants,
    /// A condition or a scope that a person wrote decides.
    Conditional,
    /// Every verified caller, of any tenant.
    Authenticated,
    /// Every caller, without verification.
    Public,
}

impl Audience {
    /// Returns whether neither a tenant nor a condition restricts the callers.
    pub fn is_open(self) -> bool {
        matches!(self, Audience::Authenticated | Audience::Public)
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Audience::Tenants => "tenants",
            Audience::Conditional => "conditional",
            Audience::Authenticated => "authenticated",
            Audience::Public => "public",
        }
    }
}

/// What defines the governance of a tool.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum GovernanceSource {
    AccessRule,
    StaticTool,
    /// An inline federation or a server.
    Federation,
}

/// The governance that applies to a tool.
#[derive(Clone, Copy)]
pub(super) struct GovernanceMatch<'a> {
    pub(super) source: GovernanceSource,
    /// The tool name or the tool prefix of the source.
    pub(super) key: &'a str,
    pub(super) governance: Governance,
}

/// The tools of one gateway.
#[derive(Clone, Copy)]
pub struct GatewayTools<'a> {
    pub catalog: &'a ToolCatalog,
    /// The servers that federate into the gateway.
    pub server_federations: &'a GovernanceMap,
}

impl<'a> GatewayTools<'a> {
    /// Returns the audience of `tool`, assuming that the gateway serves it.
    ///
    /// `route_tenants` has the tenant of each active route that lists `tool`, or `None` for a route without a tenant.
    pub fn compute_audience(self, tool: &'a str, route_tenants: &[Option<&str>]) -> Audience {
        self.classify_callers(self.find_governance(tool, !route_tenants.is_empty()), route_tenants)
    }

    /// Returns the governance of `tool`. The operator merges routes into an access rule, which supersedes the others.
    pub(super) fn find_governance(self, tool: &'a str, is_routed: bool) -> Option<GovernanceMatch<'a>> {
        let find_exact =
            |source, map: &GovernanceMap| Some(GovernanceMatch { source, key: tool, governance: map.get(tool)? });
        let access_rule = find_exact(GovernanceSource::AccessRule, &self.catalog.access_rules);
        if is_routed {
            return access_rule;
        }
        access_rule
            .or_else(|| find_exact(GovernanceSource::StaticTool, &self.catalog.static_tools))
            .or_else(|| self.find_federation_governance(tool))
    }

    /// Returns the governance of the federation with the longest prefix of `tool`.
    pub(super) fn find_federation_governance(self, tool: &'a str) -> Option<GovernanceMatch<'a>> {
        // `max_by_key` returns the last maximum, so an inline federation wins over a server with the same prefix.
        let federations = [self.server_federations, &self.catalog.federations].map(|map| map.find_longest_prefix(tool));
        let (key, governance) = federations.into_iter().flatten().max_by_key(|(prefix, _)| prefix.len())?;
        let matched = GovernanceMatch { source: GovernanceSource::Federation, key, governance };
        // Without a prefix, the tool can as well come from the dynamic catalog, which has no governance.
        let is_default_wider = key.is_empty()
            && self.catalog.has_dynamic_tools
            && (governance.is_conditional()
                || self.catalog.default_minimum_trust < self.resolve_minimum_trust(matched));
        (!is_default_wider).then_some(matched)
    }

    pub(super) fn classify_callers(self, matched: Option<GovernanceMatch>, route_tenants: &[Option<&str>]) -> Audience {
        let governance = matched.map(|matched| matched.governance).unwrap_or_default();
        // The operator ORs the condition of the access rule with a test for each tenant.
        let has_tenant_tests = has_tenant_tests(governance.condition, route_tenants);
        let has_condition =
            governance.condition == Condition::Expression && (has_tenant_tests || route_tenants.is_empty());
        if has_tenant_tests && !has_condition {
            Audience::Tenants
        } else if has_condition || governance.requires_scopes || self.catalog.global_condition == Condition::Expression
        {
            Audience::Conditional
        } else if self.requires_verification(matched, !route_tenants.is_empty()) {
            Audience::Authenticated
        } else {
            Audience::Public
        }
    }

    /// Returns whether only a caller with a verified identity passes the minimum trust level.
    pub(super) fn requires_verification(self, matched: Option<GovernanceMatch>, is_routed: bool) -> bool {
        match matched.map_or(self.catalog.default_minimum_trust, |matched| self.resolve_minimum_trust(matched)) {
            _ if is_routed => true,
            TrustLevel::Unauthenticated => false,
            TrustLevel::HeaderAsserted => !self.catalog.trusts_subject_header,
            TrustLevel::Verified => true,
        }
    }

    /// For a binding or a federation that sets no level, the gateway's docs state the default of tool access, and its
    /// code uses `header_asserted`. The lower of the two is an upper bound on the audience.
    fn resolve_minimum_trust(self, GovernanceMatch { source, governance, .. }: GovernanceMatch) -> TrustLevel {
        let default = self.catalog.default_minimum_trust;
        governance.minimum_trust.unwrap_or(match source {
            GovernanceSource::AccessRule => default,
            GovernanceSource::StaticTool | GovernanceSource::Federation => default.min(TrustLevel::HeaderAsserted),
        })
    }
}

/// Returns whether the tenants of the routes are tested. A route without a tenant, or the `condition` `true` in the
/// access rule, makes the merged condition `true`.
pub(super) fn has_tenant_tests(condition: Condition, route_tenants: &[Option<&str>]) -> bool {
    !route_tenants.is_empty() && condition != Condition::AlwaysTrue && route_tenants.iter().all(Option::is_some)
}
