# Lookups for one admission request. Kubewarden passes the cluster's objects as `data.kubernetes`.
# Each scan is a rule without arguments, so that OPA caches its result.
package cluster

subjects(kind) := [input.request.object] if input.request.object.kind == kind

else := []

old_object := input.request.oldObject

owners(_) := scanned_owners

scanned_owners := [tenant |
	namespace := input.request.namespace
	some tenant in data.kubernetes.mcpgtenants
	namespace in tenant.spec.namespaces
]

is_identity(value) if {
	some tenant in data.kubernetes.mcpgtenants
	tenant.spec.identityAttribute == {"key": "tenant", "value": value}
}

plugin(name) := data.kubernetes.mcpgplugins[name]

plugins := [item | some item in data.kubernetes.mcpgplugins]

gateway(namespace, name) := data.kubernetes.mcpggateways[namespace][name]

accepts_namespace(route_gateway, namespace) if namespace in route_gateway.spec.acceptedRouteNamespaces

plugin_set(namespace, name) := data.kubernetes.mcpgpluginsets[namespace][name]

servers(namespace) := [server | some server in data.kubernetes.mcpgservers[namespace]]

sibling_count(plural, metadata) := count({name |
	data.kubernetes[plural][metadata.namespace][name]
	name != metadata.name
})

routes_with_tool(tool) := scanned_routes_by_tool[tool]

scanned_routes_by_tool := routes_by_tool

routes_by_tool[tool.id] contains route if {
	requested_ids := {tool.id | some tool in input.request.object.spec.match.tools}
	route := data.kubernetes.mcpgroutes[_][_]
	some tool in route.spec.match.tools
	tool.id in requested_ids
}
