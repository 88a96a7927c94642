{{- $name := include "mcpg.name" . -}}
{{- $kinds := list -}}
{{- range include "mcpg.policies" . | fromJsonArray }}{{ $kinds = concat $kinds .contextAwareResources }}{{ end -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ quote $name }}
  namespace: {{ quote .Values.kubewardenNamespace }}
  labels: {{- include "mcpg.labels" . | nindent 4 }}
{{- if $kinds }}
---
# Without this role, a lookup returns no error: it hangs until the webhook times out.
{{ include "mcpg.readerRole" (dict "root" . "name" (print $name "-policy-server") "serviceAccount" $name "kinds" $kinds "verbs" (list "get" "list" "watch")) }}
{{- end }}
