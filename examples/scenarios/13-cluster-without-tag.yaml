# A kustodian cluster with nothing to deploy
# The `manual` strategy needs a tag. Add one under `oci`, or remove `tag_strategy`.
apiVersion: kustodian.io/v1
kind: Cluster
metadata:
  name: production
spec:
  domain: example.com
  oci:
    registry: registry.example.com
    repository: platform/clusters
    tag_strategy: manual
