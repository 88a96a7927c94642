# A rule's example is a merge patch on the first object of its kind. The other objects are the cluster state.
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: checkout, namespace: payments}
spec:
  secretName: checkout-tls
  dnsNames: [mcp.payments.example.com]
  issuerRef: {name: public}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata: {name: public, namespace: payments}
spec:
  acme:
    server: https://acme.example.com/directory
    privateKeySecretRef: {name: acme-account}
    solvers:
      - selector: {dnsZones: [payments.example.com]}
        http01: {ingress: {ingressClassName: edge}}
---
apiVersion: cert-manager.io/v1
kind: ClusterIssuer
metadata: {name: wildcards}
spec:
  acme:
    server: https://acme.example.com/directory
    privateKeySecretRef: {name: acme-account}
    solvers:
      - dns01: {route53: {region: eu-west-1}}
