# Payments loads a plugin that only Research may use
# Remove the second entry, or move the set to the namespace `research`.
apiVersion: mcpg.dev/v1alpha1
kind: MCPGPluginSet
metadata:
  name: enrichment
  namespace: payments
spec:
  entries:
    - id: com.example.redactor
      pluginRef: {name: redactor}
    - id: com.example.web-scraper
      pluginRef: {name: web-scraper}
