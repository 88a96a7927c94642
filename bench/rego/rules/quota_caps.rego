package quota_caps

import data.cluster
import data.lib

findings contains lib.finding("quota.replicas", gateway, 0, ["more replicas than", format_int(limit, 10)]) if {
	some gateway in cluster.subjects("MCPGGateway")
	limit := min_limit(gateway, "maxReplicasPerGateway")
	max_replicas(gateway.spec) > limit
}

findings contains lib.finding(rule, subject, 0, ["the namespace has reached", quota]) if {
	some [rule, kind, plural, quota] in [
		["quota.gateways", "MCPGGateway", "mcpggateways", "maxGateways"],
		["quota.pluginSets", "MCPGPluginSet", "mcpgpluginsets", "maxPluginSets"],
		["quota.routes", "MCPGRoute", "mcpgroutes", "maxRoutes"],
	]
	some subject in cluster.subjects(kind)
	limit := min_limit(subject, quota)
	cluster.sibling_count(plural, subject.metadata) >= limit
}

min_limit(subject, quota) := min([owner.spec.quotas[quota] | some owner in cluster.owners(subject.metadata.namespace)])

max_replicas(spec) := max([configured_max, object.get(spec.autoscaling, "minReplicas", 1), 1]) if {
	spec.autoscaling.enabled
	configured_max := object.get(spec.autoscaling, "maxReplicas", object.get(spec, "replicas", 1))
} else := object.get(spec, "replicas", 1)
