//! Routes of different tenants that list the same tool.

use super::acceptance::lookup_gateway_unless_rejected;
use crate::engine::{Checker, Violation, define_rules};
use crate::model::gateway::{self, GatewayRouting};
use crate::model::route::{self, Route};
use crate::model::tenant;
use crate::report;
use crate::settings::{Setting, SettingType, Settings};
use crate::value::Node;

pub(super) const SHARED_TOOLS: Setting = Setting {
    key: "sharedTools",
    value_type: SettingType::List(&SettingType::NonBlankString),
    description: "The ids of tools that several tenants may route on one gateway. By default there are none.",
};

define_rules! {
    check check_tool_conflicts for [route::RESOURCE]
        reads [gateway::ROUTING_BY_NAME, route::BINDING_BY_TOOL, tenant::NAMESPACES_BY_NAMESPACE]
    {
        Deny TOOL_CLAIMED = "route.tools.claimed" {
            enforced_upstream: false,
            description: "A foreign route lists a tool that an accepted route of another owner already lists on that \
                          gateway, for another tenant value. Tools in `sharedTools` are exempt.",
            rationale: "The access rules of all routes for a tool are OR-ed, so any tenant could grant itself access \
                        to another's tools.",
            invalid: "spec: {match: {tools: [{id: billing.reports}]}}",
            valid: "spec: {match: {tools: [{id: billing.invoices}]}}",
            cluster: "
apiVersion: mcpg.dev/v1alpha1
kind: MCPGRoute
metadata: {name: reports, namespace: search}
spec:
  gatewayRef: {name: shared, namespace: platform}
  match: {tools: [{id: billing.reports}]}
  attributes: {tenant: search}",
        }
    }
}

fn check_tool_conflicts(checker: &mut Checker, object: Node) {
    let route = Route::from_request(checker, object);
    let settings = checker.settings();
    let mut ids =
        route.tool_ids().filter(|id| !id.is_blank() && !is_shared_tool(settings, id.str_or_empty())).peekable();
    if !route.is_cross_namespace() || ids.peek().is_none() {
        return;
    }
    let Some(gateways) = lookup_gateway_unless_rejected(checker, &[TOOL_CLAIMED], route) else { return };
    let claim = ToolClaim {
        gateway_key: route.gateway_key(),
        routing: gateways.first(),
        namespace: route.namespace,
        tenant: route.tenant().as_str(),
    };
    for id in ids {
        if claim.has_conflict(checker, id.str_or_empty()) {
            let tool = id.quoted();
            report!(
                checker,
                TOOL_CLAIMED,
                id,
                "another owner already routes {tool} on this gateway",
                "Only one owner can route it. Remove it unless the tool is yours, or ask the platform team to add it \
                 to the sharedTools setting.",
                Violation::from_node(id).with_restriction(claim.tenant)
            );
        }
    }
}

pub(super) fn is_shared_tool(settings: &Settings, tool: &str) -> bool {
    settings.get_strings(&SHARED_TOOLS).is_some_and(|mut ids| ids.any(|id| id == tool))
}

/// The claim of a foreign route on tools of a gateway.
pub(super) struct ToolClaim<'a> {
    pub(super) gateway_key: [&'a str; 2],
    /// `None` if the gateway does not exist, in which case every route counts as accepted.
    pub(super) routing: Option<&'a GatewayRouting>,
    /// The namespace of the route.
    pub(super) namespace: &'a str,
    /// The `attributes.tenant` of the route.
    pub(super) tenant: Option<&'a str>,
}

impl ToolClaim<'_> {
    /// Returns whether an accepted route of another owner binds `tool` to another tenant. Returns `false` if a lookup
    /// fails.
    pub(super) fn has_conflict(&self, checker: &mut Checker, tool: &str) -> bool {
        let key = route::build_binding_key(self.gateway_key, tool);
        let Some(bindings) = checker.lookup(&route::BINDING_BY_TOOL, &key) else { return false };
        let is_accepted = |namespace: &str| self.routing.is_none_or(|routing| routing.accepts_namespace(namespace));
        let mut conflicting_namespaces = bindings
            .conflicting_namespaces(self.tenant)
            .filter(|&namespace| namespace != self.namespace && is_accepted(namespace))
            .peekable();
        conflicting_namespaces.peek().is_some()
            && checker.lookup(&tenant::NAMESPACES_BY_NAMESPACE, &[self.namespace]).is_some_and(|owners| {
                owners.is_empty() || conflicting_namespaces.any(|namespace| owners.is_foreign_namespace(namespace))
            })
    }
}
