{{/*
Named templates that take a list get the root context and a component: controller or envoy.
After `helm upgrade --reuse-values`, a value that an older chart lacked is absent, and must then act as its default.
*/}}

{{/* What every object's name starts with. */}}
{{- define "bulkhead.name" -}}
{{ .Values.fullnameOverride | default .Release.Name }}
{{- end }}

{{/*
Takes the root context, something that only one installation may have, and the remedy. Two aliases of this chart in one release
would overwrite each other in silence. `.Release` is the only thing that they share, so the claims are kept there.
*/}}
{{- define "bulkhead.claim" -}}
{{- $root := first . }}
{{- $key := printf "bulkhead: %s" (index . 1) }}
{{- with get $root.Release $key }}
{{- fail (printf "the subcharts %s and %s both have %s; %s" . $root.Chart.Name (index $ 1) (last $)) }}
{{- end }}
{{- $_ := set $root.Release $key $root.Chart.Name }}
{{- end }}

{{- define "bulkhead.checkSubchart" -}}
{{- if eq (toString .Values.enabled) "false" }}
{{- fail (printf "enabled=false has no effect by itself; give the dependency `condition: %s.enabled` in the parent's Chart.yaml" .Chart.Name) }}
{{- end }}
{{- include "bulkhead.claim" (list . (printf "the name %s" (include "bulkhead.name" .)) "set fullnameOverride on one of them") }}
{{- if eq (include "bulkhead.takesUnclassed" .) "true" }}
{{- if not (include "bulkhead.isShadow" .) }}
{{- include "bulkhead.claim" (list . "the objects with no class" "set ingressClass.takeUnclassed=false on one of them") }}
{{- end }}
{{- end }}
{{- end }}

{{- define "bulkhead.selector" -}}
app.kubernetes.io/name: bulkhead
app.kubernetes.io/instance: {{ include "bulkhead.name" (first .) | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "bulkhead.labels" -}}
{{ include "bulkhead.selector" . }}
app.kubernetes.io/version: {{ (first .).Chart.AppVersion | quote }}
{{- end }}

{{- define "bulkhead.metadata" -}}
name: {{ include "bulkhead.name" (first .) }}-{{ last . }}
namespace: {{ (first .).Release.Namespace | quote }}
labels:
  {{- include "bulkhead.labels" . | nindent 2 }}
{{- end }}

{{/* Not empty if the user brings the certificates. */}}
{{- define "bulkhead.ownCertificates" -}}
{{- with .Values.certificates }}
{{- if ne (empty .controllerSecret) (empty .envoySecret) }}
{{- fail "set both certificates.controllerSecret and certificates.envoySecret, or neither" }}
{{- end }}
{{- .controllerSecret }}
{{- end }}
{{- end }}

{{/* The configuration file: `config`, with what Gateways inherit and the values under `ingressNginx` that are set. */}}
{{- define "bulkhead.config" -}}
{{- $config := deepCopy (.Values.config | default dict) }}
{{- $_ := set $config "gateway" (include "bulkhead.gatewayConfig" . | fromYaml) }}
{{- range $key, $value := .Values.ingressNginx }}
{{- if $value }}
{{- $config = mergeOverwrite $config (dict "ingressNginx" (dict $key $value)) }}
{{- end }}
{{- end }}
{{- toYaml $config }}
{{- end }}
