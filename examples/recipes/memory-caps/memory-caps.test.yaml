settings: settings.yaml
context: [../../platform, tenant.yaml]
cases:
  - name: admits the limit in the tenant's annotation
    object:
      apiVersion: mcpg.dev/v1alpha1
      kind: MCPGGateway
      metadata: {name: trial, namespace: analytics}
      spec:
        image: {tag: 1.0.0}
        config: {}
        resources: {limits: {memory: 4096Mi}}
    expect: {denied: []}

  - name: denies more than the default limit
    object:
      apiVersion: mcpg.dev/v1alpha1
      kind: MCPGGateway
      metadata: {name: trial, namespace: research}
      spec:
        image: {tag: 1.0.0}
        config: {}
        resources: {limits: {memory: 1.5Gi}}
    expect: {denied: [custom.memory.cap]}

  - name: denies a tenant's gateway without a limit
    object:
      apiVersion: mcpg.dev/v1alpha1
      kind: MCPGGateway
      metadata: {name: trial, namespace: payments}
      spec:
        image: {tag: 1.0.0}
        config: {}
    expect: {denied: [custom.memory.limited]}

  - name: admits a gateway of no tenant without a limit
    object:
      apiVersion: mcpg.dev/v1alpha1
      kind: MCPGGateway
      metadata: {name: trial, namespace: platform}
      spec:
        image: {tag: 1.0.0}
        config: {}
    expect: {denied: []}
