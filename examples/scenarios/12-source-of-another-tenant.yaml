# Flux deploys from another tenant's source
# Payments names a source in a namespace that `research` owns. Change the source's namespace to `payments`.
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: gateway
  namespace: payments
spec:
  interval: 10m
  prune: true
  serviceAccountName: deployer
  sourceRef:
    kind: GitRepository
    name: deploy
    namespace: research
