# Generated from the declarations in src/ by `make generate`. Do not edit.
annotations:
  io.artifacthub.displayName: Default metadata
  io.artifacthub.keywords: mcpg, mcp, multi-tenancy
  io.artifacthub.resources: "*"
  io.kubewarden.policy.category: Multi-tenancy
  io.kubewarden.policy.description: Adds default labels and annotations to objects of any kind. An object's own values take precedence.
  io.kubewarden.policy.license: Apache-2.0
  io.kubewarden.policy.severity: medium
  io.kubewarden.policy.title: default-metadata
  io.kubewarden.policy.version: "0.1.0"
backgroundAudit: true
contextAwareResources: []
executionMode: kubewarden-wapc
hostCapabilities: []
mutating: true
policyType: kubernetes
rules: []
