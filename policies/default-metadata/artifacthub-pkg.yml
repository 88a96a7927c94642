# Generated from the declarations in src/ by `make generate`. Do not edit.
# your-registry.invalid is a placeholder. `make push` replaces it in dist/artifacthub/.
name: default-metadata
annotations:
  kubewarden/mutation: "true"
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
        label: Labels
        required: false
        tooltip: The labels to add to an object that lacks them. By default there are none.
        type: map[
        variable: labels
      - group: Settings
        label: Annotations
        required: false
        tooltip: The annotations to add to an object that lacks them. By default there are none.
        type: map[
        variable: annotations
  kubewarden/resources: "*"
  kubewarden/rules: |
    []
containersImages:
  - name: policy
    image: your-registry.invalid/default-metadata:v0.1.0
createdAt: "2027-01-04T00:00:00Z"
description: Adds default labels and annotations to objects of any kind. An object's own values take precedence.
displayName: Default metadata
install: |
  Pull the module with `kwctl`:

  ```console
  kwctl pull registry://your-registry.invalid/default-metadata:v0.1.0
  ```
keywords:
  - mcpg
  - mcp
  - multi-tenancy
license: Apache-2.0
version: "0.1.0"
