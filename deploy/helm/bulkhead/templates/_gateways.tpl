{{/*
What a Gateway's own Envoys inherit from the shared ones, as the spec of a GatewayParameters.
The replicas, and the Service's type, source ranges and annotations, describe one load balancer and are not inherited.
The controller refuses to start with parameters outside its bounds, so values that only the shared Envoys can have are cut to fit.
*/}}
{{- define "bulkhead.gatewayParameters" -}}
{{- $envoy := .Values.envoy }}
{{- $all := pick $envoy "nodeSelector" "tolerations" "priorityClassName" "logLevel" }}
{{- $_ := set $all "concurrency" (min 1024 ($envoy.concurrency | default 0)) }}
{{- range $field, $resources := dict "resources" $envoy.resources "sidecarResources" $envoy.helperResources }}
{{- $common := dict }}
{{- range $side, $amounts := pick ($resources | default dict) "requests" "limits" }}
{{- $_ = set $common $side (pick ($amounts | default dict) "cpu" "memory" "ephemeral-storage") }}
{{- end }}
{{- $_ = set $all $field $common }}
{{- end }}
{{- $_ = set $all "imagePullPolicy" $envoy.image.pullPolicy }}
{{- $_ = set $all "sidecarImagePullPolicy" .Values.image.pullPolicy }}
{{- $_ = set $all "loadBalancerClass" $envoy.service.loadBalancerClass }}
{{- if $envoy.autoscaling.enabled }}
{{- $autoscaling := deepCopy $envoy.autoscaling }}
{{- range $bound, $count := pick $autoscaling "minReplicas" "maxReplicas" }}{{ $_ = set $autoscaling $bound (min 1000 $count) }}{{ end }}
{{- $_ = set $all "autoscaling" $autoscaling }}
{{- end }}
{{- /* A budget of 0 would let any Gateway's author stop a node from being drained. */}}
{{- if regexMatch "^([1-9][0-9]{0,2}|([1-9][0-9]?|100)%)$" (toString $envoy.disruptionBudget.maxUnavailable) }}
{{- $_ = set $all "disruptionBudget" $envoy.disruptionBudget }}
{{- end }}

{{- $secrets := list }}
{{- range .Values.imagePullSecrets }}{{ $secrets = append $secrets .name }}{{ end }}
{{- $_ = set $all "imagePullSecrets" (compact $secrets) }}

{{- $spread := list }}
{{- range $envoy.topologySpreadConstraints }}
{{- $spread = append $spread (pick . "topologyKey" "maxSkew" "whenUnsatisfiable" "minDomains" "nodeAffinityPolicy" "nodeTaintsPolicy") }}
{{- end }}
{{- $_ = set $all "topologySpreadConstraints" $spread }}

{{- if ne (include "bulkhead.ipFamily" .) "IPv4" }}{{ $all = merge $all (include "bulkhead.ipFamilies" . | fromYaml) }}{{ end }}

{{- /* Templates can read a duration only by adding it to a date. */}}
{{- $start := toDate "2006" "2000" }}
{{- $parameters := dict "drainSeconds" (sub (mustDateModify $envoy.drain.delay $start | unixEpoch) (unixEpoch $start) | min 3600) }}
{{- range $field, $value := $all }}{{ if $value }}{{ $_ = set $parameters $field $value }}{{ end }}{{ end }}
{{- toYaml $parameters }}
{{- end }}

{{/* The section `gateway` of the configuration file. A field that the user wrote replaces the inherited one whole. */}}
{{- define "bulkhead.gatewayConfig" -}}
{{- $gateway := deepCopy ((.Values.config).gateway | default dict) }}
{{- $parameters := include "bulkhead.gatewayParameters" . | fromYaml }}
{{- range $field, $value := $gateway.parameters }}{{ $_ := set $parameters $field $value }}{{ end }}
{{- $_ := set $gateway "parameters" $parameters }}
{{- if not $gateway.podSecurityContext }}
{{- $_ = set $gateway "podSecurityContext" (include "bulkhead.podSecurityContext" . | fromYaml) }}
{{- end }}
{{- toYaml $gateway }}
{{- end }}
