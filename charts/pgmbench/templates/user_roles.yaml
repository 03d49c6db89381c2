{{- if not .Values.singleNamespace }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: pgmbench-viewer
  labels:
    {{- include "pgmbench.label" . | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - apiGroups: [pgmbench.io]
    resources: [pgmbenchmarks, pgmruns]
    verbs: [get, list, watch]
---
# Creating a benchmark grants as much as creating a restricted pod: see docs/cluster.md.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: pgmbench-editor
  labels:
    {{- include "pgmbench.label" . | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
  - apiGroups: [pgmbench.io]
    resources: [pgmbenchmarks]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
  - apiGroups: [pgmbench.io]
    resources: [pgmruns]
    verbs: [get, list, watch, delete, deletecollection]
{{- end }}
