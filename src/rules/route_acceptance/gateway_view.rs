//! Questions about the tools of one gateway that need further lookups.

use crate::engine::{Checker, Rule};
use crate::graph::{Audience, GatewayTools};
use crate::model::gateway::GatewayRouting;
use crate::model::governance::GovernanceMap;
use crate::model::{plugin_set, server, tool_catalog};

/// A stored gateway, or the gateway under evaluation. Each method returns `None` if a lookup for `rule` fails.
#[derive(Clone, Copy)]
pub(super) struct GatewayView<'a> {
    /// `[namespace, name]`.
    pub(super) key: [&'a str; 2],
    pub(super) routing: &'a GatewayRouting,
}

impl GatewayView<'_> {
    /// Returns whether the gateway serves `tool`, or has tools that cannot be determined.
    pub(super) fn may_serve_tool(self, checker: &mut Checker, rule: Rule, tool: &str) -> Option<bool> {
        let catalog = &self.routing.tool_catalog;
        Some(
            catalog.has_dynamic_tools
                || catalog.serves_tool(tool)
                || self.can_plugin_set_add_tools(checker, rule)?
                || self.read_server_federations(checker, rule, &|federations| federations.has_prefix_of(tool))?,
        )
    }

    /// Returns whether an access rule, a federation or a server puts a condition on calling `tool`.
    pub(super) fn has_access_condition(self, checker: &mut Checker, rule: Rule, tool: &str) -> Option<bool> {
        let is_conditional = |federations: &GovernanceMap| federations.has_conditional_prefix_of(tool);
        Some(
            self.routing.tool_catalog.has_access_condition(tool)
                || self.read_server_federations(checker, rule, &is_conditional)?,
        )
    }

    /// Returns the audience of `tool`, given the tenants of its active routes.
    pub(super) fn lookup_audience(
        self,
        checker: &mut Checker,
        rule: Rule,
        tool: &str,
        route_tenants: &[Option<&str>],
    ) -> Option<Audience> {
        let catalog = &self.routing.tool_catalog;
        let compute = |server_federations: &GovernanceMap| {
            GatewayTools { catalog, server_federations }.compute_audience(tool, route_tenants)
        };
        // A route, an access rule or a static binding takes precedence over every server.
        if route_tenants.is_empty() && catalog.access_rules.get(tool).is_none() && !catalog.has_static_tool(tool) {
            self.read_server_federations(checker, rule, &compute)
        } else {
            Some(compute(&GovernanceMap::default()))
        }
    }

    fn can_plugin_set_add_tools(self, checker: &mut Checker, rule: Rule) -> Option<bool> {
        let Some(name) = &self.routing.plugin_set else { return Some(false) };
        let set = checker.lookup_for_rules(&[rule], &plugin_set::ENABLED_IDS_BY_NAME, &[self.key[0], name])?;
        Some(tool_catalog::can_plugin_set_add_tools(set.first()))
    }

    fn read_server_federations<T>(
        self,
        checker: &mut Checker,
        rule: Rule,
        read: &dyn Fn(&GovernanceMap) -> T,
    ) -> Option<T> {
        let servers = checker.lookup_for_rules(&[rule], &server::FEDERATION_BY_GATEWAY, &self.key)?;
        Some(read(&servers.aggregate().federations))
    }
}
