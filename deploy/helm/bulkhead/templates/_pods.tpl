{{/* What the Pods are made of. */}}

{{- define "bulkhead.imageName" -}}
{{ .Values.image.repository }}:{{ toString (.Values.image.tag | default .Chart.AppVersion) }}
{{- end }}

{{- define "bulkhead.image" -}}
image: {{ include "bulkhead.imageName" . | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
{{- end }}

{{- define "bulkhead.containerSecurity" -}}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]
{{- end }}

{{- define "bulkhead.fieldEnv" -}}
- name: {{ first . }}
  valueFrom:
    fieldRef:
      fieldPath: {{ last . }}
{{- end }}

{{/* What the two kinds of Pod have in common. */}}
{{- define "bulkhead.podSettings" -}}
{{- $values := (first .).Values }}
{{- $own := get $values (last .) -}}
securityContext:
  {{- toYaml $values.podSecurityContext | nindent 2 }}
enableServiceLinks: false
{{- range $field, $value := merge (pick $own "nodeSelector" "tolerations" "affinity" "priorityClassName") (pick $values "imagePullSecrets") }}
{{- if $value }}
{{ dict $field $value | toYaml }}
{{- end }}
{{- end }}
{{- if $own.topologySpreadConstraints }}
topologySpreadConstraints:
  {{- toYaml $own.topologySpreadConstraints | nindent 2 }}
{{- else }}
topologySpreadConstraints:
  {{- range $key := list "kubernetes.io/hostname" "topology.kubernetes.io/zone" }}
  - topologyKey: {{ $key }}
    maxSkew: 1
    whenUnsatisfiable: ScheduleAnyway
    labelSelector:
      matchLabels:
        {{- include "bulkhead.selector" $ | nindent 8 }}
  {{- end }}
{{- end }}
{{- end }}
