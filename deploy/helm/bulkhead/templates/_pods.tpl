{{/* What the Pods are made of. */}}

{{- define "bulkhead.imageName" -}}
{{ .Values.image.repository }}:{{ toString (.Values.image.tag | default .Chart.AppVersion) }}{{ with .Values.image.digest }}@{{ . }}{{ end }}
{{- end }}

{{/* CRI-O refuses a name with no registry. It is added here, so that values kept from an earlier install get it too. */}}
{{- define "bulkhead.envoyImageName" -}}
{{- with .Values.envoy.image }}
{{- if hasPrefix "envoyproxy/" .repository }}docker.io/{{ end }}{{ .repository }}:{{ .tag }}{{ with .digest }}@{{ . }}{{ end }}
{{- end }}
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

{{/* OpenShift gives each namespace its own range of ids, and refuses others. Ids that the user chose stay. */}}
{{- define "bulkhead.podSecurityContext" -}}
{{- $context := .Values.podSecurityContext | default dict }}
{{- $choice := toString .Values.openShift }}
{{- if or (eq $choice "true") (and (ne $choice "false") (.Capabilities.APIVersions.Has "security.openshift.io/v1")) }}
{{- range list "runAsUser" "runAsGroup" "fsGroup" }}
{{- if eq (int (get $context .)) 65532 }}{{ $context = omit $context . }}{{ end }}
{{- end }}
{{- end }}
{{- toYaml $context }}
{{- end }}

{{/* Takes a quantity, such as 500m or 1Gi, and gives it as a plain number. */}}
{{- define "bulkhead.quantity" -}}
{{- $units := dict "m" 1e-3 "k" 1e3 "M" 1e6 "G" 1e9 "T" 1e12 "Ki" 1024 "Mi" 1048576 "Gi" 1073741824 "Ti" 1099511627776 }}
{{- $text := toString (. | default 0) }}
{{- $unit := regexFind "[a-zA-Z]+$" $text }}
{{- mulf (trimSuffix $unit $text) (get $units $unit | default 1) }}
{{- end }}

{{/* Envoy would start a worker for each of the node's cores, and every worker takes memory. Gateways' Envoys follow the same rule. */}}
{{- define "bulkhead.concurrency" -}}
{{- if .Values.envoy.concurrency }}
{{- .Values.envoy.concurrency }}
{{- else if not (regexMatch "--(concurrency|cpuset-threads)" (toJson .Values.envoy.extraArgs)) }}
{{- $limits := (.Values.envoy.resources).limits }}
{{- $bounds := list }}
{{- with ($limits).cpu }}{{ $bounds = append $bounds (include "bulkhead.quantity" . | ceil) }}{{ end }}
{{- with ($limits).memory }}{{ $bounds = append $bounds (divf (include "bulkhead.quantity" .) 134217728 | floor) }}{{ end }}
{{- with $bounds }}{{ max 1 (min (first .) (last .)) }}{{ end }}
{{- end }}
{{- end }}

{{/* What the two kinds of Pod have in common. */}}
{{- define "bulkhead.podSettings" -}}
{{- $values := (first .).Values }}
{{- $own := get $values (last .) -}}
securityContext:
  {{- include "bulkhead.podSecurityContext" (first .) | nindent 2 }}
enableServiceLinks: false
nodeSelector:
  {{- merge (dict) ($own.nodeSelector | default dict) (dict "kubernetes.io/os" "linux") | toYaml | nindent 2 }}
{{- range $field, $value := merge (pick $own "tolerations" "affinity" "priorityClassName") (pick $values "imagePullSecrets") }}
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
