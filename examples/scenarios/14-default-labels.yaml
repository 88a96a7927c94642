# Default labels are filled in
# The settings give every object a `team` and a `tier`. This one names its own team, which takes precedence. Remove that label.
apiVersion: mcpg.dev/v1alpha1
kind: MCPGGateway
metadata:
  name: lab
  namespace: research
  labels:
    team: research
spec:
  image:
    tag: 1.0.0
  config: {}
