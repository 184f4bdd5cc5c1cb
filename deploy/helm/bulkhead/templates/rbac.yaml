{{- /* Takes the root context, a name, a namespace (empty for the whole cluster) and the rules. */}}
{{- define "bulkhead.grant" }}
{{- $kind := .namespace | empty | ternary "ClusterRole" "Role" }}
{{- range $suffix := list "" "Binding" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}{{ $suffix }}
metadata:
  name: {{ $.root.Release.Namespace }}:{{ include "bulkhead.name" $.root }}:{{ $.name }}
  {{- with $.namespace }}
  namespace: {{ quote . }}
  {{- end }}
  labels:
    {{- include "bulkhead.labels" (list $.root "controller") | nindent 4 }}
{{- if $suffix }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: {{ $.root.Release.Namespace }}:{{ include "bulkhead.name" $.root }}:{{ $.name }}
subjects:
  - kind: ServiceAccount
    name: {{ include "bulkhead.name" $.root }}-controller
    namespace: {{ $.root.Release.Namespace | quote }}
{{- else }}
rules:
  {{- include (printf "bulkhead.rules.%s" $.name) $.root | nindent 2 }}
{{- end }}
{{- end }}
{{- end }}

{{- define "bulkhead.rules.watch" -}}
- { apiGroups: [projectcontour.io], resources: [httpproxies, tlscertificatedelegations, extensionservices], verbs: [get, list, watch] }
- { apiGroups: [networking.k8s.io], resources: [ingresses], verbs: [get, list, watch] }
- { apiGroups: [bulkhead.dev], resources: [routepolicies], verbs: [get, list, watch] }
- { apiGroups: [""], resources: [services, secrets, configmaps], verbs: [get, list, watch] }
- { apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list, watch] }
{{- if not (include "bulkhead.isShadow" .) }}
- { apiGroups: [projectcontour.io], resources: [httpproxies/status, extensionservices/status], verbs: [patch] }
- { apiGroups: [networking.k8s.io], resources: [ingresses/status], verbs: [patch] }
- { apiGroups: [bulkhead.dev], resources: [routepolicies/status], verbs: [patch] }
- { apiGroups: [""], resources: [events], verbs: [create] }
{{- end }}
{{- end }}

{{- define "bulkhead.rules.namespaces" -}}
- { apiGroups: [""], resources: [namespaces], verbs: [list, watch] }
{{- end }}

{{- define "bulkhead.rules.host-grants" -}}
- { apiGroups: [bulkhead.dev], resources: [hostgrants], verbs: [get, list, watch] }
{{- if not (include "bulkhead.isShadow" .) }}
- { apiGroups: [bulkhead.dev], resources: [hostgrants/status], verbs: [patch] }
{{- end }}
{{- end }}

{{- define "bulkhead.rules.ingress-classes" -}}
- { apiGroups: [networking.k8s.io], resources: [ingressclasses], verbs: [list] }
{{- end }}

{{- define "bulkhead.rules.gateway-classes" -}}
- { apiGroups: [gateway.networking.k8s.io], resources: [gatewayclasses], verbs: [get, list, watch] }
- { apiGroups: [gateway.networking.k8s.io], resources: [gatewayclasses/status], verbs: [patch] }
- { apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], verbs: [list, watch] }
{{- end }}

{{- define "bulkhead.rules.gateways" -}}
{{- $withStatus := list "gateways" "listenersets" "httproutes" "grpcroutes" "tlsroutes" "tcproutes" "udproutes" "backendtlspolicies" -}}
- { apiGroups: [gateway.networking.k8s.io], resources: [{{ join ", " $withStatus }}, referencegrants], verbs: [get, list, watch] }
- { apiGroups: [gateway.networking.k8s.io], resources: [{{ join "/status, " $withStatus }}/status], verbs: [patch] }
- { apiGroups: [bulkhead.dev], resources: [gatewayparameters], verbs: [list, watch] }
{{- if and .Values.gateway.provision (not (include "bulkhead.isShadow" .)) }}
- { apiGroups: [""], resources: [services, secrets, serviceaccounts], verbs: [get, list, watch, create, patch, delete] }
- { apiGroups: [apps], resources: [deployments], verbs: [get, list, watch, create, patch, delete] }
- { apiGroups: [autoscaling], resources: [horizontalpodautoscalers], verbs: [get, list, watch, create, patch, delete] }
- { apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [get, list, watch, create, patch, delete] }
- { apiGroups: [""], resources: [pods], verbs: [list, watch] }
{{- end }}
{{- end }}

{{- define "bulkhead.rules.own" -}}
- { apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, list, watch, create, patch, delete] }
- { apiGroups: [""], resources: [services], verbs: [list, watch] }
- { apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list, watch] }
- { apiGroups: [projectcontour.io], resources: [contourconfigurations], verbs: [get] }
- { apiGroups: [""], resources: [configmaps], verbs: [list, watch, create, update, delete] }
{{- if include "bulkhead.servesGateways" . }}
- { apiGroups: [bulkhead.dev], resources: [gatewayparameters], verbs: [list, watch] }
- { apiGroups: [""], resources: [secrets], verbs: [create] }
- { apiGroups: [""], resources: [secrets], resourceNames: [{{ include "bulkhead.name" . }}-controller-gateway-ca], verbs: [get, list, watch, update] }
{{- end }}
{{- if dig "ingressNginx" "classes" list (include "bulkhead.config" . | fromYaml) }}
- { apiGroups: [""], resources: [secrets], verbs: [create] }
- { apiGroups: [""], resources: [secrets], resourceNames: [{{ include "bulkhead.name" . }}-controller-default-certificate], verbs: [get] }
{{- end }}
{{- if not (include "bulkhead.ownCertificates" .) }}
- { apiGroups: [""], resources: [secrets], verbs: [create] }
- apiGroups: [""]
  resources: [secrets]
  resourceNames: [bulkhead-ca-{{ include "bulkhead.name" . }}, contourcert-{{ include "bulkhead.name" . }}, envoycert-{{ include "bulkhead.name" . }}]
  verbs: [get, update]
{{- end }}
{{- end }}

{{- range $component := list "controller" "envoy" }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "bulkhead.metadata" (list $ $component) | nindent 2 }}
  {{- with (get $.Values $component).serviceAccountAnnotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
automountServiceAccountToken: {{ eq $component "controller" }}
{{- end }}

{{- if .Values.rbac.create }}
{{- include "bulkhead.grant" (dict "root" . "name" "own" "namespace" .Release.Namespace) }}
{{- range .Values.watchNamespaces | default (list "") }}
{{- include "bulkhead.grant" (dict "root" $ "name" "watch" "namespace" .) }}
{{- if include "bulkhead.servesGateways" $ }}
{{- include "bulkhead.grant" (dict "root" $ "name" "gateways" "namespace" .) }}
{{- end }}
{{- end }}
{{- if include "bulkhead.servesGateways" . }}
{{- include "bulkhead.grant" (dict "root" . "name" "gateway-classes" "namespace" "") }}
{{- end }}
{{- if or .Values.rbac.listHostGrants (not .Values.watchNamespaces) }}
{{- include "bulkhead.grant" (dict "root" . "name" "host-grants" "namespace" "") }}
{{- end }}
{{- if and (eq (include "bulkhead.unclassedIngresses" .) "auto") (not .Values.watchNamespaces) }}
{{- include "bulkhead.grant" (dict "root" . "name" "ingress-classes" "namespace" "") }}
{{- end }}
{{- if or .Values.rbac.listNamespaces (not .Values.watchNamespaces) }}
{{- include "bulkhead.grant" (dict "root" . "name" "namespaces" "namespace" "") }}
{{- end }}
{{- end }}
