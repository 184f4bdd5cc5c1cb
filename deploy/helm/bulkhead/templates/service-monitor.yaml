{{- if .Values.serviceMonitor.enabled }}
{{- range $component, $path := dict "controller" "/metrics" "envoy" "/stats/prometheus" }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "bulkhead.metadata" (list $ $component) | nindent 2 }}
    {{- with $.Values.serviceMonitor.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  selector:
    matchLabels:
      {{- include "bulkhead.selector" (list $ $component) | nindent 6 }}
  endpoints:
    - port: metrics
      path: {{ $path }}
      interval: {{ $.Values.serviceMonitor.interval }}
      # Otherwise an object's namespace would be replaced by Bulkhead's own.
      honorLabels: true
{{- end }}
{{- end }}
