---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: pgmbench-manager
rules:
- apiGroups:
  - ""
  resources:
  - events
  verbs:
  - list
- apiGroups:
  - ""
  resources:
  - pods
  verbs:
  - delete
  - list
  - watch
- apiGroups:
  - ""
  resources:
  - pods/log
  verbs:
  - get
- apiGroups:
  - batch
  resources:
  - jobs
  verbs:
  - create
  - delete
  - get
  - list
  - watch
- apiGroups:
  - events.k8s.io
  resources:
  - events
  verbs:
  - create
  - patch
- apiGroups:
  - kueue.x-k8s.io
  resources:
  - workloads
  verbs:
  - list
- apiGroups:
  - pgmbench.io
  resources:
  - pgmbenchmarks
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - pgmbench.io
  resources:
  - pgmbenchmarks/finalizers
  - pgmruns/finalizers
  verbs:
  - update
- apiGroups:
  - pgmbench.io
  resources:
  - pgmbenchmarks/status
  - pgmruns/status
  verbs:
  - patch
- apiGroups:
  - pgmbench.io
  resources:
  - pgmruns
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - watch
