# A hash pasted in upper case
# It is admitted, and rewritten to lower case. Write it in lower case to remove the warning and the patch.
apiVersion: mcpg.dev/v1alpha1
kind: MCPGRevocationList
metadata:
  name: cluster-default
spec:
  revocations:
    - artifactSha256: 0f021be1c353afb0f3756ab4537bc617bef01d27d6ff22ec4fd2929474254b15
      reason: redactor 1.3.2 writes request bodies to its log
    - artifactSha256: 1130E816AECB6FBBA461A6204A4BE577B30860B71558B129897F47AB569AFEF5
      reason: web-scraper 0.2.0 follows redirects into the cluster
