settings: settings.yaml
context: [../../platform]
cases:
  - name: warns about one replica in production
    object:
      apiVersion: mcpg.dev/v1alpha1
      kind: MCPGGateway
      metadata: {name: trial, namespace: payments, labels: {environment: production}}
      spec:
        image: {tag: 1.0.0}
        config: {}
    expect: {denied: [], warned: [custom.production.replicas]}

  - name: counts the minimum of the autoscaler
    object:
      apiVersion: mcpg.dev/v1alpha1
      kind: MCPGGateway
      metadata: {name: trial, namespace: platform, labels: {environment: production}}
      spec:
        image: {tag: 1.0.0}
        config: {}
        clusterRef: {name: shared-state}
        autoscaling: {enabled: true, minReplicas: 2, maxReplicas: 6}
    expect: {denied: [], warned: []}

  - name: does not warn outside production
    object:
      apiVersion: mcpg.dev/v1alpha1
      kind: MCPGGateway
      metadata: {name: trial, namespace: payments}
      spec:
        image: {tag: 1.0.0}
        config: {}
    expect: {denied: [], warned: []}
