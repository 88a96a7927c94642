# Research routes a tool that Payments already routes
# Change `billing.refunds` to `library.loans`, or list it under `sharedTools` in the settings.
apiVersion: mcpg.dev/v1alpha1
kind: MCPGRoute
metadata:
  name: spending
  namespace: research
spec:
  gatewayRef: {name: shared, namespace: platform}
  match:
    tools:
      - id: billing.refunds
  attributes:
    tenant: research
