{{/* Those that take a list get the root context and a component: controller or envoy. */}}

{{- define "bulkhead.selector" -}}
app.kubernetes.io/name: bulkhead
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "bulkhead.labels" -}}
{{ include "bulkhead.selector" . }}
app.kubernetes.io/version: {{ (first .).Chart.AppVersion | quote }}
{{- end }}

{{- define "bulkhead.metadata" -}}
name: {{ (first .).Release.Name }}-{{ last . }}
namespace: {{ (first .).Release.Namespace | quote }}
labels:
  {{- include "bulkhead.labels" . | nindent 2 }}
{{- end }}

{{- define "bulkhead.imageName" -}}
{{ .Values.image.repository }}:{{ toString (.Values.image.tag | default .Chart.AppVersion) }}
{{- end }}

{{- define "bulkhead.image" -}}
image: {{ include "bulkhead.imageName" . | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
{{- end }}

{{- define "bulkhead.containerSecurity" -}}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]
{{- end }}

{{- define "bulkhead.fieldEnv" -}}
- name: {{ first . }}
  valueFrom:
    fieldRef:
      fieldPath: {{ last . }}
{{- end }}

{{/* What the two kinds of Pod have in common. */}}
{{- define "bulkhead.podSettings" -}}
{{- $values := (first .).Values }}
{{- $own := get $values (last .) -}}
securityContext:
  {{- toYaml $values.podSecurityContext | nindent 2 }}
enableServiceLinks: false
{{- range $field, $value := merge (pick $own "nodeSelector" "tolerations" "affinity" "priorityClassName") (pick $values "imagePullSecrets") }}
{{- if $value }}
{{ dict $field $value | toYaml }}
{{- end }}
{{- end }}
{{- if $own.topologySpreadConstraints }}
topologySpreadConstraints:
  {{- toYaml $own.topologySpreadConstraints | nindent 2 }}
{{- else }}
topologySpreadConstraints:
  {{- range $key := list "kubernetes.io/hostname" "topology.kubernetes.io/zone" }}
  - topologyKey: {{ $key }}
    maxSkew: 1
    whenUnsatisfiable: ScheduleAnyway
    labelSelector:
      matchLabels:
        {{- include "bulkhead.selector" $ | nindent 8 }}
  {{- end }}
{{- end }}
{{- end }}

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

{{/* Not empty if the user brings the certificates. */}}
{{- define "bulkhead.ownCertificates" -}}
{{- with .Values.certificates }}
{{- if ne (empty .controllerSecret) (empty .envoySecret) }}
{{- fail "set both certificates.controllerSecret and certificates.envoySecret, or neither" }}
{{- end }}
{{- .controllerSecret }}
{{- end }}
{{- end }}

{{- define "bulkhead.className" -}}
{{ .Values.ingressClass.name | default .Release.Name }}
{{- end }}

{{/*
"true" or "false". Two releases that both served an object would fight over its status,
so the first one marks its IngressClass, and keeps its choice through upgrades.
*/}}
{{- define "bulkhead.takesUnclassed" -}}
{{- $class := .Values.ingressClass }}
{{- if eq (toString (.Values.contour).mode) "ownClass" }}
{{- false }}
{{- else if ne (toString $class.takeUnclassed) "auto" }}
{{- $class.takeUnclassed }}
{{- else if (.Values.contour).mode }}
{{- true }}
{{- else if $class.name }}
{{- has $class.name (list "bulkhead" "contour") }}
{{- else if not $class.create }}
{{- true }}
{{- else }}
{{- $own := "" }}
{{- $isFree := true }}
{{- range (lookup "networking.k8s.io/v1" "IngressClass" "" "").items }}
{{- $mark := dig "metadata" "annotations" "bulkhead.dev/takes-unclassed" "" . }}
{{- if eq .metadata.name $.Release.Name }}{{ $own = $mark }}{{ else if eq $mark "true" }}{{ $isFree = false }}{{ end }}
{{- end }}
{{- $own | default (toString $isFree) }}
{{- end }}
{{- end }}

{{/*
The value of --unclassed-ingresses, or nothing for a release that does not take unclassed objects. Another controller may be serving
the Ingresses with no class, so a new install ignores them where it finds one. An upgrade keeps the choice of the running controller.
*/}}
{{- define "bulkhead.unclassedIngresses" -}}
{{- if ne (include "bulkhead.takesUnclassed" .) "true" }}
{{- else if or (ne (toString .Values.ingressClass.takeUnclassed) "auto") (.Values.contour).mode }}
{{- "takeOver" }}
{{- else }}
{{- $running := toJson (lookup "apps/v1" "Deployment" .Release.Namespace (printf "%s-controller" .Release.Name)).spec }}
{{- if and .Release.IsUpgrade (contains "--default-classes" $running) }}
{{- regexFind "--unclassed-ingresses=[a-zA-Z]+" $running | trimPrefix "--unclassed-ingresses=" | default "serve" }}
{{- else }}
{{- $classes := lookup "networking.k8s.io/v1" "IngressClass" "" "" }}
{{- /* `helm template` finds no list at all, and leaves the choice to the controller. */}}
{{- $mode := empty $classes | ternary "auto" "serve" }}
{{- range $classes.items }}
{{- $takesThem := eq (dig "metadata" "annotations" "bulkhead.dev/takes-unclassed" "" .) "true" }}
{{- $isForeign := ne (dig "spec" "controller" "" .) "bulkhead.dev/ingress-controller" }}
{{- if and (ne .metadata.name (include "bulkhead.className" $)) (or $isForeign $takesThem) }}{{ $mode = "ignore" }}{{ end }}
{{- end }}
{{- $mode }}
{{- end }}
{{- end }}
{{- end }}

{{- define "bulkhead.isShadow" -}}
{{- if eq (toString (.Values.contour).mode) "shadow" }}true{{ end }}
{{- end }}

{{/* Two controllers that write one object's address make external-dns flap, so beside Contour nothing is assumed. */}}
{{- define "bulkhead.requireChoice" -}}
{{- $mode := (.Values.contour).mode | default "" }}
{{- if and (eq $mode "ownClass") (eq (include "bulkhead.className" .) "contour") }}
{{- fail "contour.mode=ownClass needs a class other than contour; set ingressClass.name" }}
{{- end }}
{{- if not $mode }}
{{- $crd := lookup "apiextensions.k8s.io/v1" "CustomResourceDefinition" "" "httpproxies.projectcontour.io" }}
{{- $isContours := dig "metadata" "annotations" "controller-gen.kubebuilder.io/version" "" $crd }}
{{- $hasChosen := or .Values.crds.adopt (ne (toString .Values.ingressClass.takeUnclassed) "auto") (and .Values.ingressClass.name (eq (include "bulkhead.takesUnclassed" .) "false")) }}
{{- $wasShadow := contains "--shadow" (toJson (lookup "apps/v1" "Deployment" .Release.Namespace (printf "%s-controller" .Release.Name)).spec) }}
{{- if or $wasShadow (and .Release.IsInstall $isContours (not $hasChosen)) }}
{{- fail "this cluster has Contour's CRDs, so choose how to run beside it: --set contour.mode=ownClass (only our own class), shadow (its objects too, writing nothing) or takeOver (once its controller is stopped). See docs/platform-teams/from-contour.md" }}
{{- end }}
{{- end }}
{{- end }}

{{/* The same goes for ingress-nginx. A release that watches some namespaces may not have the right to look for it. */}}
{{- define "bulkhead.requireNginxChoice" -}}
{{- $nginx := (include "bulkhead.config" . | fromYaml).ingressNginx | default dict }}
{{- if and $nginx.classes (not $nginx.mode) (not .Values.watchNamespaces) }}
{{- range concat ((lookup "apps/v1" "Deployment" "" "").items | default list) ((lookup "apps/v1" "DaemonSet" "" "").items | default list) }}
{{- if contains "/nginx-ingress-controller" (toJson .spec.template.spec.containers) }}
{{- fail (printf "ingress-nginx is installed as %s/%s, so choose who writes its Ingresses' status: --set ingressNginx.mode=beside (it does) or takeOver (Bulkhead does). See docs/platform-teams/from-ingress-nginx.md" .metadata.namespace .metadata.name) }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}

{{/* Takes the root context and a CRD's name. Not empty if that CRD exists, and is not this release's to change. */}}
{{- define "bulkhead.isForeignCrd" -}}
{{- $root := first . }}
{{- with lookup "apiextensions.k8s.io/v1" "CustomResourceDefinition" "" (last .) }}
{{- $owner := list (dig "metadata" "annotations" "meta.helm.sh/release-namespace" "" .) (dig "metadata" "annotations" "meta.helm.sh/release-name" "" .) }}
{{- if and (not $root.Values.crds.adopt) (ne (join "/" $owner) (printf "%s/%s" $root.Release.Namespace $root.Release.Name)) }}true{{ end }}
{{- end }}
{{- end }}

{{/* Not empty if the release serves Gateway API. After --reuse-values, there may be no such values at all. */}}
{{- define "bulkhead.servesGateways" -}}
{{- $enabled := toString (.Values.gateway).enabled }}
{{- if or (eq $enabled "true") (and (eq $enabled "auto") (not .Values.watchNamespaces)) }}true{{ end }}
{{- end }}

{{- define "bulkhead.gatewayClassName" -}}
{{ ((.Values.gateway).class).name | default .Release.Name }}
{{- end }}

{{/* Two releases with one name would both provision each Gateway. A class's cannot be changed, so it keeps the one it has. */}}
{{- define "bulkhead.gatewayController" -}}
{{- $name := ((.Values.gateway).class).controllerName | default (dig "gateway" "controllerName" "" (.Values.config | default dict)) }}
{{- if and (not $name) (.Capabilities.APIVersions.Has "gateway.networking.k8s.io/v1/GatewayClass") }}
{{- $class := lookup "gateway.networking.k8s.io/v1" "GatewayClass" "" (include "bulkhead.gatewayClassName" .) }}
{{- if eq (dig "metadata" "annotations" "meta.helm.sh/release-name" "" $class) .Release.Name }}{{ $name = $class.spec.controllerName }}{{ end }}
{{- end }}
{{- $own := printf "bulkhead.dev/gateway-controller/%s/%s" .Release.Namespace .Release.Name }}
{{- $name | default (eq (include "bulkhead.takesUnclassed" .) "true" | ternary "bulkhead.dev/gateway-controller" $own) }}
{{- end }}

{{/* The configuration file: `config`, with the values under `ingressNginx` that are set. */}}
{{- define "bulkhead.config" -}}
{{- $config := deepCopy (.Values.config | default dict) }}
{{- range $key, $value := .Values.ingressNginx }}
{{- if $value }}
{{- $config = mergeOverwrite $config (dict "ingressNginx" (dict $key $value)) }}
{{- end }}
{{- end }}
{{- toYaml $config }}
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
