{{- range $component := list "controller" "envoy" }}
{{- $own := get $.Values $component }}
{{- /* A DaemonSet's Pods are not evicted, so a budget would do nothing. */}}
{{- if and $own.disruptionBudget.enabled (ne (toString $own.kind) "DaemonSet") }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "bulkhead.metadata" (list $ $component) | nindent 2 }}
spec:
  maxUnavailable: {{ $own.disruptionBudget.maxUnavailable }}
  selector:
    matchLabels:
      {{- include "bulkhead.selector" (list $ $component) | nindent 6 }}
{{- end }}
{{- end }}

{{- with .Values.envoy.autoscaling }}
{{- if .enabled }}
{{- if eq $.Values.envoy.kind "DaemonSet" }}
{{- fail "envoy.autoscaling needs envoy.kind=Deployment" }}
{{- end }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  {{- include "bulkhead.metadata" (list $ "envoy") | nindent 2 }}
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: {{ include "bulkhead.name" $ }}-envoy }
  minReplicas: {{ .minReplicas }}
  maxReplicas: {{ .maxReplicas }}
  metrics:
    - type: ContainerResource
      containerResource:
        container: envoy
        name: cpu
        target: { type: Utilization, averageUtilization: {{ .targetCPUUtilizationPercentage }} }
{{- end }}
{{- end }}
