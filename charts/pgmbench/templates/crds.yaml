{{- /* They are templates, since Helm never upgrades what is in a chart's crds folder. */}}
{{- if .Values.crds }}
{{- range $path, $_ := .Files.Glob "generated/pgmbench.io_*.yaml" }}
{{- $crd := $.Files.Get $path | fromYaml }}
{{- $_ := set $crd.metadata.annotations "helm.sh/resource-policy" "keep" }}
---
{{ toYaml $crd }}
{{- end }}
{{- end }}
