apiVersion: v1
kind: Namespace
metadata:
  name: clinic
  labels: {example.com/data-class: restricted}
---
apiVersion: mcpg.dev/v1alpha1
kind: MCPGTenant
metadata: {name: clinic}
spec: {namespaces: [clinic]}
---
apiVersion: mcpg.dev/v1alpha1
kind: MCPGGateway
metadata:
  name: records
  namespace: clinic
  labels: {example.com/data-class: restricted}
spec:
  image: {tag: 1.0.0}
  config:
    mcp:
      federations:
        - {name: patients, upstream: {url: "https://patients.example.com/mcp"}}
---
apiVersion: mcpg.dev/v1alpha1
kind: MCPGGateway
metadata:
  name: intranet
  namespace: clinic
  labels: {example.com/data-class: internal}
spec:
  image: {tag: 1.0.0}
  config:
    mcp:
      federations:
        - {name: patients, upstream: {url: "https://patients.example.com/mcp"}}
