{{- define "pgmbench.label" -}}
app.kubernetes.io/name: pgmbench
{{- end }}

{{/* Takes the chart's context and an image's name. */}}
{{- define "pgmbench.image" -}}
{{- $ := first . -}}
{{ printf "%s/%s:%s" (trimSuffix "/" $.Values.registry) (last .) (default $.Chart.AppVersion $.Values.tag) | quote }}
{{- end }}
