# Lookups in a repository, for `opa eval`. `data.objects` is one List, or a List for each directory.
# Every lookup reads an index that is built once, by comprehensions that OPA indexes, so the check takes linear time.
package cluster

objects := data.objects.items if data.objects.items

else := [item | some list in data.objects; some item in list.items]

by_kind := {kind: [item | some item in objects; item.kind == kind] |
	some kind in ["MCPGGateway", "MCPGPlugin", "MCPGPluginSet", "MCPGRevocationList", "MCPGRoute", "MCPGServer", "MCPGTenant"]
}

subjects(kind) := by_kind[kind]

old_object := {}

owners(namespace) := [by_kind.MCPGTenant[index] | some index in owner_indexes[namespace]]

owner_indexes := {namespace: indexes |
	namespace := by_kind.MCPGTenant[_].spec.namespaces[_]
	indexes := {index | namespace == by_kind.MCPGTenant[index].spec.namespaces[_]}
}

is_identity(value) if value in identities

identities := {tenant.spec.identityAttribute.value |
	some tenant in by_kind.MCPGTenant
	tenant.spec.identityAttribute.key == "tenant"
}

plugins := by_kind.MCPGPlugin

plugin(name) := plugins_by_name[name]

plugins_by_name := {item.metadata.name: item | some item in plugins}

gateway(namespace, name) := gateways[[namespace, name]]

gateways := {[item.metadata.namespace, item.metadata.name]: item | some item in by_kind.MCPGGateway}

accepts_namespace(route_gateway, namespace) if {
	[route_gateway.metadata.namespace, route_gateway.metadata.name, namespace] in accepted_namespaces
}

accepted_namespaces := {[item.metadata.namespace, item.metadata.name, namespace] |
	some item in by_kind.MCPGGateway
	some namespace in item.spec.acceptedRouteNamespaces
}

plugin_set(namespace, name) := plugin_sets[[namespace, name]]

plugin_sets := {[item.metadata.namespace, item.metadata.name]: item | some item in by_kind.MCPGPluginSet}

servers(namespace) := object.get(servers_by_namespace, namespace, [])

servers_by_namespace := {namespace: matches |
	namespace := by_kind.MCPGServer[_].metadata.namespace
	matches := [by_kind.MCPGServer[index] | namespace == by_kind.MCPGServer[index].metadata.namespace]
}

sibling_count(plural, metadata) := counts[[kinds[plural], metadata.namespace]] - 1

kinds := {"mcpggateways": "MCPGGateway", "mcpgpluginsets": "MCPGPluginSet", "mcpgroutes": "MCPGRoute"}

count_keys := [[item.kind, item.metadata.namespace] | some item in objects]

counts := {key: count(indexes) |
	key := count_keys[_]
	indexes := [index | key == count_keys[index]]
}

routes_with_tool(tool) := [by_kind.MCPGRoute[index] | some index in route_indexes_by_tool[tool]]

route_indexes_by_tool := {id: indexes |
	id := by_kind.MCPGRoute[_].spec.match.tools[_].id
	indexes := {index | id == by_kind.MCPGRoute[index].spec.match.tools[_].id}
}
