package route_acceptance

import data.cluster
import data.config
import data.lib

# The values that several rules read are computed once for each route.
routes := [{
	"object": route,
	"namespace": route.metadata.namespace,
	"key": key,
	"is_cross_namespace": key[0] != route.metadata.namespace,
	"tools": [lib.string_or_empty(tool, "id") | some tool in route.spec.match.tools],
	"chained": [id | some chain in ["identityChain", "policyChain", "auditChain"]; some id in route.spec[chain]],
	"tenant": object.get(route.spec, ["attributes", "tenant"], null),
} |
	some route in cluster.subjects("MCPGRoute")
	key := gateway_key(route)
]

gateways := {route_index: cluster.gateway(route.key[0], route.key[1]) | some route_index, route in routes}

accepting_gateways := {route_index: gateway |
	some route_index, gateway in gateways
	accepts_namespace(gateway, routes[route_index].namespace)
}

gateway_key(route) := [object.get(route.spec.gatewayRef, "namespace", route.metadata.namespace), route.spec.gatewayRef.name]

accepts_namespace(gateway, namespace) if gateway.metadata.namespace == namespace

else if cluster.accepts_namespace(gateway, namespace)

has_control_character(value) if contains(json.marshal(value), `\`)

findings contains lib.finding("route.gatewayRef.name", route.object, 0, ["name a gateway"]) if {
	some route in routes
	lib.is_blank(route.key[1])
}

findings contains lib.finding("route.gatewayRef.namespace", route.object, 0, [namespace, "is not a namespace"]) if {
	some route in routes
	namespace := route.object.spec.gatewayRef.namespace
	not is_label(namespace)
}

is_label(value) if {
	count(value) > 0
	count(value) < 64
	trim_left(value, "abcdefghijklmnopqrstuvwxyz0123456789-") == ""
	trim(value, "-") == value
}

findings contains lib.finding("route.match.tools.nonEmpty", route.object, 0, ["list a tool"]) if {
	some route in routes
	route.tools == []
}

findings contains lib.finding(violated_tool_rule(id), route.object, i, [id, "matches no tool"]) if {
	some route in routes
	some i, id in route.tools
}

violated_tool_rule(id) := "route.match.tools.id" if lib.is_blank(id)

else := "route.match.tools.idFormat" if trim_space(id) != id

else := "route.match.tools.idFormat" if contains(id, "*")

else := "route.match.tools.idFormat" if has_control_character(id)

findings contains lib.finding("route.match.tools.uniqueId", route.object, i, [id, "is listed twice"]) if {
	some route in routes
	sorted := sort([trim_space(id) | some id in route.tools])
	some i, id in sorted
	id == sorted[i + 1]
}

findings contains lib.finding("route.chain.nonEmptyId", route.object, i, ["name a plugin"]) if {
	some route in routes
	some i, id in route.chained
	lib.is_blank(id)
}

findings contains lib.finding(violated_tenant_rule(route.tenant), route.object, 0, ["set it to your identity"]) if {
	some route in routes
}

violated_tenant_rule(tenant) := "route.tenant.unset" if tenant == null

else := "route.tenant.format" if lib.is_blank(tenant)

else := "route.tenant.format" if has_control_character(tenant)

findings contains lib.finding("route.tenant.required", route.object, 0, ["a foreign route needs a tenant"]) if {
	some route in routes
	route.tenant == null
	route.is_cross_namespace
	count(cluster.owners(route.namespace)) > 0
}

identities := {route_index: owner_identities |
	some route_index, route in routes
	route.tenant != null
	not lib.is_blank(route.tenant)
	owner_identities := {owner.spec.identityAttribute.value |
		some owner in cluster.owners(route.namespace)
		owner.spec.identityAttribute.key == "tenant"
	}
}

findings contains lib.finding("route.tenant.matchesOwner", routes[route_index].object, 0, ["set it to", identity]) if {
	some identity in identities[route_index]
	identity != routes[route_index].tenant
}

findings contains lib.finding("route.tenant.foreignIdentity", route.object, 0, ["use your own identity"]) if {
	some route_index, owner_identities in identities
	route := routes[route_index]
	route.is_cross_namespace
	not route.tenant in owner_identities
	cluster.is_identity(route.tenant)
}

findings contains lib.finding("route.gateway.exists", route.object, 0, ["there is no such gateway"]) if {
	some route_index, route in routes
	not gateways[route_index]
	not lib.is_blank(route.key[1])
}

findings contains lib.finding("route.gateway.accepts", routes[route_index].object, 0, ["the gateway rejects it"]) if {
	gateways[route_index]
	not accepting_gateways[route_index]
}

# Many routes share a gateway, so the tool catalog of each gateway is computed once.
catalogs := {key: catalog(cluster.gateway(key[0], key[1])) |
	some key in {routes[route_index].key | accepting_gateways[route_index]}
}

catalog(gateway) := {
	"is_dynamic": count([true | has_dynamic_tools(gateway)]) > 0,
	"static": {tool.name | some tool in gateway.spec.config.mcp.capabilities.tools},
	"served": array.concat(["mcpg."], [federation.prefix | some federation in federations]),
	"conditional_prefixes": [federation.prefix | some federation in federations; config.has_access_condition(federation.spec)],
	"conditional_tools": {rule.tool_name |
		some rule in gateway.spec.config.governance.policy.tool_access.rules
		not lib.is_blank(lib.string_or_empty(rule, "cel_allow_if"))
	},
	"enabled": [enabled(plugin_set(gateway)) | gateway.spec.pluginSetRef],
	"inline": {entry[field] | some entry in config.plugins(gateway); some field in ["id", "ref"]},
} if {
	federations := array.concat(inline_federations(gateway), server_federations(gateway))
}

inline_federations(gateway) := [{"name": lib.string_or_empty(spec, "name"), "prefix": config.tool_prefix(spec), "spec": spec} |
	some spec in config.federations(gateway)
]

server_federations(gateway) := [server_federation(server) |
	some server in cluster.servers(gateway.metadata.namespace)
	server.spec.federate.gatewayRef.name == gateway.metadata.name
]

server_federation(server) := {"name": name, "prefix": prefix, "spec": spec, "server": server.metadata.name} if {
	spec := server.spec.federate
	name := object.get(spec, "name", server.metadata.name)
	prefix := object.get(spec, "toolPrefix", concat("", [name, "."]))
}

plugin_set(gateway) := cluster.plugin_set(gateway.metadata.namespace, gateway.spec.pluginSetRef.name)

enabled(set) := {entry.id | some entry in set.spec.entries; object.get(entry, "enabled", true)}

has_dynamic_tools(gateway) if count(gateway.spec.config.mcp.registries) > 0

has_dynamic_tools(gateway) if gateway.spec.config.gateway.control_plane

has_dynamic_tools(gateway) if config.plugin_id(config.plugins(gateway)[_]) == "dev.mcpg.backend.openapi"

has_dynamic_tools(gateway) if "dev.mcpg.backend.openapi" in enabled(plugin_set(gateway))

has_dynamic_tools(gateway) if {
	gateway.spec.pluginSetRef
	not plugin_set(gateway)
}

findings contains lib.finding("route.tools.served", route.object, i, ["the gateway serves no tool", id]) if {
	accepting_gateways[route_index]
	route := routes[route_index]
	tools := catalogs[route.key]
	not tools.is_dynamic
	some i, id in route.tools
	not lib.starts_with_any(id, tools.served)
	not id in tools.static
	not lib.is_blank(id)
}

findings contains lib.finding("route.tools.staticBinding", route.object, i, [id, "is a static binding"]) if {
	accepting_gateways[route_index]
	route := routes[route_index]
	some i, id in route.tools
	id in catalogs[route.key].static
}

findings contains lib.finding("route.tools.overridesRule", route.object, i, [id, "has a condition"]) if {
	accepting_gateways[route_index]
	route := routes[route_index]
	some i, id in route.tools
	has_tool_condition(route.key, id)
}

has_tool_condition(key, id) if id in catalogs[key].conditional_tools

else if lib.starts_with_any(id, catalogs[key].conditional_prefixes)

findings contains lib.finding("route.tools.claimed", route.object, i, ["another tenant routes", id]) if {
	some route_index, route in routes
	route.is_cross_namespace
	is_route_effective(route_index, route.namespace)
	some i, id in route.tools
	some other_route in cluster.routes_with_tool(id)
	other_route.metadata.namespace != route.namespace
	gateway_key(other_route) == route.key
	object.get(other_route.spec, ["attributes", "tenant"], null) != route.tenant
	is_route_effective(route_index, other_route.metadata.namespace)
	is_foreign_namespace(cluster.owners(route.namespace), other_route.metadata.namespace)
}

is_route_effective(route_index, namespace) if not gateways[route_index]

else if accepts_namespace(gateways[route_index], namespace)

is_foreign_namespace([], _)

is_foreign_namespace(owners, namespace) if {
	some owner in owners
	not namespace in owner.spec.namespaces
}

findings contains lib.finding(violated_chain_rule(route.key, id), route.object, i, [id, "may not run"]) if {
	accepting_gateways[route_index]
	route := routes[route_index]
	some i, id in route.chained
	not lib.is_blank(id)
	not startswith(id, "dev.mcpg.builtin.")
}

violated_chain_rule(key, id) := "route.chain.inPluginSet" if {
	some ids in catalogs[key].enabled
	not id in ids
} else := "route.chain.unverified" if {
	catalogs[key].enabled == []
	not id in catalogs[key].inline
}

findings contains lib.finding(rule, server, 0, ["check the federation"]) if {
	some server in cluster.subjects("MCPGServer")
	some rule in violated_federation_rules(server, server_federation(server))
}

violated_federation_rules(server, federation) := ["server.federate.gatewayExists"] if {
	not cluster.gateway(server.metadata.namespace, federation.spec.gatewayRef.name)
} else := federation_conflicts(cluster.gateway(server.metadata.namespace, federation.spec.gatewayRef.name), federation)

federation_conflicts(gateway, federation) := {"server.federate.nameTaken"} if {
	inline_federations(gateway)[_].name == federation.name
} else := (names | prefixes) | static_conflicts if {
	servers := [other | some other in server_federations(gateway); other.server != federation.server]
	names := {"server.federate.nameTaken" | servers[_].name == federation.name}
	prefixes := {"server.federate.toolPrefix" | array.concat(servers, inline_federations(gateway))[_].prefix == federation.prefix}
	static_conflicts := {"server.federate.toolPrefix" |
		federation.prefix != ""
		startswith(gateway.spec.config.mcp.capabilities.tools[_].name, federation.prefix)
	}
}

findings contains lib.finding("server.name.collision", server, 0, ["it would overwrite the gateway", name]) if {
	some server in cluster.subjects("MCPGServer")
	some name in {server.metadata.name, trim_suffix(server.metadata.name, "-gateway")}
	cluster.gateway(server.metadata.namespace, name)
}
