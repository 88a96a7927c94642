# Generated from the declarations in src/ by `make generate`. Do not edit.
annotations:
  io.artifacthub.displayName: Certificates
  io.artifacthub.keywords: mcpg, mcp, multi-tenancy
  io.artifacthub.resources: Certificate, ClusterIssuer, Issuer
  io.kubewarden.policy.category: Multi-tenancy
  io.kubewarden.policy.description: Reports cert-manager certificates and issuers that would be admitted and then fail to issue.
  io.kubewarden.policy.license: Apache-2.0
  io.kubewarden.policy.severity: medium
  io.kubewarden.policy.title: certificates
  io.kubewarden.policy.version: "0.1.0"
backgroundAudit: true
contextAwareResources:
  - apiVersion: cert-manager.io/v1
    kind: Certificate
  - apiVersion: cert-manager.io/v1
    kind: ClusterIssuer
  - apiVersion: cert-manager.io/v1
    kind: Issuer
executionMode: kubewarden-wapc
hostCapabilities:
  - kubernetes/list_resources_all
mutating: false
policyType: kubernetes
rules:
  - apiGroups:
      - cert-manager.io
    apiVersions:
      - v1
    operations:
      - CREATE
      - UPDATE
    resources:
      - certificates
      - clusterissuers
      - issuers
