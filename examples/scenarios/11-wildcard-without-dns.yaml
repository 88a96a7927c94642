# A wildcard certificate that could never issue
# The issuer has only an `http01` solver. List a host instead of the wildcard, or replace the solver with `dns01: {route53: {}}`.
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: public
  namespace: payments
spec:
  acme:
    server: https://acme.example.com/directory
    privateKeySecretRef: {name: acme-account}
    solvers:
      - http01: {ingress: {}}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: checkout
  namespace: payments
spec:
  secretName: checkout-tls
  dnsNames: ["*.payments.example.com"]
  issuerRef: {name: public}
