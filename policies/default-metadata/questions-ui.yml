# Generated from the declarations in src/ by `make generate`. Do not edit.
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
