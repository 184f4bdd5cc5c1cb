{{- if .Values.networkPolicy.enabled }}
{{- range $component := list "controller" "envoy" }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "bulkhead.metadata" (list $ $component) | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "bulkhead.selector" (list $ $component) | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{ port: metrics }]
      {{- with $.Values.networkPolicy.metricsFrom }}
      from:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    {{- if eq $component "envoy" }}
    - ports: [{ port: http }, { port: https }]
    {{- range include "bulkhead.streamPorts" $ | fromYamlArray }}
    - ports: [{ protocol: {{ .protocol }}, port: {{ .name }} }]
    {{- end }}
    {{- else }}
    - ports: [{ port: xds }]
      {{- /* No selector matches a Pod on the node's network. mTLS still keeps others out. */}}
      {{- if not $.Values.envoy.hostNetwork }}
      from:
        {{- range list "controller" "envoy" }}
        - podSelector:
            matchLabels:
              {{- include "bulkhead.selector" (list $ .) | nindent 14 }}
        {{- end }}
        {{- if include "bulkhead.servesGateways" $ }}
        - namespaceSelector: {}
          podSelector:
            matchExpressions: [{ key: bulkhead.dev/gateway, operator: Exists }]
        {{- end }}
      {{- end }}
    {{- end }}
{{- end }}
{{- end }}
