{{/*
The items of .resources that the rules in .group can look up, as a JSON list. .group is the settings, or an item of
settings.policies. .definitions is the `customRules` of modules.yaml.
*/}}
{{- define "mcpg.customLookups" -}}
{{- $expressions := list -}}
{{- range concat (.group.variables | default list) (.group.matchConditions | default list) -}}
  {{- $expressions = append $expressions .expression -}}
{{- end -}}
{{- range .group.validations -}}
  {{- $expressions = concat $expressions (list .expression (.messageExpression | default "")) -}}
  {{- range .matchConditions }}{{ $expressions = append $expressions .expression }}{{ end -}}
{{- end -}}
{{- range .group.auditAnnotations }}{{ $expressions = append $expressions .valueExpression }}{{ end -}}

{{- /* A comment, a string and the name of a field are matched as a whole, so they equal no identifier. */ -}}
{{- $strings := `[bB]?[rR](?:""".*?"""|'''.*?'''|"[^"]*"|'[^']*')|"""(?:\\.|.)*?"""|'''(?:\\.|.)*?'''|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'` -}}
{{- $tokens := regexFindAll (printf `(?s)//[^\n]*|%s|\.\??\s*\w+|\w+` $strings) (join "\n" $expressions) -1 -}}
{{- range include "mcpg.labelRequirements" (dict "policy" .group "key" "namespaceSelector") | fromJsonArray -}}
  {{- range . -}}
    {{- if ne .key $.definitions.namespaceNameLabel }}{{ $tokens = append $tokens $.definitions.identifiers.Namespace }}{{ end -}}
  {{- end -}}
{{- end -}}

{{- $resources := list -}}
{{- range .resources }}{{ if has (get $.definitions.identifiers .kind) $tokens }}{{ $resources = append $resources . }}{{ end }}{{ end -}}
{{- toJson $resources -}}
{{- end -}}

{{/*
The selectors named .key in the `matchConstraints` and in the `matchResources` of .policy, as two JSON lists of
`matchExpressions` items. Kubewarden drops the `matchLabels` of a namespace selector.
*/}}
{{- define "mcpg.labelRequirements" -}}
{{- $selectors := list -}}
{{- range list .policy.matchConstraints .policy.matchResources -}}
  {{- $selector := get (. | default dict) $.key | default dict -}}
  {{- $requirements := $selector.matchExpressions | default list -}}
  {{- range $key, $value := $selector.matchLabels -}}
    {{- if kindIs "string" $value -}}
      {{- $requirements = append $requirements (dict "key" $key "operator" "In" "values" (list $value)) -}}
    {{- end -}}
  {{- end -}}
  {{- $selectors = append $selectors $requirements -}}
{{- end -}}
{{- toJson $selectors -}}
{{- end -}}

{{/*
The fields of the policy that runs .policy, which is an item of settings.policies, as a JSON object. Its webhook matches
at least the requests that the item does, and the module skips the others.
*/}}
{{- define "mcpg.customPolicy" -}}
{{- $definitions := .definitions -}}
{{- $rules := list -}}
{{- $auditedKinds := list -}}
{{- $isAuditable := .root.Values.auditScanner.enabled -}}
{{- $reserved := dict -}}
{{- range $rule := .policy.matchConstraints.resourceRules -}}
  {{- $shared := dict "scope" (.scope | default "*") -}}
  {{- range $key := list "apiGroups" "apiVersions" "operations" -}}
    {{- $_ := set $shared $key (ternary (list "*") (get $rule $key | uniq) (has "*" (get $rule $key))) -}}
  {{- end -}}
  {{- /* The API server rejects a webhook rule in which a wildcard overlaps another resource. */ -}}
  {{- range $resource := uniq .resources -}}
    {{- $rules = append $rules (merge (dict "resources" (list $resource)) $shared) -}}
    {{- $plural := splitList "/" $resource | first -}}
    {{- range $name, $module := $definitions.reserved -}}
      {{- $parts := splitn "." 2 $name -}}
      {{- if and (has $plural (list $parts._0 "*")) (or (has $parts._1 $shared.apiGroups) (has "*" $shared.apiGroups)) -}}
        {{- if ne $plural "*" -}}
          {{- fail (printf "The policy %s in settings.policies matches %s, which are sent only to %s, so that no outage can block them. Remove them from its resourceRules." $.policy.name $plural $module) -}}
        {{- end -}}
        {{- $_ := set $reserved $name (dict "resource" $parts._0 "group" $parts._1) -}}
      {{- end -}}
    {{- end -}}
    {{- /* The scanner skips a rule with a wildcard or without CREATE, and fails on a subresource. */ -}}
    {{- if and (has "CREATE" $shared.operations) (not (has "*" (concat $shared.apiGroups $shared.apiVersions (list $plural)))) -}}
      {{- if ne $plural $resource }}{{ $isAuditable = false }}{{ end -}}
      {{- range $shared.apiGroups }}{{ $auditedKinds = append $auditedKinds (dict "group" . "resource" $plural) }}{{ end -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- if not $isAuditable }}{{ $auditedKinds = list }}{{ end -}}

{{- $slug := regexReplaceAll "[^a-z0-9]+" (lower .policy.name) "-" | trunc 60 | trimAll "-" -}}
{{- if ne $slug .policy.name }}{{ $slug = print $slug "-" (sha256sum .policy.name | trunc 8) }}{{ end -}}
{{- $namespaceRequirements := include "mcpg.labelRequirements" (dict "policy" .policy "key" "namespaceSelector") | fromJsonArray -}}
{{- range concat (first $namespaceRequirements) (last $namespaceRequirements) -}}
  {{- if and (eq .key $definitions.customRules.namespaceNameLabel) (eq .operator "In") -}}
    {{- range .values -}}
      {{- if has . $.excludedNamespaces -}}
        {{- fail (printf "The policy %s in settings.policies selects the namespace %s, whose objects are not sent to it. Remove the namespace from its selector, or set modules.%s.excludedNamespaces to a list without it." $.policy.name . $definitions.customRules.module) -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- /* A policy that can only warn must not block requests during an outage. */ -}}
{{- $canDeny := or .policy.auditAnnotations (has "Deny" (.policy.validationActions | default (list "Deny"))) -}}
{{- range .policy.validations }}{{ if eq (.level | default "") "deny" }}{{ $canDeny = true }}{{ end }}{{ end -}}
{{- range $id, $level := .root.Values.settings.rules -}}
  {{- if and (eq (toString $level) "deny") (or (hasPrefix "custom" $id) (hasPrefix "*" $id)) }}{{ $canDeny = true }}{{ end -}}
{{- end -}}
{{- /* The old object can match one selector and the new object the other, so the two cannot be merged. */ -}}
{{- $objectRequirements := include "mcpg.labelRequirements" (dict "policy" .policy "key" "objectSelector") | fromJsonArray -}}
{{- $settings := pick .root.Values.settings "rules" "exceptions" -}}
{{- $lookups := dict "group" .policy "resources" .resources "definitions" $definitions.customRules -}}
{{- toJson (dict
  "suffix" (print "-policy-" $slug)
  "settings" (set $settings "policies" (list .policy))
  "rules" $rules
  "reservedKinds" (values $reserved)
  "matchPolicy" (.policy.matchConstraints.matchPolicy | default "Equivalent")
  "namespaceRequirements" (concat (first $namespaceRequirements) (last $namespaceRequirements))
  "objectRequirements" (last $objectRequirements | default (first $objectRequirements))
  "failurePolicy" (ternary "Ignore" (.policy.failurePolicy | default "Fail") (not $canDeny))
  "auditedKinds" $auditedKinds
  "backgroundAudit" (not (empty $auditedKinds))
  "contextAwareResources" (include "mcpg.customLookups" $lookups | fromJsonArray)
) -}}
{{- end -}}
