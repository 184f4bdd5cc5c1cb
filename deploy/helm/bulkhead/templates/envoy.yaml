{{- $self := list . "envoy" }}
{{- $envoy := .Values.envoy }}
{{- $ports := include "bulkhead.containerPorts" . | fromYaml }}
{{- $usesNodePorts := or $envoy.hostPorts.enabled $envoy.hostNetwork | default false }}
{{- if and $envoy.hostNetwork $envoy.hostPorts.enabled }}
{{- fail "set envoy.hostNetwork or envoy.hostPorts.enabled, not both: on the node's network, Envoy's ports are envoy.containerPorts" }}
{{- end -}}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "bulkhead.metadata" $self | nindent 2 }}
data:
  additions.yaml: |
    {{- toYaml $envoy.bootstrap | nindent 4 }}
---
apiVersion: apps/v1
kind: {{ $envoy.kind }}
metadata:
  {{- include "bulkhead.metadata" $self | nindent 2 }}
  {{- with $envoy.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  {{- if eq $envoy.kind "DaemonSet" }}
  updateStrategy:
    # Two Pods on a node cannot share a host port, so with those the old one must go first.
    rollingUpdate: {{ $usesNodePorts | ternary "{ maxSurge: 0, maxUnavailable: 1 }" "{ maxSurge: 10%, maxUnavailable: 0 }" }}
  {{- else }}
  {{- if not $envoy.autoscaling.enabled }}
  replicas: {{ $envoy.replicas }}
  {{- end }}
  strategy:
    rollingUpdate: {{ $usesNodePorts | ternary "{ maxSurge: 0, maxUnavailable: 1 }" "{ maxSurge: 25%, maxUnavailable: 0 }" }}
  {{- end }}
  selector:
    matchLabels:
      {{- include "bulkhead.selector" $self | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "bulkhead.labels" $self | fromYaml) $envoy.podLabels | toYaml | nindent 8 }}
      annotations:
        {{- merge (dict "checksum/bootstrap" (toYaml $envoy.bootstrap | sha256sum)) $envoy.podAnnotations | toYaml | nindent 8 }}
    spec:
      serviceAccountName: {{ include "bulkhead.name" . }}-envoy
      terminationGracePeriodSeconds: {{ $envoy.drain.gracePeriodSeconds }}
      {{- include "bulkhead.podSettings" $self | nindent 6 }}
      {{- if $envoy.hostNetwork }}
      hostNetwork: true
      # Otherwise Envoy would use the node's DNS, which does not know the controller's Service.
      dnsPolicy: ClusterFirstWithHostNet
      {{- end }}
      initContainers:
        - name: bootstrap
          {{- include "bulkhead.image" . | nindent 10 }}
          command: [bulkhead]
          args:
            - bootstrap
            - /config/envoy.json
            - --xds-address={{ include "bulkhead.name" . }}-controller.{{ .Release.Namespace }}.svc
            - --dns-lookup-family={{ get (dict "IPv4" "v4" "IPv6" "v6" "DualStack" "all") (include "bulkhead.ipFamily" .) }}
            - --log-format={{ .Values.controller.logFormat }}
            - --namespace={{ .Release.Namespace }}
            - --resources-dir=/config/resources
            - --envoy-cafile=/certs/ca.crt
            - --envoy-cert-file=/certs/tls.crt
            - --envoy-key-file=/certs/tls.key
            - --merge=/additions/additions.yaml
            {{- with (($envoy.resources).limits).memory }}
            - --memory-limit={{ . }}
            {{- end }}
            {{- with $envoy.maxConnections }}
            - --overload-downstream-max-conn={{ int64 . }}
            {{- end }}
          resources:
            {{- toYaml $envoy.helperResources | nindent 12 }}
          {{- include "bulkhead.containerSecurity" . | nindent 10 }}
          volumeMounts:
            - { name: config, mountPath: /config }
            - { name: additions, mountPath: /additions, readOnly: true }
      containers:
        - name: envoy
          image: {{ include "bulkhead.envoyImageName" . | quote }}
          imagePullPolicy: {{ $envoy.image.pullPolicy }}
          command: [envoy]
          args:
            - --config-path
            - /config/envoy.json
            - --service-cluster
            - {{ include "bulkhead.name" . }}-envoy
            - --service-node
            - $(POD_NAME)
            - --log-level
            - {{ $envoy.logLevel }}
            - --disable-hot-restart
            {{- with include "bulkhead.concurrency" . }}
            - --concurrency
            - {{ quote . }}
            {{- end }}
            {{- range $envoy.extraArgs }}
            - {{ quote . }}
            {{- end }}
          env:
            {{- include "bulkhead.fieldEnv" (list "POD_NAME" "metadata.name") | nindent 12 }}
            {{- include "bulkhead.fieldEnv" (list "CONTOUR_NAMESPACE" "metadata.namespace") | nindent 12 }}
            {{- with $envoy.env }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            {{- range $name, $port := $ports }}
            - name: {{ $name }}
              containerPort: {{ $port }}
              {{- if $envoy.hostPorts.enabled }}
              hostPort: {{ get $envoy.hostPorts $name }}
              {{- end }}
            {{- end }}
            {{- range include "bulkhead.streamPorts" $ | fromYamlArray }}
            - name: {{ .name }}
              protocol: {{ .protocol }}
              containerPort: {{ .target }}
              {{- if $envoy.hostPorts.enabled }}
              hostPort: {{ .port }}
              {{- end }}
            {{- end }}
            - { name: metrics, containerPort: 8002 }
          # There is no liveness probe: restarting an Envoy that has lost the controller would lose its configuration.
          readinessProbe:
            httpGet: { path: /ready, port: metrics }
            periodSeconds: 2
            timeoutSeconds: 5
          lifecycle:
            preStop:
              httpGet: { path: /shutdown, port: 8090 }
          resources:
            {{- toYaml $envoy.resources | nindent 12 }}
          {{- include "bulkhead.containerSecurity" . | nindent 10 }}
          volumeMounts:
            - { name: config, mountPath: /config, readOnly: true }
            - { name: certs, mountPath: /certs, readOnly: true }
            - { name: admin, mountPath: /admin }
            {{- with $envoy.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
        # No liveness probe here either: a restart would run the hook, and drain an Envoy that is to stay.
        - name: shutdown-manager
          {{- include "bulkhead.image" . | nindent 10 }}
          command: [bulkhead]
          args: [envoy, sidecar, "--serve-address={{ include "bulkhead.anyAddress" . }}", --log-format={{ .Values.controller.logFormat }}]
          # Not a readiness probe, so that a busy sidecar never takes a healthy Envoy out of its Service.
          startupProbe:
            httpGet: { path: /healthz, port: 8090 }
            periodSeconds: 1
            failureThreshold: 120
            timeoutSeconds: 5
          lifecycle:
            preStop:
              exec:
                command:
                  - bulkhead
                  - envoy
                  - shutdown
                  # Envoy stays ready meanwhile, because kube-proxy drops a terminating Pod whose probe fails.
                  - --drain-delay={{ $envoy.drain.delay }}
                  {{- if $envoy.hostNetwork }}
                  # A load balancer that probes Envoy itself only starts to notice after that.
                  - --check-delay={{ $envoy.drain.delay }}
                  {{- end }}
                  - --check-interval={{ $envoy.drain.checkInterval }}
          resources:
            {{- toYaml $envoy.helperResources | nindent 12 }}
          {{- include "bulkhead.containerSecurity" . | nindent 10 }}
          volumeMounts:
            - { name: admin, mountPath: /admin }
        {{- with $envoy.extraContainers }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      volumes:
        - { name: config, emptyDir: {} }
        - { name: admin, emptyDir: {} }
        - name: additions
          configMap:
            name: {{ include "bulkhead.name" . }}-envoy
        # Unless it is the user's, the controller makes this Secret, and the Pod waits for it.
        - name: certs
          secret:
            secretName: {{ .Values.certificates.envoySecret | default (printf "envoycert-%s" (include "bulkhead.name" .)) | quote }}
        {{- with $envoy.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
