settings: settings.yaml
context: [platform.yaml]
cases:
  - name: admits a gateway of the namespace's class
    object:
      apiVersion: mcpg.dev/v1alpha1
      kind: MCPGRoute
      metadata: {name: charts, namespace: clinic}
      spec:
        gatewayRef: {name: records}
        match: {tools: [{id: patients.charts}]}
        attributes: {tenant: clinic}
    expect: {denied: []}

  - name: denies a gateway of a lower class
    object:
      apiVersion: mcpg.dev/v1alpha1
      kind: MCPGRoute
      metadata: {name: charts, namespace: clinic}
      spec:
        gatewayRef: {name: intranet}
        match: {tools: [{id: patients.charts}]}
        attributes: {tenant: clinic}
    expect: {denied: [custom.route.dataClass]}

  - name: skips a route without a gateway
    object:
      apiVersion: mcpg.dev/v1alpha1
      kind: MCPGRoute
      metadata: {name: charts, namespace: clinic}
      spec:
        gatewayRef: {name: absent}
        match: {tools: [{id: patients.charts}]}
        attributes: {tenant: clinic}
    expect: {denied: [], warned: [route.gateway.exists]}
