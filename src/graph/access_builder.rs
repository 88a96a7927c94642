//! Builds the [`GatewayAccess`] of one gateway from its config, its servers and its routes.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::audience::{GatewayTools, GovernanceMatch, GovernanceSource, has_tenant_tests};
use super::{Callers, GatewayAccess, ToolAccess};
use crate::model::gateway::{Gateway, GatewayRouting};
use crate::model::governance::{Condition, Governance, GovernanceFields, GovernanceMap};
use crate::model::plugin_set::EnabledPluginIds;
use crate::model::route::RoutedTools;
use crate::model::server::Federation;
use crate::model::tool_catalog::{self, BUILT_IN_TOOL_PREFIX};
use crate::store::Projection;
use crate::value::Node;

/// Stands for the text of a condition or a scope that a snapshot withholds.
const WITHHELD_TEXT: &str = "<not in the snapshot>";

pub(super) struct AccessBuilder {
    pub(super) routing: GatewayRouting,
    global_condition: Option<String>,
    /// The text of each source, by its tool name or tool prefix. An inline federation wins over a server.
    texts: HashMap<(GovernanceSource, String), GovernanceText>,
    server_federations: Vec<(String, Governance)>,
    /// The name and the tenant of the active routes that list each tool.
    routes_by_tool: BTreeMap<String, BTreeMap<String, Option<String>>>,
}

/// What a person wrote in a [`Governance`].
#[derive(Clone, Default)]
struct GovernanceText {
    condition: Option<String>,
    scopes: BTreeSet<String>,
}

impl AccessBuilder {
    pub(super) fn new(gateway: Node) -> Self {
        let config = Gateway(gateway).config();
        let mut builder = AccessBuilder {
            routing: GatewayRouting::from_object(gateway),
            global_condition: read_condition(tool_catalog::get_global_condition(config)),
            texts: HashMap::new(),
            server_federations: Vec::new(),
            routes_by_tool: BTreeMap::new(),
        };
        for (tool, fields) in tool_catalog::read_access_rules(config) {
            builder.add_text(GovernanceSource::AccessRule, tool, fields);
        }
        for (tool, fields) in tool_catalog::read_static_tools(config) {
            builder.add_text(GovernanceSource::StaticTool, tool, fields);
        }
        for (prefix, fields) in tool_catalog::read_federations(config) {
            builder.add_text(GovernanceSource::Federation, prefix, fields);
        }
        builder
    }

    /// Adds the plugin set that the gateway names. `enabled_ids` is `None` if it does not exist.
    pub(super) fn add_plugin_set(&mut self, enabled_ids: Option<&EnabledPluginIds>) {
        self.routing.tool_catalog.has_dynamic_tools |= tool_catalog::can_plugin_set_add_tools(enabled_ids);
    }

    pub(super) fn add_server(&mut self, server: Node) {
        if let Some(federation) = Federation::from_server(server) {
            let (prefix, fields) = (federation.tool_prefix(), federation.governance());
            self.add_text(GovernanceSource::Federation, &prefix, fields);
            self.server_federations.push((prefix.into(), fields.to_governance()));
        }
    }

    /// Adds an active `route`, whose `namespace/name` is `name`.
    pub(super) fn add_route(&mut self, name: &str, route: Node) {
        let RoutedTools { binding, tools } = RoutedTools::from_object(route);
        for tool in tools {
            self.routes_by_tool.entry(tool).or_default().insert(name.into(), binding.tenant.clone());
        }
    }

    pub(super) fn build(mut self) -> GatewayAccess {
        let server_federations = &GovernanceMap::new(std::mem::take(&mut self.server_federations));
        let catalog = &self.routing.tool_catalog;
        let tools = GatewayTools { catalog, server_federations };

        let mut prefixes = BTreeSet::from_iter(catalog.has_dynamic_tools.then_some(""));
        let mut ids: BTreeSet<_> = self.routes_by_tool.keys().map(String::as_str).collect();
        for (source, key) in self.texts.keys() {
            if *source == GovernanceSource::Federation { &mut prefixes } else { &mut ids }.insert(key);
        }
        // An id is matched verbatim, so `billing.*` restricts nothing, and its row would look like that of the prefix.
        ids.retain(|id| {
            let is_served =
                catalog.has_dynamic_tools || catalog.serves_tool(id) || server_federations.has_prefix_of(id);
            catalog.has_static_tool(id) || (is_served && !id.ends_with('*'))
        });

        let no_routes = &BTreeMap::new();
        let build_tool_row = |id| {
            let routes = self.routes_by_tool.get(id).unwrap_or(no_routes);
            (String::from(id), self.build_row(tools, tools.find_governance(id, !routes.is_empty()), routes))
        };
        let build_prefix_row = |prefix| self.build_row(tools, tools.find_federation_governance(prefix), no_routes);
        GatewayAccess {
            tools: ids.into_iter().map(build_tool_row).collect(),
            prefixes: prefixes.into_iter().map(|prefix| (prefix.into(), build_prefix_row(prefix))).collect(),
            built_in: build_prefix_row(BUILT_IN_TOOL_PREFIX),
        }
    }

    fn build_row(
        &self,
        tools: GatewayTools,
        matched: Option<GovernanceMatch>,
        routes: &BTreeMap<String, Option<String>>,
    ) -> ToolAccess {
        let route_tenants: Vec<_> = routes.values().map(Option::as_deref).collect();
        let conditional_match = matched.filter(|matched| matched.governance.is_conditional());
        let text = conditional_match.and_then(|matched| self.texts.get(&(matched.source, matched.key.into())));
        let GovernanceText { condition, scopes } = text.cloned().unwrap_or_default();
        let mut callers = Callers {
            audience: tools.classify_callers(matched, &route_tenants),
            requires_verification: tools.requires_verification(matched, !routes.is_empty()),
            tenants: BTreeSet::new(),
            alternative_condition: None,
            required_conditions: self.global_condition.iter().cloned().collect(),
            required_scopes: scopes,
        };
        if routes.is_empty() {
            callers.required_conditions.extend(condition);
        } else if has_tenant_tests(
            matched.map_or(Condition::Absent, |matched| matched.governance.condition),
            &route_tenants,
        ) {
            callers.tenants = routes.values().flatten().cloned().collect();
            callers.alternative_condition = condition;
        }
        ToolAccess { callers, routes: routes.keys().cloned().collect() }
    }

    fn add_text(&mut self, source: GovernanceSource, key: &str, fields: GovernanceFields) {
        let text = GovernanceText {
            condition: read_condition(fields.condition()),
            scopes: fields.scopes().items().map(read_text).collect(),
        };
        self.texts.entry((source, key.into())).or_insert(text);
    }
}

/// Returns the text of the condition `node`, unless it admits every caller.
fn read_condition(node: Node) -> Option<String> {
    (Condition::from_node(node) == Condition::Expression).then(|| read_text(node))
}

fn read_text(node: Node) -> String {
    if node.is_opaque_string() { WITHHELD_TEXT } else { node.str_or_empty().trim() }.into()
}
