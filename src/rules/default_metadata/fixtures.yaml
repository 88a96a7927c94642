# A rule's example is a merge patch on this object.
apiVersion: v1
kind: ConfigMap
metadata: {name: prices, namespace: payments}
data: {currency: EUR}
