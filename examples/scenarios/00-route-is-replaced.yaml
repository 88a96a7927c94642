# Payments replaces a route, and forgets a tool
# Without a route, every tenant can call `billing.refunds`. Add it to the new route's tools, or restore the old route.

# playground: delete MCPGRoute payments/invoices
apiVersion: mcpg.dev/v1alpha1
kind: MCPGRoute
metadata:
  name: billing
  namespace: payments
spec:
  gatewayRef: {name: shared, namespace: platform}
  match:
    tools:
      - id: billing.invoices
  attributes:
    tenant: payments
  auditChain: [com.example.audit-log]
