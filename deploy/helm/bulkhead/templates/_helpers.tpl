{{/* Those that take a list get the root context and a component: controller or envoy. */}}

{{- define "bulkhead.selector" -}}
app.kubernetes.io/name: bulkhead
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "bulkhead.labels" -}}
{{ include "bulkhead.selector" . }}
app.kubernetes.io/version: {{ (first .).Chart.AppVersion | quote }}
{{- end }}

{{- define "bulkhead.metadata" -}}
name: {{ (first .).Release.Name }}-{{ last . }}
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

{{/* The configuration file: `config`, with the values under `ingressNginx` that are set. */}}
{{- define "bulkhead.config" -}}
{{- $config := deepCopy (.Values.config | default dict) }}
{{- range $key, $value := .Values.ingressNginx }}
{{- if $value }}
{{- $config = mergeOverwrite $config (dict "ingressNginx" (dict $key $value)) }}
{{- end }}
{{- end }}
{{- toYaml $config }}
{{- end }}
