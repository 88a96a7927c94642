# A rule of your own, in CEL
# The settings require a `cost-centre` label on every tenant's gateway. Add one under `metadata.labels`.
apiVersion: mcpg.dev/v1alpha1
kind: MCPGGateway
metadata:
  name: lab
  namespace: research
  labels:
    app: lab
spec:
  image:
    tag: 1.0.0
  config: {}
