apiVersion: mcpg.dev/v1alpha1
kind: MCPGTenant
metadata:
  name: analytics
  annotations:
    example.com/max-memory: 4Gi
spec:
  namespaces: [analytics]
