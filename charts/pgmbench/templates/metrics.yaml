{{- if not .Values.singleNamespace }}
apiVersion: v1
kind: Service
metadata:
  name: pgmbench-metrics
  namespace: {{ .Release.Namespace | quote }}
  labels: { {{- include "pgmbench.label" . -}} }
spec:
  selector:
    app.kubernetes.io/name: pgmbench
  ports:
    - {name: metrics, port: 8443, targetPort: metrics}
---
# The operator asks the API server who a scraper is, and whether it may read.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: pgmbench-metrics-auth
  labels: { {{- include "pgmbench.label" . -}} }
rules:
  - apiGroups: [authentication.k8s.io]
    resources: [tokenreviews]
    verbs: [create]
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: pgmbench-metrics-auth
  labels: { {{- include "pgmbench.label" . -}} }
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: pgmbench-metrics-auth}
subjects:
  - {kind: ServiceAccount, name: pgmbench, namespace: {{ .Release.Namespace | quote }}}
---
# Bind this to Prometheus's service account.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: pgmbench-metrics-reader
  labels: { {{- include "pgmbench.label" . -}} }
rules:
  - nonResourceURLs: [/metrics]
    verbs: [get]
{{- end }}
