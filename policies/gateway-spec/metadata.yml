# Generated from the declarations in src/ by `make generate`. Do not edit.
annotations:
  io.artifacthub.displayName: Gateway, server and cluster specs
  io.artifacthub.keywords: mcpg, mcp, multi-tenancy
  io.artifacthub.resources: MCPGCluster, MCPGGateway, MCPGServer
  io.kubewarden.policy.category: Multi-tenancy
  io.kubewarden.policy.description: Denies gateways, servers and coordination backends that would be stored and then fail to run.
  io.kubewarden.policy.license: Apache-2.0
  io.kubewarden.policy.severity: medium
  io.kubewarden.policy.title: gateway-spec
  io.kubewarden.policy.version: "0.1.0"
backgroundAudit: true
contextAwareResources:
  - apiVersion: mcpg.dev/v1alpha1
    kind: MCPGCluster
  - apiVersion: mcpg.dev/v1alpha1
    kind: MCPGPluginSet
  - apiVersion: mcpg.dev/v1alpha1
    kind: MCPGRevocationList
executionMode: kubewarden-wapc
hostCapabilities:
  - kubernetes/list_resources_all
mutating: false
policyType: kubernetes
rules:
  - apiGroups:
      - mcpg.dev
    apiVersions:
      - v1alpha1
    operations:
      - CREATE
      - UPDATE
    resources:
      - mcpgclusters
      - mcpggateways
      - mcpgservers
