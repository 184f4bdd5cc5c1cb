{{- /* Templates, and not a crds/ folder, because Helm never upgrades that. */}}
{{- if .Values.crds.install }}
{{- /* Deleting a CRD deletes every object of its kind, so Helm, Argo CD and Flux are each told not to. */}}
{{- $keep := dict "helm.sh/resource-policy" "keep" "argocd.argoproj.io/sync-options" "Prune=false,Delete=false" "kustomize.toolkit.fluxcd.io/prune" "disabled" }}
{{- range $path, $content := .Files.Glob "files/*.yaml" }}
{{- $name := toString $content | regexFind "\n  name: \\S+" | trimPrefix "\n  name: " }}
{{- if not (include "bulkhead.isForeignCrd" (list $ $name)) }}
{{- include "bulkhead.claim" (list $ (printf "the CRD %s" $name) "set crds.install=false on one of them") }}
{{ toString $content | replace "\nmetadata:\n" (printf "\nmetadata:\n  annotations:%s\n" (toYaml $keep | nindent 4)) }}
{{- end }}
{{- end }}
{{- end }}
