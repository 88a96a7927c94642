# A revocation that would revoke nothing
# A hash is its 64 digits alone. Delete the `sha256:` in front of the second one.
apiVersion: mcpg.dev/v1alpha1
kind: MCPGRevocationList
metadata:
  name: cluster-default
spec:
  revocations:
    - artifactSha256: 0f021be1c353afb0f3756ab4537bc617bef01d27d6ff22ec4fd2929474254b15
      reason: redactor 1.3.2 writes request bodies to its log
    - artifactSha256: sha256:1130e816aecb6fbba461a6204a4be577b30860b71558b129897f47ab569afef5
      reason: web-scraper 0.2.0 follows redirects into the cluster
