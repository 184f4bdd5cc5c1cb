{{- define "bulkhead.webhookArgs" -}}
{{- if include "bulkhead.isShadow" . }}
{{- fail "a shadow writes nothing to the cluster, so it cannot register a webhook; set webhook.enabled=false" }}
{{- end -}}
- --webhook={{ .Values.webhook.mode | default "warn" }}
- "--webhook-address={{ include "bulkhead.anyAddress" . }}"
- --webhook-service={{ include "bulkhead.name" . }}-webhook
{{- if .Values.webhook.certificateSecret }}
- --webhook-cert-dir=/webhook
{{- else if include "bulkhead.ownCertificates" . }}
- --certificate-lifetime={{ .Values.certificates.lifetimeDays }}
{{- end }}
{{- end }}

{{- /* The controller derives both names from that of its Lease. */}}
{{- define "bulkhead.rules.webhook" -}}
- apiGroups: [admissionregistration.k8s.io]
  resources: [validatingwebhookconfigurations]
  resourceNames: [{{ .Release.Namespace }}.{{ include "bulkhead.name" . }}-controller]
  verbs: [list, watch, patch]
{{- end }}

{{- define "bulkhead.rules.webhook-certificate" -}}
- { apiGroups: [""], resources: [secrets], verbs: [create] }
- { apiGroups: [""], resources: [secrets], resourceNames: [{{ include "bulkhead.name" . }}-controller-webhook], verbs: [get, update] }
{{- end }}

{{- if (.Values.webhook).enabled }}
{{- $controller := list . "controller" }}
# The leader adds the webhook itself, with its rules and its caBundle.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: {{ .Release.Namespace }}.{{ include "bulkhead.name" . }}-controller
  labels:
    {{- include "bulkhead.labels" (list . "webhook") | nindent 4 }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "bulkhead.metadata" (list . "webhook") | nindent 2 }}
spec:
  {{- include "bulkhead.ipFamilies" . | nindent 2 }}
  selector:
    {{- include "bulkhead.selector" $controller | nindent 4 }}
  ports:
    - { name: https, port: 443, targetPort: webhook }
{{- if .Values.networkPolicy.enabled }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "bulkhead.metadata" (list . "webhook") | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "bulkhead.selector" $controller | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{ port: webhook }]
      {{- with .Values.webhook.from }}
      from:
        {{- toYaml . | nindent 8 }}
      {{- end }}
{{- end }}
{{- if .Values.rbac.create }}
{{- include "bulkhead.grant" (dict "root" . "name" "webhook" "namespace" "") }}
{{- if not .Values.webhook.certificateSecret }}
{{- include "bulkhead.grant" (dict "root" . "name" "webhook-certificate" "namespace" .Release.Namespace) }}
{{- end }}
{{- end }}
{{- end }}
