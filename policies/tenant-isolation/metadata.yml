# Generated from the declarations in src/ by `make generate`. Do not edit.
annotations:
  io.artifacthub.displayName: Tenant isolation
  io.artifacthub.keywords: mcpg, mcp, multi-tenancy
  io.artifacthub.resources: MCPGGateway, MCPGPluginSet, MCPGRoute, MCPGServer
  io.kubewarden.policy.category: Multi-tenancy
  io.kubewarden.policy.description: Prevents a tenant's gateway from bypassing its allowlist or revocations, or using another tenant's public names.
  io.kubewarden.policy.license: Apache-2.0
  io.kubewarden.policy.severity: medium
  io.kubewarden.policy.title: tenant-isolation
  io.kubewarden.policy.version: "0.1.0"
backgroundAudit: true
contextAwareResources:
  - apiVersion: mcpg.dev/v1alpha1
    kind: MCPGGateway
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
      - mcpgroutes
      - mcpgservers
