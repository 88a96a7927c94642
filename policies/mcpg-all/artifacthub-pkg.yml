# Generated from the declarations in src/ by `make generate`. Do not edit.
# your-registry.invalid is a placeholder. `make push` replaces it in dist/artifacthub/.
name: mcpg-all
annotations:
  kubewarden/contextAwareResources: |
    - apiVersion: mcpg.dev/v1alpha1
      kind: MCPGCluster
    - apiVersion: mcpg.dev/v1alpha1
      kind: MCPGGateway
    - apiVersion: mcpg.dev/v1alpha1
      kind: MCPGPlugin
    - apiVersion: mcpg.dev/v1alpha1
      kind: MCPGPluginMirror
    - apiVersion: mcpg.dev/v1alpha1
      kind: MCPGPluginSet
    - apiVersion: mcpg.dev/v1alpha1
      kind: MCPGRevocationList
    - apiVersion: mcpg.dev/v1alpha1
      kind: MCPGRoute
    - apiVersion: mcpg.dev/v1alpha1
      kind: MCPGServer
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
      - group: Settings
        label: Trusted registries
        required: false
        tooltip: The image prefixes from which tenants may pull gateway images and inline plugins. A prefix matches only whole path segments. The list replaces the default, `[ghcr.io/mcpg-dev/]`.
        type: array[
        variable: trustedRegistries
      - group: Settings
        label: Shared tools
        required: false
        tooltip: The ids of tools that several tenants may route on one gateway. By default there are none.
        type: array[
        variable: sharedTools
      - group: Settings
        label: Tool owners
        required: false
        tooltip: Maps a tool prefix to the name of the MCPGTenant that alone may route those tools on another namespace's gateway. The longest matching prefix applies. By default, the first route to a tool owns it.
        type: map[
        variable: toolOwners
      - group: Settings
        label: Air gapped
        required: false
        tooltip: Whether every plugin must be pulled through a mirror. The default is `false`.
        type: boolean
        variable: airGapped
      - group: Settings
        label: Platform namespaces
        required: false
        tooltip: The namespaces that may contain MCPG objects without belonging to a tenant. Setting it, even to an empty list, enables `namespace.unowned`. By default every namespace may contain them.
        type: array[
        variable: platformNamespaces
  kubewarden/resources: MCPGCluster, MCPGGateway, MCPGPlugin, MCPGPluginMirror, MCPGPluginSet, MCPGRevocationList, MCPGRoute, MCPGServer, MCPGTenant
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
        - mcpgrevocationlists
        - mcpgroutes
        - mcpgservers
        - mcpgtenants
    - apiGroups:
        - mcpg.dev
      apiVersions:
        - v1alpha1
      operations:
        - DELETE
      resources:
        - mcpgroutes
containersImages:
  - name: policy
    image: your-registry.invalid/mcpg-all:v0.1.0
createdAt: "2027-01-04T00:00:00Z"
description: Runs every rule for MCPG's nine kinds in one webhook call.
displayName: All MCPG policies
install: |
  Pull the module with `kwctl`:

  ```console
  kwctl pull registry://your-registry.invalid/mcpg-all:v0.1.0
  ```
keywords:
  - mcpg
  - mcp
  - multi-tenancy
license: Apache-2.0
version: "0.1.0"
