{{- /* What users need for `bulkhead status` and `bulkhead wait`. Nothing here allows a write. */}}
{{- if .Values.rbac.create }}
{{- $prefix := printf "%s:%s" .Release.Namespace (include "bulkhead.name" .) }}
{{- $labels := include "bulkhead.labels" (list . "controller") }}
{{- $groups := dig "settingsReaders" (list "system:authenticated") .Values.rbac }}
{{- if and (dig "aggregateToView" true .Values.rbac) (not .Values.watchNamespaces) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $prefix }}:view
  labels:
    {{- $labels | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - { apiGroups: [projectcontour.io], resources: [httpproxies, tlscertificatedelegations, extensionservices], verbs: [get, list, watch] }
  - { apiGroups: [bulkhead.dev], resources: [routepolicies, gatewayparameters, hostgrants], verbs: [get, list, watch] }
  - apiGroups: [gateway.networking.k8s.io]
    resources: [gatewayclasses, gateways, listenersets, httproutes, grpcroutes, tlsroutes, tcproutes, udproutes, backendtlspolicies, referencegrants]
    verbs: [get, list, watch]
{{- end }}
{{- if and $groups (not (include "bulkhead.isShadow" .)) }}
{{- range $kind := .Values.watchNamespaces | empty | ternary (list "Role" "ClusterRole") (list "Role") }}
{{- range $suffix := list "" "Binding" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}{{ $suffix }}
metadata:
  name: {{ $prefix }}:settings-readers
  {{- if eq $kind "Role" }}
  namespace: {{ $.Release.Namespace | quote }}
  {{- end }}
  labels:
    {{- $labels | nindent 4 }}
{{- if $suffix }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: {{ $prefix }}:settings-readers
subjects:
  {{- range $groups }}
  - { apiGroup: rbac.authorization.k8s.io, kind: Group, name: {{ quote . }} }
  {{- end }}
{{- else if eq $kind "Role" }}
rules:
  - { apiGroups: [""], resources: [configmaps], resourceNames: [{{ include "bulkhead.name" $ }}-controller-settings], verbs: [get] }
  - { apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [{{ include "bulkhead.name" $ }}-controller, {{ include "bulkhead.name" $ }}-controller-settings], verbs: [get] }
{{- else }}
rules:
  - { apiGroups: [networking.k8s.io], resources: [ingressclasses], verbs: [list] }
  - { apiGroups: [gateway.networking.k8s.io], resources: [gatewayclasses], verbs: [list] }
{{- end }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
