settings: settings.yaml
context: [../../platform]
cases:
  - name: admits an HTTPS server under the domain
    object:
      apiVersion: mcpg.dev/v1alpha1
      kind: MCPGGateway
      metadata: {name: trial, namespace: payments}
      spec:
        image: {tag: 1.0.0}
        config:
          mcp:
            federations:
              - {name: ledger, upstream: {url: "https://ledger.example.com:8443/mcp"}}
    expect: {denied: []}

  - name: denies a host that only starts with the domain
    object:
      apiVersion: mcpg.dev/v1alpha1
      kind: MCPGGateway
      metadata: {name: trial, namespace: payments}
      spec:
        image: {tag: 1.0.0}
        config:
          mcp:
            federations:
              - {name: library, upstream: {url: "https://library.example.com/mcp"}}
              - {name: lookalike, upstream: {url: "https://library.example.com.example.net/mcp"}}
    expect: {denied: [custom.upstreams]}

  - name: admits a gateway without federations
    object:
      apiVersion: mcpg.dev/v1alpha1
      kind: MCPGGateway
      metadata: {name: trial, namespace: payments}
      spec:
        image: {tag: 1.0.0}
        config: {}
    expect: {denied: []}
