# Staging routes to a gateway that does not accept it
# Move the route to the namespace `payments`, or add `payments-staging` to the gateway's `acceptedRouteNamespaces`.
apiVersion: mcpg.dev/v1alpha1
kind: MCPGRoute
metadata:
  name: payouts
  namespace: payments-staging
spec:
  gatewayRef: {name: shared, namespace: platform}
  match:
    tools:
      - id: billing.payouts
  attributes:
    tenant: payments
