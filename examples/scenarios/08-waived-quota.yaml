# An exception for launch week
# The settings waive the replica limit for this one gateway. Give the exception an `until` that has passed.
apiVersion: mcpg.dev/v1alpha1
kind: MCPGGateway
metadata:
  name: checkout
  namespace: payments
spec:
  image:
    tag: 1.0.0
  replicas: 8
  clusterRef:
    name: payments-state
  pluginSetRef:
    name: filters
  config: {}
