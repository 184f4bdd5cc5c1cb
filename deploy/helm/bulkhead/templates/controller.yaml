{{- include "bulkhead.checkSubchart" . }}
{{- include "bulkhead.requireChoice" . }}
{{- include "bulkhead.requireNginxChoice" . }}
{{- $self := list . "controller" }}
{{- $any := include "bulkhead.anyAddress" . }}
{{- $hasWebhook := (.Values.webhook).enabled }}
{{- $webhookSecret := and $hasWebhook .Values.webhook.certificateSecret }}
{{- $ownCertificates := include "bulkhead.ownCertificates" . -}}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "bulkhead.metadata" $self | nindent 2 }}
data:
  bulkhead.yaml: |
    {{- include "bulkhead.config" . | nindent 4 }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "bulkhead.metadata" $self | nindent 2 }}
spec:
  {{- include "bulkhead.ipFamilies" . | nindent 2 }}
  selector:
    {{- include "bulkhead.selector" $self | nindent 4 }}
  ports:
    - { name: xds, port: 8001, targetPort: xds }
    - { name: metrics, port: 8000, targetPort: metrics }
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "bulkhead.metadata" $self | nindent 2 }}
  {{- with .Values.controller.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  replicas: {{ .Values.controller.replicas }}
  strategy:
    rollingUpdate: { maxSurge: 1, maxUnavailable: 0 }
  selector:
    matchLabels:
      {{- include "bulkhead.selector" $self | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "bulkhead.labels" $self | fromYaml) .Values.controller.podLabels | toYaml | nindent 8 }}
      annotations:
        {{- merge (dict "checksum/config" (include "bulkhead.config" . | sha256sum)) .Values.controller.podAnnotations | toYaml | nindent 8 }}
    spec:
      serviceAccountName: {{ include "bulkhead.name" . }}-controller
      {{- include "bulkhead.podSettings" $self | nindent 6 }}
      {{- if and (include "bulkhead.isShadow" .) (not $ownCertificates) }}
      # A shadow writes nothing, so its certificates are made before it starts.
      initContainers:
        - name: certgen
          {{- include "bulkhead.image" . | nindent 10 }}
          command: [bulkhead]
          args:
            - certgen
            - --kube
            - --incluster
            - --namespace={{ .Release.Namespace }}
            - --secrets-format=compact
            - --secrets-name-suffix=-{{ include "bulkhead.name" . }}
            - --certificate-lifetime={{ .Values.certificates.lifetimeDays }}
          {{- with .Values.controller.env }}
          env:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          resources:
            {{- toYaml .Values.controller.resources | nindent 12 }}
          {{- include "bulkhead.containerSecurity" . | nindent 10 }}
      {{- end }}
      containers:
        - name: bulkhead
          {{- include "bulkhead.image" . | nindent 10 }}
          command: [bulkhead]
          args:
            - serve
            - --incluster
            - --config-path=/config/bulkhead.yaml
            - --log-format={{ .Values.controller.logFormat }}
            {{- range list "xds" "http" "health" "stats" "envoy-service-http" "envoy-service-https" }}
            - "--{{ . }}-address={{ $any }}"
            {{- end }}
            {{- range $name, $port := include "bulkhead.containerPorts" . | fromYaml }}
            {{- if ne (int $port) (get (dict "http" 8080 "https" 8443) $name) }}
            - --envoy-service-{{ $name }}-port={{ $port }}
            {{- end }}
            {{- end }}
            - --envoy-service-name={{ include "bulkhead.name" . }}-envoy
            - --leader-election-resource-name={{ include "bulkhead.name" . }}-controller
            - --ingress-class-name={{ include "bulkhead.className" . }}
            {{- with include "bulkhead.unclassedIngresses" . }}
            - --default-classes
            - --unclassed-ingresses={{ . }}
            {{- end }}
            - --gateway-controller-name={{ include "bulkhead.gatewayController" . }}
            - --gateway-xds-address={{ include "bulkhead.name" . }}-controller.{{ .Release.Namespace }}.svc
            - --gateway-envoy-image={{ include "bulkhead.envoyImageName" . }}
            - --gateway-helper-image={{ include "bulkhead.imageName" . }}
            {{- if $ownCertificates }}
            - --contour-cafile=/certs/ca.crt
            - --contour-cert-file=/certs/tls.crt
            - --contour-key-file=/certs/tls.key
            {{- else }}
            - --certgen
            - --secrets-name-suffix=-{{ include "bulkhead.name" . }}
            - --certificate-lifetime={{ .Values.certificates.lifetimeDays }}
            {{- end }}
            {{- with .Values.watchNamespaces }}
            - --watch-namespaces={{ join "," . }}
            {{- end }}
            {{- with .Values.rootNamespaces }}
            - --root-namespaces={{ join "," . }}
            {{- end }}
            {{- if include "bulkhead.isShadow" . }}
            - --shadow
            {{- end }}
            {{- if $hasWebhook }}
            {{- include "bulkhead.webhookArgs" . | nindent 12 }}
            {{- end }}
            {{- if .Values.controller.debug }}
            - --debug
            {{- end }}
            {{- range .Values.controller.extraArgs }}
            - {{ quote . }}
            {{- end }}
          env:
            {{- include "bulkhead.fieldEnv" (list "POD_NAME" "metadata.name") | nindent 12 }}
            {{- include "bulkhead.fieldEnv" (list "POD_NAMESPACE" "metadata.namespace") | nindent 12 }}
            {{- include "bulkhead.fieldEnv" (list "POD_IP" "status.podIP") | nindent 12 }}
            {{- with .Values.controller.env }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - { name: xds, containerPort: 8001 }
            - { name: metrics, containerPort: 8000 }
            {{- if $hasWebhook }}
            - { name: webhook, containerPort: 9443 }
            {{- end }}
          readinessProbe:
            httpGet: { path: /readyz, port: metrics }
            periodSeconds: 2
            timeoutSeconds: 5
          # Lenient, because the first build of a large cluster keeps the process busy.
          livenessProbe:
            httpGet: { path: /healthz, port: metrics }
            periodSeconds: 10
            timeoutSeconds: 10
            failureThreshold: 6
          resources:
            {{- toYaml .Values.controller.resources | nindent 12 }}
          {{- include "bulkhead.containerSecurity" . | nindent 10 }}
          volumeMounts:
            - { name: config, mountPath: /config, readOnly: true }
            {{- if $ownCertificates }}
            - { name: certs, mountPath: /certs, readOnly: true }
            {{- end }}
            {{- if $webhookSecret }}
            - { name: webhook, mountPath: /webhook, readOnly: true }
            {{- end }}
            {{- with .Values.controller.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
        {{- with .Values.controller.extraContainers }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      volumes:
        - name: config
          configMap:
            name: {{ include "bulkhead.name" . }}-controller
        {{- if $ownCertificates }}
        - name: certs
          secret:
            secretName: {{ quote $ownCertificates }}
        {{- end }}
        {{- if $webhookSecret }}
        # Optional, so that a certificate that is late keeps no controller from starting.
        - name: webhook
          secret: { secretName: {{ quote $webhookSecret }}, optional: true }
        {{- end }}
        {{- with .Values.controller.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
