# Generated from the declarations in src/ by `make generate`. Do not edit.
# your-registry.invalid is a placeholder. `make push` replaces it in dist/artifacthub/.
name: custom-rules
annotations:
  kubewarden/contextAwareResources: |
    - apiVersion: mcpg.dev/v1alpha1
      kind: MCPGGateway
    - apiVersion: mcpg.dev/v1alpha1
      kind: MCPGTenant
    - apiVersion: v1
      kind: Namespace
  kubewarden/mutation: "false"
  kubewarden/questions-ui: |
    questions:
      - group: Settings
        label: Rules
        required: false
        tooltip: Sets the level of rules, by id. `*` matches every rule that is not listed.
        type: map[
        variable: rules
      - group: Settings
        label: Exceptions
        required: false
        sequence_questions:
          - group: Settings
            label: Rule
            required: true
            type: string
            variable: rule
          - group: Settings
            label: Kind
            required: false
            type: string
            variable: kind
          - group: Settings
            label: Namespace
            required: false
            type: string
            variable: namespace
          - group: Settings
            label: Name
            required: false
            type: string
            variable: name
          - group: Settings
            label: Reason
            required: true
            type: string
            variable: reason
          - group: Settings
            label: Until
            required: false
            type: string
            variable: until
        tooltip: "Waives a rule for the matching objects: a denial becomes a warning that includes the reason."
        type: sequence[
        variable: exceptions
      - group: Settings
        label: Variables
        required: false
        sequence_questions:
          - group: Settings
            label: Name
            required: true
            type: string
            variable: name
          - group: Settings
            label: Expression
            required: true
            type: string
            variable: expression
        tooltip: Named CEL expressions, read as `variables.name`. Each is evaluated only when it is read.
        type: sequence[
        variable: variables
      - group: Settings
        label: Validations
        required: false
        sequence_questions:
          - group: Settings
            label: Expression
            required: true
            type: string
            variable: expression
          - group: Settings
            label: Message
            required: false
            type: string
            variable: message
          - group: Settings
            label: Message expression
            required: false
            type: string
            variable: messageExpression
          - group: Settings
            label: Reason
            options:
              - Forbidden
              - Invalid
              - RequestEntityTooLarge
              - Unauthorized
            required: false
            type: enum
            variable: reason
          - group: Settings
            label: Id
            required: false
            type: string
            variable: id
          - group: Settings
            label: Level
            options:
              - deny
              - warn
            required: false
            type: enum
            variable: level
          - group: Settings
            label: Kinds
            required: false
            type: array[
            variable: kinds
          - group: Settings
            label: Match conditions
            required: false
            sequence_questions:
              - group: Settings
                label: Name
                required: false
                type: string
                variable: name
              - group: Settings
                label: Expression
                required: true
                type: string
                variable: expression
            type: sequence[
            variable: matchConditions
          - group: Settings
            label: Field path
            required: false
            type: string
            variable: fieldPath
        tooltip: CEL expressions that must be true of an object, as in a ValidatingAdmissionPolicy.
        type: sequence[
        variable: validations
  kubewarden/resources: "*"
  kubewarden/rules: |
    []
containersImages:
  - name: policy
    image: your-registry.invalid/custom-rules:v0.1.0
createdAt: "2027-01-04T00:00:00Z"
description: Evaluates your own rules in CEL, and ValidatingAdmissionPolicies, with access to the object's tenant, Namespace and gateway.
displayName: Custom rules in CEL
install: |
  Pull the module with `kwctl`:

  ```console
  kwctl pull registry://your-registry.invalid/custom-rules:v0.1.0
  ```
keywords:
  - mcpg
  - mcp
  - multi-tenancy
license: Apache-2.0
version: "0.1.0"
