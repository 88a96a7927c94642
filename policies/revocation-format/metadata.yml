# Generated from the declarations in src/ by `make generate`. Do not edit.
annotations:
  io.artifacthub.displayName: Revocation list format
  io.artifacthub.keywords: mcpg, mcp, multi-tenancy
  io.artifacthub.resources: MCPGRevocationList
  io.kubewarden.policy.category: Multi-tenancy
  io.kubewarden.policy.description: Checks revocation lists, and rewrites their hashes to lowercase without surrounding whitespace.
  io.kubewarden.policy.license: Apache-2.0
  io.kubewarden.policy.severity: medium
  io.kubewarden.policy.title: revocation-format
  io.kubewarden.policy.version: "0.1.0"
backgroundAudit: true
contextAwareResources: []
executionMode: kubewarden-wapc
hostCapabilities: []
mutating: true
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
      - mcpgrevocationlists
