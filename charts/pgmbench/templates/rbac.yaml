{{- $role := ternary "Role" "ClusterRole" .Values.singleNamespace }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: pgmbench
  namespace: {{ .Release.Namespace | quote }}
  labels: { {{- include "pgmbench.label" . -}} }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $role }}
metadata:
  name: pgmbench-manager
  {{- if .Values.singleNamespace }}
  namespace: {{ .Release.Namespace | quote }}
  {{- end }}
  labels: { {{- include "pgmbench.label" . -}} }
rules:
  {{- (.Files.Get "generated/role.yaml" | fromYaml).rules | toYaml | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $role }}Binding
metadata:
  name: pgmbench-manager
  {{- if .Values.singleNamespace }}
  namespace: {{ .Release.Namespace | quote }}
  {{- end }}
  labels: { {{- include "pgmbench.label" . -}} }
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $role }}, name: pgmbench-manager}
subjects:
  - {kind: ServiceAccount, name: pgmbench, namespace: {{ .Release.Namespace | quote }}}
