# Requires some labels, and names all that are missing.
variables:
  - name: missing
    expression: "['team', 'cost-centre'].filter(key, object.metadata.?labels[key].orValue('') == '')"
validations:
  - id: custom.labels
    kinds: [MCPGGateway, MCPGServer]
    expression: size(variables.missing) == 0
    fieldPath: metadata.labels
    messageExpression: "'Add these labels: ' + variables.missing.join(', ')"
