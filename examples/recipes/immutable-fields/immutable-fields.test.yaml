settings: settings.yaml
context: [../../platform]
cases:
  - name: admits a new route
    object:
      apiVersion: mcpg.dev/v1alpha1
      kind: MCPGRoute
      metadata: {name: statements, namespace: payments}
      spec:
        gatewayRef: {name: shared, namespace: platform}
        match: {tools: [{id: billing.statements}]}
        attributes: {tenant: payments}
    expect: {denied: []}

  - name: admits another tool on the same gateway
    oldObject:
      apiVersion: mcpg.dev/v1alpha1
      kind: MCPGRoute
      metadata: {name: statements, namespace: payments}
      spec:
        gatewayRef: {name: shared, namespace: platform}
        match: {tools: [{id: billing.statements}]}
        attributes: {tenant: payments}
    object:
      apiVersion: mcpg.dev/v1alpha1
      kind: MCPGRoute
      metadata: {name: statements, namespace: payments}
      spec:
        gatewayRef: {name: shared, namespace: platform}
        match: {tools: [{id: billing.statements}, {id: billing.receipts}]}
        attributes: {tenant: payments}
    expect: {denied: []}

  - name: denies a move to another gateway
    oldObject:
      apiVersion: mcpg.dev/v1alpha1
      kind: MCPGRoute
      metadata: {name: statements, namespace: payments}
      spec:
        gatewayRef: {name: checkout}
        match: {tools: [{id: billing.statements}]}
        attributes: {tenant: payments}
    object:
      apiVersion: mcpg.dev/v1alpha1
      kind: MCPGRoute
      metadata: {name: statements, namespace: payments}
      spec:
        gatewayRef: {name: shared, namespace: platform}
        match: {tools: [{id: billing.statements}]}
        attributes: {tenant: payments}
    expect: {denied: [custom.route.gateway]}
