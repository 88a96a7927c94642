# Generated from the declarations in src/ by `make generate`. Do not edit.
# your-registry.invalid is a placeholder. `make push` replaces it in dist/artifacthub/.
name: plugin-trust
annotations:
  kubewarden/contextAwareResources: |
    - apiVersion: mcpg.dev/v1alpha1
      kind: MCPGPlugin
    - apiVersion: mcpg.dev/v1alpha1
      kind: MCPGPluginMirror
    - apiVersion: mcpg.dev/v1alpha1
      kind: MCPGRevocationList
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
      - group: Settings
        label: Air gapped
        required: false
        tooltip: Whether every plugin must be pulled through a mirror. The default is `false`.
        type: boolean
        variable: airGapped
  kubewarden/resources: MCPGCluster, MCPGGateway, MCPGPlugin, MCPGPluginMirror, MCPGPluginSet, MCPGServer
  kubewarden/rules: |
    - apiGroups:
        - mcpg.dev
      apiVersions:
        - v1alpha1
      operations:
        - CREATE
        - UPDATE
      resources:
        - mcpgclusters
        - mcpggateways
        - mcpgplugins
        - mcpgpluginmirrors
        - mcpgpluginsets
        - mcpgservers
containersImages:
  - name: policy
    image: your-registry.invalid/plugin-trust:v0.1.0
createdAt: "2027-01-04T00:00:00Z"
description: Requires plugins and servers to be pinned or signed, to have valid names, to be available through their mirror, and not to be revoked.
displayName: Plugin and server trust
install: |
  Pull the module with `kwctl`:

  ```console
  kwctl pull registry://your-registry.invalid/plugin-trust:v0.1.0
  ```
keywords:
  - mcpg
  - mcp
  - multi-tenancy
license: Apache-2.0
version: "0.1.0"
