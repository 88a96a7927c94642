# Generated from the declarations in src/ by `make generate`. Do not edit.
annotations:
  io.artifacthub.displayName: Tenant plugin allowlist
  io.artifacthub.keywords: mcpg, mcp, multi-tenancy
  io.artifacthub.resources: MCPGGateway, MCPGPluginSet
  io.kubewarden.policy.category: Multi-tenancy
  io.kubewarden.policy.description: Restricts each tenant's plugin sets and gateways to the plugins that its MCPGTenant allows.
  io.kubewarden.policy.license: Apache-2.0
  io.kubewarden.policy.severity: medium
  io.kubewarden.policy.title: tenant-allowlist
  io.kubewarden.policy.version: "0.1.0"
backgroundAudit: true
contextAwareResources:
  - apiVersion: mcpg.dev/v1alpha1
    kind: MCPGPlugin
  - apiVersion: mcpg.dev/v1alpha1
    kind: MCPGTenant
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
      - mcpggateways
      - mcpgpluginsets
