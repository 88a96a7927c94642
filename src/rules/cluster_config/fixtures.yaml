# A rule's example is a merge patch on this object.
apiVersion: kustodian.io/v1
kind: Cluster
metadata: {name: production}
spec:
  domain: example.com
  oci: {registry: registry.example.com, repository: platform/clusters}
  templates: [{name: gateway}]
