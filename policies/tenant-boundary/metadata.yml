# Generated from the declarations in src/ by `make generate`. Do not edit.
annotations:
  io.artifacthub.displayName: Tenant boundary
  io.artifacthub.keywords: mcpg, mcp, multi-tenancy
  io.artifacthub.resources: MCPGTenant
  io.kubewarden.policy.category: Multi-tenancy
  io.kubewarden.policy.description: Requires tenants to be well formed, and each namespace to belong to at most one tenant.
  io.kubewarden.policy.license: Apache-2.0
  io.kubewarden.policy.severity: medium
  io.kubewarden.policy.title: tenant-boundary
  io.kubewarden.policy.version: "0.1.0"
backgroundAudit: true
contextAwareResources:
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
      - mcpgtenants
