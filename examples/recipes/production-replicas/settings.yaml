# Warns about a production gateway that would not survive the loss of a node.
variables:
  - name: fewest
    expression: >-
      object.spec.?autoscaling.enabled.orValue(false)
      ? object.spec.autoscaling.?minReplicas.orValue(1)
      : object.spec.?replicas.orValue(1)
validations:
  - id: custom.production.replicas
    level: warn
    kinds: [MCPGGateway]
    expression: object.metadata.?labels.environment.orValue('') != 'production' || variables.fewest >= 2
    fieldPath: spec.replicas
    message: A production gateway should run at least two replicas.
