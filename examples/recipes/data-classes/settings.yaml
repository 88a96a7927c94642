# Keeps the routes of a namespace on gateways that are cleared for its class of data.
params:
  label: example.com/data-class
  # From the least to the most sensitive.
  classes: [public, internal, restricted]
variables:
  - name: required
    expression: namespaceObject.metadata.labels[?params.label].orValue('public')
  - name: cleared
    expression: gateway.metadata.?labels[params.label].orValue('public')
validations:
  - id: custom.route.dataClass
    kinds: [MCPGRoute]
    matchConditions:
      # route.gateway.exists reports a route without a gateway.
      - name: has-gateway
        expression: gateway != null
    expression: >-
      variables.required in params.classes &&
      params.classes.indexOf(variables.cleared) >= params.classes.indexOf(variables.required)
    fieldPath: spec.gatewayRef
    messageExpression: "'This namespace has %s data, but the gateway is cleared for %s.'.format([variables.required, variables.cleared])"
