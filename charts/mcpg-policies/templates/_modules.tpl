{{/*
The enabled modules, as a JSON list. Each item is the module's entry in modules.yaml, merged with its values.
`kinds` lists every kind and version that is sent to the module, and `auditedKinds` those that the scanner audits.
*/}}
{{- define "mcpg.modules" -}}
{{- $definitions := .Files.Get "modules.yaml" | fromYaml -}}
{{- $enabled := list -}}
{{- range $name, $values := .Values.modules -}}
  {{- if and $values $values.enabled -}}
    {{- $module := get $definitions.modules $name | deepCopy -}}
    {{- $excluded := $values.excludedNamespaces -}}
    {{- if $module.matchesAnyKind -}}
      {{- $arguments := dict "name" $name "kinds" $values.kinds "definitions" $definitions -}}
      {{- $settings := $.Values.settings | default dict -}}
      {{- /* An item of settings.policies has its own resource rules. */ -}}
      {{- if or $values.kinds (ne $name $definitions.customRules.module) $settings.validations (not $settings.policies) -}}
        {{- $_ := set $module "kinds" (include "mcpg.configuredKinds" $arguments | fromJsonArray) -}}
      {{- end -}}
      {{- /* The module may match pods or leases, which the control plane must be able to write during an outage. */ -}}
      {{- if kindIs "invalid" $excluded }}{{ $excluded = list "kube-system" }}{{ end -}}
    {{- end -}}
    {{- $_ := set $module "auditedKinds" (include "mcpg.auditedKinds" (dict "root" $ "module" $module) | fromJsonArray) -}}
    {{- $_ = set $module "name" $name -}}
    {{- $_ = set $module "digest" $values.digest -}}
    {{- $_ = set $module "mode" ($values.mode | default $.Values.mode) -}}
    {{- $_ = set $module "excludedNamespaces" $excluded -}}
    {{- $enabled = append $enabled $module -}}
  {{- end -}}
{{- end -}}
{{- if not $enabled -}}
  {{- fail "No module is enabled. Set modules.<name>.enabled for at least one." -}}
{{- end -}}
{{- toJson $enabled -}}
{{- end -}}

{{/* Converts .kinds from the format of values.yaml to the format of modules.yaml. */}}
{{- define "mcpg.configuredKinds" -}}
{{- if not .kinds -}}
  {{- fail (printf "modules.%s.kinds is empty. List the kinds that the module should evaluate, such as [{apiVersion: mcpg.dev/v1alpha1, resource: mcpggateways}]." .name) -}}
{{- end -}}
{{- $kinds := list -}}
{{- range .kinds -}}
  {{- $group := ternary (dir .apiVersion) "" (contains "/" .apiVersion) -}}
  {{- with get $.definitions.reserved (printf "%s.%s" .resource $group) -}}
    {{- fail (printf "modules.%s.kinds lists a kind that is sent only to %s, so that no outage can block it. Remove it." $.name .) -}}
  {{- end -}}
  {{- $kinds = append $kinds (dict "kind" (.kind | default "") "group" $group "version" (base .apiVersion) "resource" .resource) -}}
{{- end -}}
{{- toJson $kinds -}}
{{- end -}}

{{/*
The kinds of .module that the scanner audits, in one version each. The scanner skips a whole policy if the cluster does
not serve one of its kinds, so this selects the served ones. If Helm sees none, as in `helm template`, it selects the
current version of each kind that is not optional.
*/}}
{{- define "mcpg.auditedKinds" -}}
{{- $unserved := .root.Values.unserved | default list -}}
{{- $served := list -}}
{{- $assumed := list -}}
{{- range .module.kinds -}}
  {{- $apiVersion := printf "%s/%s" .group .version -}}
  {{- if not (or (has .kind $unserved) (has $apiVersion $unserved)) -}}
    {{- /* Helm identifies a served kind by its name, which the values need not give. */ -}}
    {{- if or $.module.matchesAnyKind ($.root.Capabilities.APIVersions.Has (printf "%s/%s" $apiVersion .kind)) -}}
      {{- $served = append $served . -}}
    {{- end -}}
    {{- if not .optional }}{{ $assumed = append $assumed . }}{{ end -}}
  {{- end -}}
{{- end -}}
{{- $byResource := dict -}}
{{- range $served | default $assumed | reverse }}{{ $_ := set $byResource (printf "%s.%s" .resource .group) . }}{{ end -}}
{{- $kinds := list -}}
{{- range $byResource }}{{ $kinds = append $kinds . }}{{ end -}}
{{- toJson (ternary $kinds list .root.Values.auditScanner.enabled) -}}
{{- end -}}

{{/*
The policies of the enabled modules, as a JSON list. Each item is its module, with the policy's `suffix`, `settings`,
`failurePolicy` and `backgroundAudit`, and either its `kinds` and `operations` or the fields of `mcpg.customPolicy`.
*/}}
{{- define "mcpg.policies" -}}
{{- $definitions := .Files.Get "modules.yaml" | fromYaml -}}
{{- $settings := .Values.settings | default dict -}}
{{- $policies := list -}}
{{- range $module := include "mcpg.modules" . | fromJsonArray -}}
  {{- $mainKinds := .auditedKinds | default .kinds -}}
  {{- $otherKinds := list -}}
  {{- range .kinds }}{{ if not (has . $mainKinds) }}{{ $otherKinds = append $otherKinds . }}{{ end }}{{ end -}}
  {{- $writes := list "CREATE" "UPDATE" -}}
  {{- $main := dict "suffix" "" "kinds" $mainKinds "operations" $writes "backgroundAudit" (not (empty .auditedKinds)) -}}
  {{- $unaudited := dict "suffix" "-unaudited" "kinds" $otherKinds "operations" $writes "backgroundAudit" false -}}
  {{- /* No outage may block a deletion, because that would also block the deletion of its namespace. */ -}}
  {{- $deletion := dict "suffix" "-delete" "kinds" .deletionKinds "operations" (list "DELETE") "backgroundAudit" false "failurePolicy" "Ignore" -}}
  {{- $candidates := list $main $unaudited $deletion -}}
  {{- $_ := set $module "settings" (omit $settings "policies") -}}
  {{- if eq .name $definitions.customRules.module -}}
    {{- $resources := .contextAwareResources -}}
    {{- range $settings.policies -}}
      {{- $arguments := dict "root" $ "policy" . "resources" $resources "excludedNamespaces" $module.excludedNamespaces "definitions" $definitions -}}
      {{- $candidates = append $candidates (include "mcpg.customPolicy" $arguments | fromJson) -}}
    {{- end -}}
    {{- $lookups := dict "group" $settings "resources" $resources "definitions" $definitions.customRules -}}
    {{- $_ = set $module "contextAwareResources" (include "mcpg.customLookups" $lookups | fromJsonArray) -}}
  {{- end -}}
  {{- range $policy := $candidates -}}
    {{- if or $policy.kinds $policy.rules -}}
      {{- range $key, $value := $module }}{{ if not (hasKey $policy $key) }}{{ $_ := set $policy $key $value }}{{ end }}{{ end -}}
      {{- $policies = append $policies $policy -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- toJson $policies -}}
{{- end -}}

{{/* The kinds that are sent to a module in protect mode, as a JSON list. */}}
{{- define "mcpg.protectedKinds" -}}
{{- $kinds := list -}}
{{- range include "mcpg.modules" . | fromJsonArray -}}
  {{- if eq .mode "protect" }}{{ $kinds = concat $kinds .kinds }}{{ end -}}
{{- end -}}
{{- toJson $kinds -}}
{{- end -}}
