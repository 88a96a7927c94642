# Generated from the declarations in src/ by `make generate`. Do not edit.
annotations:
  io.artifacthub.displayName: Plugin set entries and grants
  io.artifacthub.keywords: mcpg, mcp, multi-tenancy
  io.artifacthub.resources: MCPGPluginSet
  io.kubewarden.policy.category: Multi-tenancy
  io.kubewarden.policy.description: Requires the entries of a plugin set to be unique and to match their plugins, and its grants to be valid.
  io.kubewarden.policy.license: Apache-2.0
  io.kubewarden.policy.severity: medium
  io.kubewarden.policy.title: plugin-set
  io.kubewarden.policy.version: "0.1.0"
backgroundAudit: true
contextAwareResources:
  - apiVersion: mcpg.dev/v1alpha1
    kind: MCPGPlugin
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
      - mcpgpluginsets
