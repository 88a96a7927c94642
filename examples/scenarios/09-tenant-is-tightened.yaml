# The platform team tightens a tenant
# The tenant is valid, but a gateway that runs today would exceed its new limit. Set `maxReplicasPerGateway` to 2.
apiVersion: mcpg.dev/v1alpha1
kind: MCPGTenant
metadata:
  name: payments
spec:
  namespaces: [payments, payments-staging]
  allowedPlugins:
    - registryPrefix: registry.example.com/approved/
  quotas:
    maxGateways: 2
    maxPluginSets: 2
    maxRoutes: 5
    maxReplicasPerGateway: 1
  identityAttribute:
    key: tenant
    value: payments
