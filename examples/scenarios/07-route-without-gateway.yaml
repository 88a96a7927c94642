# A route that arrives before its gateway
# This only warns, so that objects can be applied in any order. Point it at `shared` in the namespace `platform`.
apiVersion: mcpg.dev/v1alpha1
kind: MCPGRoute
metadata:
  name: datasets
  namespace: research
spec:
  gatewayRef: {name: lab}
  match:
    tools:
      - id: library.datasets
  attributes:
    tenant: research
