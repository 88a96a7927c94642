{{/* Fails, with a line for each, if the settings have a key, a rule or a kind that no enabled module applies. */}}
{{- define "mcpg.validateSettings" -}}
{{- $definitions := .Files.Get "modules.yaml" | fromYaml -}}
{{- $settings := .Values.settings | default dict -}}
{{- $enabled := dict -}}
{{- range include "mcpg.modules" . | fromJsonArray }}{{ $_ := set $enabled .name . }}{{ end -}}
{{- $errors := list -}}

{{- range $key, $value := $settings -}}
  {{- $setting := get $definitions.settings $key -}}
  {{- if and $setting (or $value (and $setting.appliesWhenEmpty (not (kindIs "invalid" $value)))) -}}
    {{- $arguments := dict "subject" (print "settings." $key) "modules" $setting.modules "enabled" $enabled -}}
    {{- $errors = append $errors (include "mcpg.disabledModuleError" $arguments) -}}
  {{- end -}}
{{- end -}}

{{- $customIds := list -}}
{{- range $index, $validation := $settings.validations -}}
  {{- $customIds = append $customIds (.id | default (print $definitions.customRules.idPrefix $index)) -}}
  {{- with $module := get $enabled $definitions.customRules.module -}}
    {{- range $validation.kinds -}}
      {{- if not (include "mcpg.isKindSent" (dict "selector" . "kinds" $module.kinds)) -}}
        {{- $errors = append $errors (printf "settings.validations[%d] names the kind %s, which is not sent to %s. Add it to modules.%s.kinds, with `kind` if its resource name is not a regular plural." $index . $module.name $module.name) -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
{{- end -}}

{{- $policyNames := list -}}
{{- range $settings.policies -}}
  {{- if has .name $policyNames -}}
    {{- fail (printf "settings.policies has several items named %s. Give each a unique name." .name) -}}
  {{- else if not .matchConstraints.resourceRules -}}
    {{- fail (printf "The policy %s in settings.policies matches no request. Add a rule to its matchConstraints.resourceRules." .name) -}}
  {{- end -}}
  {{- $policyNames = append $policyNames .name -}}
  {{- $idPrefix := print $definitions.customRules.idPrefix .name "." -}}
  {{- range $index, $validation := .validations }}{{ $customIds = append $customIds (.id | default (print $idPrefix $index)) }}{{ end -}}
  {{- range .auditAnnotations }}{{ $customIds = append $customIds (print $idPrefix .key) }}{{ end -}}
{{- end -}}

{{- range include "mcpg.configuredRuleIds" . | fromJsonArray -}}
  {{- if hasKey $definitions.rules . -}}
    {{- $arguments := dict "subject" (print "The rule " .) "modules" (get $definitions.rules .) "enabled" $enabled -}}
    {{- $errors = append $errors (include "mcpg.disabledModuleError" $arguments) -}}
  {{- else if and (hasPrefix $definitions.customRules.idPrefix .) (not (has . $customIds)) -}}
    {{- $errors = append $errors (printf "The rule %s is not the id of a validation in settings.validations or settings.policies." .) -}}
  {{- end -}}
{{- end -}}

{{- with compact $errors -}}
  {{- fail (printf "No enabled module would apply these settings. Correct or remove them:\n- %s" (join "\n- " .)) -}}
{{- end -}}
{{- end -}}

{{/* An error about .subject, or nothing if one of .modules is a key of .enabled. */}}
{{- define "mcpg.disabledModuleError" -}}
{{- $isApplied := false -}}
{{- range .modules }}{{ if hasKey $.enabled . }}{{ $isApplied = true }}{{ end }}{{ end -}}
{{- if not $isApplied }}{{ .subject }} requires modules.{{ join ".enabled or modules." .modules }}.enabled.{{ end -}}
{{- end -}}

{{/* The rule ids that `rules` and `exceptions` name, as a JSON list. */}}
{{- define "mcpg.configuredRuleIds" -}}
{{- $settings := .Values.settings | default dict -}}
{{- $ids := list -}}
{{- range $id, $level := $settings.rules }}{{ if and $level (ne $id "*") }}{{ $ids = append $ids $id }}{{ end }}{{ end -}}
{{- range $settings.exceptions }}{{ $ids = append $ids .rule }}{{ end -}}
{{- toJson (uniq $ids) -}}
{{- end -}}

{{/*
Renders `true` if .selector, which is `Kind` or `group/Kind`, matches an item of .kinds. An item without `kind` matches
if its resource name is a regular plural of the selector's kind.
*/}}
{{- define "mcpg.isKindSent" -}}
{{- $kind := splitList "/" .selector | last -}}
{{- $singular := lower $kind -}}
{{- $plurals := list $singular (print $singular "s") (print $singular "es") (regexReplaceAll "y$" $singular "ies") -}}
{{- range .kinds -}}
  {{- $matchesKind := ternary (has (replace "-" "" .resource) $plurals) (eq .kind $kind) (empty .kind) -}}
  {{- if and $matchesKind (has $.selector (list $kind (printf "%s/%s" .group $kind))) }}true{{ end -}}
{{- end -}}
{{- end -}}
