# Payments scales past its quota
# The tenant may run 3 replicas of a gateway. Set `replicas` to 3, or raise `maxReplicasPerGateway` in the cluster.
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
