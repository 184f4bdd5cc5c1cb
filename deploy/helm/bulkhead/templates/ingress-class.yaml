{{- if .Values.ingressClass.create }}
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata:
  name: {{ include "bulkhead.className" . | quote }}
  labels:
    {{- include "bulkhead.labels" (list . "controller") | nindent 4 }}
  annotations:
    bulkhead.dev/takes-unclassed: {{ include "bulkhead.takesUnclassed" . | quote }}
    {{- if not (include "bulkhead.isShadow" .) }}
    bulkhead.dev/installation: {{ .Release.Namespace }}/{{ include "bulkhead.name" . }}-controller
    {{- end }}
spec:
  controller: bulkhead.dev/ingress-controller
{{- end }}
