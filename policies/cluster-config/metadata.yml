# Generated from the declarations in src/ by `make generate`. Do not edit.
annotations:
  io.artifacthub.displayName: Cluster definitions
  io.artifacthub.keywords: mcpg, mcp, multi-tenancy
  io.artifacthub.resources: Cluster
  io.kubewarden.policy.category: Multi-tenancy
  io.kubewarden.policy.description: Checks kustodian's Cluster files for values that its schema rejects, and for fields that it silently ignores.
  io.kubewarden.policy.license: Apache-2.0
  io.kubewarden.policy.severity: medium
  io.kubewarden.policy.title: cluster-config
  io.kubewarden.policy.version: "0.1.0"
backgroundAudit: true
contextAwareResources: []
executionMode: kubewarden-wapc
hostCapabilities: []
mutating: false
policyType: kubernetes
rules: []
