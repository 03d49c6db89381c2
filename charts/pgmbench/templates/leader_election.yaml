apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: pgmbench-leader-election
  namespace: {{ .Release.Namespace | quote }}
  labels: { {{- include "pgmbench.label" . -}} }
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [pgmbench]
    verbs: [get, update]
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: pgmbench-leader-election
  namespace: {{ .Release.Namespace | quote }}
  labels: { {{- include "pgmbench.label" . -}} }
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: pgmbench-leader-election}
subjects:
  - {kind: ServiceAccount, name: pgmbench, namespace: {{ .Release.Namespace | quote }}}
