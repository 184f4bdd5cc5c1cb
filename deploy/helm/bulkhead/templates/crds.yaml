{{- /* Templates, and not a crds/ folder, because Helm never upgrades that. */}}
{{- if .Values.crds.install }}
{{- range $path, $content := .Files.Glob "files/*.yaml" }}
{{- if not (include "bulkhead.isForeignCrd" (list $ (toString $content | regexFind "\n  name: \\S+" | trimPrefix "\n  name: "))) }}
{{ toString $content | replace "\nmetadata:\n" "\nmetadata:\n  annotations:\n    helm.sh/resource-policy: keep\n" }}
{{- end }}
{{- end }}
{{- end }}
