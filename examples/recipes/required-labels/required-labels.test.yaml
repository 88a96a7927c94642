settings: settings.yaml
context: [../../platform]
cases:
  - name: admits a gateway with both labels
    object:
      apiVersion: mcpg.dev/v1alpha1
      kind: MCPGGateway
      metadata: {name: trial, namespace: payments, labels: {team: checkout, cost-centre: retail}}
      spec:
        image: {tag: 1.0.0}
        config: {}
    expect: {denied: []}

  - name: denies a gateway that lacks one label
    object:
      apiVersion: mcpg.dev/v1alpha1
      kind: MCPGGateway
      metadata: {name: trial, namespace: payments, labels: {team: checkout}}
      spec:
        image: {tag: 1.0.0}
        config: {}
    expect: {denied: [custom.labels]}

  - name: denies a gateway without labels
    object:
      apiVersion: mcpg.dev/v1alpha1
      kind: MCPGGateway
      metadata: {name: trial, namespace: payments}
      spec:
        image: {tag: 1.0.0}
        config: {}
    expect: {denied: [custom.labels]}
