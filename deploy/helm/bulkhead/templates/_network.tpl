{{/* Addresses and ports. */}}

{{/*
`ipFamily`, except on a cluster that has no IPv4 addresses for Services, and would refuse the default.
Whoever installs without cluster-wide roles may not have the right to look.
*/}}
{{- define "bulkhead.ipFamily" -}}
{{- $ranges := "" }}
{{- if and (eq .Values.ipFamily "IPv4") .Values.rbac.create (not .Values.watchNamespaces) (.Capabilities.APIVersions.Has "networking.k8s.io/v1/ServiceCIDR") }}
{{- $ranges = lookup "networking.k8s.io/v1" "ServiceCIDR" "" "kubernetes" | dig "spec" "cidrs" list | join "," }}
{{- end }}
{{- and (contains ":" $ranges) (not (contains "." $ranges)) | ternary "IPv6" .Values.ipFamily }}
{{- end }}

{{/* "::" takes IPv4 connections too. */}}
{{- define "bulkhead.anyAddress" -}}
{{ eq (include "bulkhead.ipFamily" .) "IPv4" | ternary "0.0.0.0" "::" }}
{{- end }}

{{- define "bulkhead.ipFamilies" -}}
{{- if eq .Values.ipFamily "DualStack" -}}
ipFamilyPolicy: PreferDualStack
{{- else -}}
ipFamilies: [{{ include "bulkhead.ipFamily" . }}]
{{- end }}
{{- end }}

{{/* The ports on which Envoy listens for HTTP and HTTPS, as a map. */}}
{{- define "bulkhead.containerPorts" -}}
{{- merge (dict) (.Values.envoy.containerPorts | default dict) (dict "http" 8080 "https" 8443) | toYaml }}
{{- end }}

{{/* The ports of tcp-services and udp-services, as a list. Envoy is not root, and has some ports in use, so it listens on those 10000 higher. */}}
{{- define "bulkhead.streamPorts" -}}
{{- $all := list }}
{{- $users := dict }}
{{- range $name, $port := include "bulkhead.containerPorts" . | fromYaml }}
{{- $_ := set $users (printf "tcp %d" (int $port)) (printf "envoy.containerPorts.%s" $name) }}
{{- end }}
{{- range $protocol, $ports := dict "tcp" .Values.envoy.service.tcpPorts "udp" .Values.envoy.service.udpPorts }}
{{- range $ports }}
{{- $port := int . }}
{{- $target := or (lt $port 1024) (has $port (list 8002 8080 8090 8443 9001)) | ternary (add $port 10000) $port }}
{{- $key := printf "%s %d" $protocol $target }}
{{- $user := printf "%d in envoy.service.%sPorts" $port $protocol }}
{{- with get $users $key }}
{{- fail (printf "%s and %s both need Envoy's port %d; change one of them" . $user $target) }}
{{- end }}
{{- $_ := set $users $key $user }}
{{- $all = append $all (dict "name" (printf "%s-%d" $protocol $port) "protocol" (upper $protocol) "port" $port "target" $target) }}
{{- end }}
{{- end }}
{{- toYaml $all }}
{{- end }}
