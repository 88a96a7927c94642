# A rule's example is a merge patch on the first object of its kind. The other objects are the cluster state.
apiVersion: mcpg.dev/v1alpha1
kind: MCPGTenant
metadata: {name: payments}
spec:
  namespaces: [payments]
  allowedPlugins: [{registryPrefix: registry.example.com/approved/}, {name: com.example.audit}]
  quotas: {maxGateways: 2, maxPluginSets: 2, maxRoutes: 2, maxReplicasPerGateway: 3}
  identityAttribute: {key: tenant, value: payments}
---
apiVersion: mcpg.dev/v1alpha1
kind: MCPGTenant
metadata: {name: search}
spec:
  namespaces: [search]
  identityAttribute: {key: tenant, value: search}
---
apiVersion: mcpg.dev/v1alpha1
kind: MCPGGateway
metadata: {name: checkout, namespace: payments}
spec:
  image: {tag: 1.0.0}
  config: {}
---
apiVersion: mcpg.dev/v1alpha1
kind: MCPGGateway
metadata: {name: shared, namespace: platform}
spec:
  image: {tag: 1.0.0}
  pluginSetRef: {name: base}
  acceptedRouteNamespaces: [payments, search]
  config:
    mcp:
      capabilities:
        tools: [{name: status.ping}]
      federations:
        - {name: billing, naming: {tool_prefix: billing.}}
        - {name: payroll, naming: {tool_prefix: payroll.}, governance: {required_scopes: [hr]}}
---
apiVersion: mcpg.dev/v1alpha1
kind: MCPGPluginSet
metadata: {name: filters, namespace: payments}
spec:
  entries: [{id: com.example.redactor, pluginRef: {name: redactor}}]
---
apiVersion: mcpg.dev/v1alpha1
kind: MCPGPluginSet
metadata: {name: base, namespace: platform}
spec:
  entries: [{id: com.example.redactor, pluginRef: {name: redactor}}]
---
apiVersion: mcpg.dev/v1alpha1
kind: MCPGRoute
metadata: {name: invoices, namespace: payments}
spec:
  gatewayRef: {name: shared, namespace: platform}
  match: {tools: [{id: billing.invoices}]}
  attributes: {tenant: payments}
---
apiVersion: mcpg.dev/v1alpha1
kind: MCPGServer
metadata: {name: ledger, namespace: payments}
spec:
  image: registry.example.com/servers/ledger@sha256:5b1f0c9a7e3d42868c0de4a1b7f6935d2e8a4c6b0d1f3a5e7c9b2d4f6a8c0e13
---
apiVersion: mcpg.dev/v1alpha1
kind: MCPGPlugin
metadata: {name: redactor}
spec:
  pluginId: com.example.redactor
  version: 1.4.0
  pluginClass: transform
  oci:
    image: registry.example.com/approved/redactor:1.4.0@sha256:9d2c4e6a8b0f1d3c5e7a9b2d4f6c8e0a1b3d5f7c9e2a4b6d8f0c1e3a5b7d9f24
  trust: {signingKeyRef: {secretName: plugin-keys}}
---
apiVersion: mcpg.dev/v1alpha1
kind: MCPGPlugin
metadata: {name: scraper}
spec:
  pluginId: com.example.scraper
  version: 0.3.0
  pluginClass: backend
  oci:
    image: images.example.net/labs/scraper@sha256:3a5c7e9b1d2f4a6c8e0b3d5f7a9c1e2b4d6f8a0c3e5b7d9f1a2c4e6b8d0f3a35
  trust: {signingKeyRef: {secretName: plugin-keys}}
---
apiVersion: mcpg.dev/v1alpha1
kind: MCPGPluginMirror
metadata: {name: depot}
spec:
  endpoint: {service: {name: depot, namespace: registries, port: 5000}}
  upstream: {registry: registry.example.com, namespace: approved}
---
apiVersion: mcpg.dev/v1alpha1
kind: MCPGRevocationList
metadata: {name: cluster-default}
spec:
  revocations:
    - artifactSha256: e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855
      reason: leaks request bodies
---
apiVersion: mcpg.dev/v1alpha1
kind: MCPGCluster
metadata: {name: state}
spec:
  backend: redis
  config: {url: "rediss://redis.example.com:6380"}
