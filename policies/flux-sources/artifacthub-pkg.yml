# Generated from the declarations in src/ by `make generate`. Do not edit.
# your-registry.invalid is a placeholder. `make push` replaces it in dist/artifacthub/.
name: flux-sources
annotations:
  kubewarden/contextAwareResources: |
    - apiVersion: kustomize.toolkit.fluxcd.io/v1
      kind: Kustomization
    - apiVersion: mcpg.dev/v1alpha1
      kind: MCPGTenant
  kubewarden/mutation: "false"
  kubewarden/questions-ui: |
    questions:
      - group: Settings
        label: Rules
        required: false
        tooltip: Sets the level of rules, by id. `*` matches every rule that is not listed.
        type: map[
        variable: rules
      - group: Settings
        label: Exceptions
        required: false
        sequence_questions:
          - group: Settings
            label: Rule
            required: true
            type: string
            variable: rule
          - group: Settings
            label: Kind
            required: false
            type: string
            variable: kind
          - group: Settings
            label: Namespace
            required: false
            type: string
            variable: namespace
          - group: Settings
            label: Name
            required: false
            type: string
            variable: name
          - group: Settings
            label: Reason
            required: true
            type: string
            variable: reason
          - group: Settings
            label: Until
            required: false
            type: string
            variable: until
        tooltip: "Waives a rule for the matching objects: a denial becomes a warning that includes the reason."
        type: sequence[
        variable: exceptions
  kubewarden/resources: Bucket, FluxConfiguration, GitRepository, HelmRelease, HelmRepository, Kustomization, OCIRepository
  kubewarden/rules: |
    - apiGroups:
        - helm.toolkit.fluxcd.io
      apiVersions:
        - v2
        - v2beta2
        - v2beta1
      operations:
        - CREATE
        - UPDATE
      resources:
        - helmreleases
    - apiGroups:
        - kubernetesconfiguration.azure.com
      apiVersions:
        - v1api20241101
        - v1api20230501
      operations:
        - CREATE
        - UPDATE
      resources:
        - fluxconfigurations
    - apiGroups:
        - kustomize.toolkit.fluxcd.io
      apiVersions:
        - v1
        - v1beta2
      operations:
        - CREATE
        - UPDATE
      resources:
        - kustomizations
    - apiGroups:
        - source.toolkit.fluxcd.io
      apiVersions:
        - v1
        - v1beta2
      operations:
        - CREATE
        - UPDATE
      resources:
        - buckets
        - gitrepositories
        - helmrepositories
        - ocirepositories
containersImages:
  - name: policy
    image: your-registry.invalid/flux-sources:v0.1.0
createdAt: "2027-01-04T00:00:00Z"
description: Reports Flux sources, Kustomizations and HelmReleases that leak a password, trust any signer, cross the tenant boundary or can never become ready.
displayName: Flux sources
install: |
  Pull the module with `kwctl`:

  ```console
  kwctl pull registry://your-registry.invalid/flux-sources:v0.1.0
  ```
keywords:
  - mcpg
  - mcp
  - multi-tenancy
license: Apache-2.0
version: "0.1.0"
