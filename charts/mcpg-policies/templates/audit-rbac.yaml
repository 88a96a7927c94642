{{- if .Values.auditScanner.enabled -}}
{{- $name := print (include "mcpg.name" .) "-audit-scanner" -}}
{{- $kinds := list -}}
{{- range include "mcpg.policies" . | fromJsonArray }}{{ $kinds = concat $kinds .auditedKinds }}{{ end -}}
# A separate role, because adding these kinds to the `view` role would expose gateway configs to all its users.
{{ include "mcpg.readerRole" (dict "root" . "name" $name "serviceAccount" .Values.auditScanner.serviceAccountName "kinds" $kinds "verbs" (list "get" "list")) }}
{{- end }}
