# Limits the memory of each pod that a tenant runs. An annotation on the MCPGTenant raises or lowers its limit.
variables:
  - name: cap
    expression: tenant.metadata.?annotations['example.com/max-memory'].orValue('1Gi')
  - name: limit
    expression: object.spec.?resources.limits.memory
validations:
  - id: custom.memory.limited
    kinds: [MCPGGateway, MCPGServer]
    expression: tenant == null || variables.limit.hasValue()
    fieldPath: spec.resources.limits.memory
    message: A tenant's pods need a memory limit.
  - id: custom.memory.cap
    kinds: [MCPGGateway, MCPGServer]
    expression: tenant == null || !quantity(variables.limit.orValue('0')).isGreaterThan(quantity(variables.cap))
    fieldPath: spec.resources.limits.memory
    messageExpression: "'%s is over the cap of %s for this tenant.'.format([variables.limit.value(), variables.cap])"
