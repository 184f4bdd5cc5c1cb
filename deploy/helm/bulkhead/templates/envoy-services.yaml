{{- $self := list . "envoy" }}
{{- $service := .Values.envoy.service -}}
apiVersion: v1
kind: Service
metadata:
  {{- include "bulkhead.metadata" $self | nindent 2 }}
    {{- range $label, $value := $service.labels }}
    {{- if not (hasKey (include "bulkhead.labels" $self | fromYaml) $label) }}
    {{ quote $label }}: {{ quote $value }}
    {{- end }}
    {{- end }}
  {{- with $service.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ $service.type }}
  {{- include "bulkhead.ipFamilies" . | nindent 2 }}
  {{- if ne $service.type "ClusterIP" }}
  externalTrafficPolicy: {{ $service.externalTrafficPolicy }}
  {{- end }}
  {{- range $field, $value := pick $service "loadBalancerClass" "loadBalancerSourceRanges" "loadBalancerIP" "externalIPs" }}
  {{- if $value }}
  {{- dict $field $value | toYaml | nindent 2 }}
  {{- end }}
  {{- end }}
  selector:
    {{- include "bulkhead.selector" $self | nindent 4 }}
  ports:
    {{- range $name, $port := $service.ports }}
    - name: {{ $name }}
      port: {{ $port }}
      targetPort: {{ $name }}
      {{- with get $service.nodePorts $name }}
      nodePort: {{ . }}
      {{- end }}
    {{- end }}
    {{- range include "bulkhead.streamPorts" $ | fromYamlArray }}
    - { name: {{ .name }}, protocol: {{ .protocol }}, port: {{ .port }}, targetPort: {{ .name }} }
    {{- end }}
---
# A Service of its own, so that the load balancer does not publish the stats.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "bulkhead.name" . }}-stats
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "bulkhead.labels" $self | nindent 4 }}
spec:
  clusterIP: None
  {{- include "bulkhead.ipFamilies" . | nindent 2 }}
  selector:
    {{- include "bulkhead.selector" $self | nindent 4 }}
  ports:
    - { name: metrics, port: 8002, targetPort: metrics }
