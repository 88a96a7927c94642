//! The tools that a gateway's own config serves, and the requirements that it puts on their callers.

use std::collections::HashSet;

use super::gateway_config::GatewayConfig;
use super::governance::{Condition, GovernanceFields, GovernanceMap, TrustLevel};
use super::plugin_set::EnabledPluginIds;
use crate::value::Node;

/// A plugin that generates tools from an OpenAPI document. Their names are not known at admission.
const OPENAPI_PLUGIN: &str = "dev.mcpg.backend.openapi";

/// The prefix of the debug tools that every gateway serves.
pub const BUILT_IN_TOOL_PREFIX: &str = "mcpg.";

const FEDERATIONS_FIELD: &str = "mcp.federations";

/// The tools, federations and inline plugins of a gateway's config. Routes and servers are not included.
pub struct ToolCatalog {
    /// Whether the gateway also gets tools from a source that admission cannot read.
    pub has_dynamic_tools: bool,
    /// By tool name.
    pub static_tools: GovernanceMap,
    /// By tool prefix, which is `""` for a federation without one.
    pub federations: GovernanceMap,
    pub federation_names: HashSet<String>,
    /// The items of `tool_access.rules`, by tool name.
    pub access_rules: GovernanceMap,
    /// The trust level of a tool for which nothing else sets one.
    pub default_minimum_trust: TrustLevel,
    /// The condition that every call must satisfy, in addition to the tool's own.
    pub global_condition: Condition,
    /// Whether any caller can assert an identity in a header.
    pub trusts_subject_header: bool,
    /// The ids and aliases of the inline plugins.
    pub plugin_ids: HashSet<String>,
}

impl ToolCatalog {
    pub fn from_config(config: GatewayConfig) -> Self {
        let root = config.0;
        let default_minimum_trust = TrustLevel::from_node(get_tool_access(config).get("default_minimum_trust"))
            .unwrap_or(TrustLevel::HeaderAsserted);
        let to_entry = |(key, fields): (&str, GovernanceFields)| (key.into(), fields.to_governance());
        let read_plugin_ids = |field| read_strings(config.plugins().map(|plugin| plugin.entry), field);
        ToolCatalog {
            has_dynamic_tools: !root.get("mcp.registries").is_empty_list()
                || root.get("gateway.control_plane").as_object().is_some()
                || config.plugins().any(|plugin| plugin.id().str_or_empty() == OPENAPI_PLUGIN),
            static_tools: GovernanceMap::new(read_static_tools(config).map(to_entry).collect()),
            federations: GovernanceMap::new(read_federations(config).map(to_entry).collect()),
            federation_names: read_strings(root.get(FEDERATIONS_FIELD).items(), "name").collect(),
            access_rules: GovernanceMap::new(read_access_rules(config).map(to_entry).collect()),
            default_minimum_trust,
            global_condition: Condition::from_node(get_global_condition(config)),
            trusts_subject_header: root.get("gateway.server.trust_subject_header").is_true(),
            plugin_ids: ["id", "ref"].into_iter().flat_map(read_plugin_ids).collect(),
        }
    }

    pub fn has_static_tool(&self, tool: &str) -> bool {
        self.static_tools.get(tool).is_some()
    }

    /// Returns whether `tool` is built in, is static, or has the prefix of a federation.
    pub fn serves_tool(&self, tool: &str) -> bool {
        tool.starts_with(BUILT_IN_TOOL_PREFIX) || self.has_static_tool(tool) || self.federations.has_prefix_of(tool)
    }

    /// Returns whether an access rule or a federation puts a condition on calling `tool`.
    pub fn has_access_condition(&self, tool: &str) -> bool {
        self.access_rules.get_all(tool).any(|rule| rule.condition != Condition::Absent)
            || self.federations.has_conditional_prefix_of(tool)
    }

    /// Returns whether this catalog may have an access condition on a tool that has none in `old_catalog`.
    pub fn adds_access_condition(&self, old_catalog: &ToolCatalog) -> bool {
        self.access_rules.iter_conditional_keys().any(|tool| !old_catalog.has_access_condition(tool))
            || self
                .federations
                .iter_conditional_keys()
                .any(|prefix| !old_catalog.federations.has_conditional_prefix_of(prefix))
    }
}

/// Returns whether a gateway's plugin set can add tools at run time. `enabled_ids` is `None` if the set does not exist.
pub fn can_plugin_set_add_tools(enabled_ids: Option<&EnabledPluginIds>) -> bool {
    enabled_ids.is_none_or(|ids| ids.0.contains(OPENAPI_PLUGIN))
}

/// Returns the condition that every call must satisfy.
pub fn get_global_condition(config: GatewayConfig) -> Node {
    get_tool_access(config).get("cel_allow_if")
}

/// Returns the tool name and the governance of each access rule.
pub fn read_access_rules<'a>(config: GatewayConfig<'a>) -> impl Iterator<Item = (&'a str, GovernanceFields<'a>)> {
    let rules = get_tool_access(config).get("rules").items();
    rules.filter_map(|rule| Some((rule.get("tool_name").as_str()?, GovernanceFields::from_access_rule(rule))))
}

/// Returns the name and the governance of each static tool.
pub fn read_static_tools<'a>(config: GatewayConfig<'a>) -> impl Iterator<Item = (&'a str, GovernanceFields<'a>)> {
    let tools = config.0.get("mcp.capabilities.tools").items();
    tools.filter_map(|tool| Some((tool.get("name").as_str()?, GovernanceFields::from_source(tool))))
}

/// Returns the tool prefix and the governance of each inline federation.
pub fn read_federations<'a>(config: GatewayConfig<'a>) -> impl Iterator<Item = (&'a str, GovernanceFields<'a>)> {
    let federations = config.0.get(FEDERATIONS_FIELD).items().filter_map(Node::as_object);
    federations.map(|federation| {
        (federation.get("naming.tool_prefix").str_or_empty(), GovernanceFields::from_source(federation))
    })
}

fn get_tool_access(config: GatewayConfig) -> Node {
    config.0.get("governance.policy.tool_access")
}

/// Returns the string `field` of each of `objects` that has it.
fn read_strings<'a>(objects: impl Iterator<Item = Node<'a>>, field: &'a str) -> impl Iterator<Item = String> {
    objects.filter_map(move |object| object.get(field).as_str().map(String::from))
}
