{{- if include "bulkhead.servesGateways" . }}
{{- $class := .Values.gateway.class }}
{{- $hasApi := .Capabilities.APIVersions.Has "gateway.networking.k8s.io/v1/GatewayClass" }}
{{- if or (eq (toString $class.create) "true") (and (eq (toString $class.create) "auto") $hasApi (not (include "bulkhead.isShadow" .))) }}
apiVersion: gateway.networking.k8s.io/v1
kind: GatewayClass
metadata:
  name: {{ include "bulkhead.gatewayClassName" . | quote }}
  labels:
    {{- include "bulkhead.labels" (list . "controller") | nindent 4 }}
spec:
  controllerName: {{ include "bulkhead.gatewayController" . | quote }}
  {{- with $class.parameters }}
  parametersRef:
    group: bulkhead.dev
    kind: GatewayParameters
    name: {{ quote . }}
    namespace: {{ $.Release.Namespace | quote }}
  {{- end }}
{{- end }}
{{- end }}
