{{/* Which objects this release serves. */}}

{{- define "bulkhead.className" -}}
{{ .Values.ingressClass.name | default (include "bulkhead.name" .) }}
{{- end }}

{{/*
"true" or "false". Two releases that both served an object would fight over its status,
so the first one marks its IngressClass, and keeps its choice through upgrades.
*/}}
{{- define "bulkhead.takesUnclassed" -}}
{{- $class := .Values.ingressClass }}
{{- if eq (toString (.Values.contour).mode) "ownClass" }}
{{- false }}
{{- else if ne (toString $class.takeUnclassed) "auto" }}
{{- $class.takeUnclassed }}
{{- else if (.Values.contour).mode }}
{{- true }}
{{- else if $class.name }}
{{- has $class.name (list "bulkhead" "contour") }}
{{- else if not $class.create }}
{{- true }}
{{- else }}
{{- $own := "" }}
{{- $isFree := true }}
{{- range (lookup "networking.k8s.io/v1" "IngressClass" "" "").items }}
{{- $mark := dig "metadata" "annotations" "bulkhead.dev/takes-unclassed" "" . }}
{{- if eq .metadata.name (include "bulkhead.name" $) }}{{ $own = $mark }}{{ else if eq $mark "true" }}{{ $isFree = false }}{{ end }}
{{- end }}
{{- $own | default (toString $isFree) }}
{{- end }}
{{- end }}

{{/*
The value of --unclassed-ingresses, or nothing for a release that does not take unclassed objects. Another controller may be serving
the Ingresses with no class, so a new install ignores them where it finds one. An upgrade keeps the choice of the running controller.
*/}}
{{- define "bulkhead.unclassedIngresses" -}}
{{- if ne (include "bulkhead.takesUnclassed" .) "true" }}
{{- else if or (ne (toString .Values.ingressClass.takeUnclassed) "auto") (.Values.contour).mode }}
{{- "takeOver" }}
{{- else }}
{{- $running := toJson (lookup "apps/v1" "Deployment" .Release.Namespace (printf "%s-controller" (include "bulkhead.name" .))).spec }}
{{- if and .Release.IsUpgrade (contains "--default-classes" $running) }}
{{- regexFind "--unclassed-ingresses=[a-zA-Z]+" $running | trimPrefix "--unclassed-ingresses=" | default "serve" }}
{{- else }}
{{- $classes := lookup "networking.k8s.io/v1" "IngressClass" "" "" }}
{{- /* `helm template` finds no list at all, and leaves the choice to the controller. */}}
{{- $mode := empty $classes | ternary "auto" "serve" }}
{{- range $classes.items }}
{{- $takesThem := eq (dig "metadata" "annotations" "bulkhead.dev/takes-unclassed" "" .) "true" }}
{{- $isForeign := ne (dig "spec" "controller" "" .) "bulkhead.dev/ingress-controller" }}
{{- if and (ne .metadata.name (include "bulkhead.className" $)) (or $isForeign $takesThem) }}{{ $mode = "ignore" }}{{ end }}
{{- end }}
{{- $mode }}
{{- end }}
{{- end }}
{{- end }}

{{/* Not empty if the release serves Gateway API. After --reuse-values, there may be no such values at all. */}}
{{- define "bulkhead.servesGateways" -}}
{{- $enabled := toString (.Values.gateway).enabled }}
{{- if or (eq $enabled "true") (and (eq $enabled "auto") (not .Values.watchNamespaces)) }}true{{ end }}
{{- end }}

{{- define "bulkhead.gatewayClassName" -}}
{{ ((.Values.gateway).class).name | default (include "bulkhead.name" .) }}
{{- end }}

{{/* Two releases with one name would both provision each Gateway. A class's cannot be changed, so it keeps the one it has. */}}
{{- define "bulkhead.gatewayController" -}}
{{- $name := ((.Values.gateway).class).controllerName | default (dig "gateway" "controllerName" "" (.Values.config | default dict)) }}
{{- if and (not $name) (.Capabilities.APIVersions.Has "gateway.networking.k8s.io/v1/GatewayClass") }}
{{- $class := lookup "gateway.networking.k8s.io/v1" "GatewayClass" "" (include "bulkhead.gatewayClassName" .) }}
{{- if eq (dig "metadata" "annotations" "meta.helm.sh/release-name" "" $class) .Release.Name }}{{ $name = $class.spec.controllerName }}{{ end }}
{{- end }}
{{- $own := printf "bulkhead.dev/gateway-controller/%s/%s" .Release.Namespace (include "bulkhead.name" .) }}
{{- $name | default (eq (include "bulkhead.takesUnclassed" .) "true" | ternary "bulkhead.dev/gateway-controller" $own) }}
{{- end }}
