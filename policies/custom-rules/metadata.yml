# Generated from the declarations in src/ by `make generate`. Do not edit.
annotations:
  io.artifacthub.displayName: Custom rules in CEL
  io.artifacthub.keywords: mcpg, mcp, multi-tenancy
  io.artifacthub.resources: "*"
  io.kubewarden.policy.category: Multi-tenancy
  io.kubewarden.policy.description: Evaluates your own rules in CEL, and ValidatingAdmissionPolicies, with access to the object's tenant, Namespace and gateway.
  io.kubewarden.policy.license: Apache-2.0
  io.kubewarden.policy.severity: medium
  io.kubewarden.policy.title: custom-rules
  io.kubewarden.policy.version: "0.1.0"
backgroundAudit: true
contextAwareResources:
  - apiVersion: mcpg.dev/v1alpha1
    kind: MCPGGateway
  - apiVersion: mcpg.dev/v1alpha1
    kind: MCPGTenant
  - apiVersion: v1
    kind: Namespace
executionMode: kubewarden-wapc
hostCapabilities:
  - kubernetes/list_resources_all
mutating: false
policyType: kubernetes
rules: []
