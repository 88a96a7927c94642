{{- $registry := include "mcpg.registry" . }}
{{- $server := include "mcpg.name" . }}
{{- $metadataGrowthThreshold := (.Files.Get "modules.yaml" | fromYaml).metadataGrowthThreshold }}
{{- include "mcpg.validateSettings" . }}
{{- range $policy := include "mcpg.policies" . | fromJsonArray }}
---
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  # Kubewarden does not allow a change from protect to monitor mode, so the mode is part of the name.
  name: {{ $server }}-{{ .name }}{{ .suffix }}-{{ .mode }}
  labels: {{- include "mcpg.labels" $ | nindent 4 }}
  annotations: {{- toYaml .annotations | nindent 4 }}
spec:
  policyServer: {{ quote $server }}
  module: registry://{{ $registry }}/{{ .name }}:v{{ $.Chart.AppVersion }}{{ with .digest }}@{{ . }}{{ end }}
  mode: {{ .mode }}
  mutating: {{ .mutating }}
  failurePolicy: {{ .failurePolicy }}
  matchPolicy: {{ .matchPolicy | default "Equivalent" }}
  backgroundAudit: {{ .backgroundAudit }}
  settings: {{- toYaml .settings | nindent 4 }}
  {{- if .rules }}
  rules: {{- toYaml .rules | nindent 4 }}
  {{- else }}
  {{- $resources := dict }}
  {{- range .kinds }}
  {{- $apiVersion := printf "%s/%s" .group .version }}
  {{- $_ := set $resources $apiVersion (append (get $resources $apiVersion | default list) .resource) }}
  {{- end }}
  rules:
    {{- range $apiVersion, $names := $resources }}
    - apiGroups: [{{ splitList "/" $apiVersion | first | quote }}]
      apiVersions: [{{ base $apiVersion | quote }}]
      operations: [{{ join ", " $policy.operations }}]
      resources: {{- uniq $names | toYaml | nindent 8 }}
    {{- end }}
  {{- end }}
  {{- with .contextAwareResources }}
  contextAwareResources:
    {{- range . }}
    - apiVersion: {{ printf "%s/%s" .group .version | trimPrefix "/" }}
      kind: {{ .kind }}
    {{- end }}
  {{- end }}
  {{- $namespaceRequirements := .namespaceRequirements | default list }}
  {{- with .excludedNamespaces }}
  {{- $namespaceRequirements = prepend $namespaceRequirements (dict "key" "kubernetes.io/metadata.name" "operator" "NotIn" "values" .) }}
  {{- end }}
  {{- with $namespaceRequirements }}
  # Kubewarden drops matchLabels when it adds its own namespace to this selector.
  namespaceSelector:
    matchExpressions: {{- toYaml . | nindent 6 }}
  {{- end }}
  {{- with .objectRequirements }}
  objectSelector:
    matchExpressions: {{- toYaml . | nindent 6 }}
  {{- end }}
  {{- with .reservedKinds }}
  matchConditions:
    {{- range . }}
    - name: excludes-{{ .resource }}
      expression: request.resource.group != '{{ .group }}' || request.resource.resource != '{{ .resource }}'
    {{- end }}
  {{- end }}
  {{- if has "UPDATE" (.operations | default list) }}
  matchConditions:
    - name: changes-evaluated-fields
      expression: |-
        {{- include "mcpg.matchCondition" (dict "policy" . "metadataGrowthThreshold" $metadataGrowthThreshold) | nindent 8 }}
  {{- end }}
{{- end }}
