{{/* Running beside Contour, ingress-nginx or another release. */}}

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
{{- $wasShadow := contains "--shadow" (toJson (lookup "apps/v1" "Deployment" .Release.Namespace (printf "%s-controller" (include "bulkhead.name" .))).spec) }}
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

{{/* Takes the root context and a CRD's name. Not empty if that CRD is not this release's to change. */}}
{{- define "bulkhead.isForeignCrd" -}}
{{- $root := first . }}
{{- with lookup "apiextensions.k8s.io/v1" "CustomResourceDefinition" "" (last .) }}
{{- $owner := list (dig "metadata" "annotations" "meta.helm.sh/release-namespace" "" .) (dig "metadata" "annotations" "meta.helm.sh/release-name" "" .) }}
{{- if and (not $root.Values.crds.adopt) (ne (join "/" $owner) (printf "%s/%s" $root.Release.Namespace $root.Release.Name)) }}true{{ end }}
{{- else }}
{{- /* `helm template` sees no cluster, not even an empty list. There, a mode is the word that Contour's CRDs exist. */}}
{{- if and ($root.Values.contour).mode (hasSuffix ".projectcontour.io" (last .)) (not $root.Values.crds.adopt) }}
{{- if not (lookup "networking.k8s.io/v1" "IngressClass" "" "") }}true{{ end }}
{{- end }}
{{- end }}
{{- end }}
