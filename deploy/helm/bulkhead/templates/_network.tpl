{{/* Addresses and ports. */}}

{{/* "::" takes IPv4 connections too. */}}
{{- define "bulkhead.anyAddress" -}}
{{ eq .Values.ipFamily "IPv4" | ternary "0.0.0.0" "::" }}
{{- end }}

{{- define "bulkhead.ipFamilies" -}}
{{- if eq .Values.ipFamily "DualStack" -}}
ipFamilyPolicy: PreferDualStack
{{- else -}}
ipFamilies: [{{ .Values.ipFamily }}]
{{- end }}
{{- end }}

{{/* The ports of tcp-services and udp-services, as a list. Envoy is not root, and has some ports in use, so it listens on those 10000 higher. */}}
{{- define "bulkhead.streamPorts" -}}
{{- $all := list }}
{{- range $protocol, $ports := dict "tcp" .Values.envoy.service.tcpPorts "udp" .Values.envoy.service.udpPorts }}
{{- range $ports }}
{{- $port := int . }}
{{- $target := or (lt $port 1024) (has $port (list 8002 8080 8090 8443 9001)) | ternary (add $port 10000) $port }}
{{- $all = append $all (dict "name" (printf "%s-%d" $protocol $port) "protocol" (upper $protocol) "port" $port "target" $target) }}
{{- end }}
{{- end }}
{{- toYaml $all }}
{{- end }}
