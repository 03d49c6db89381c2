apiVersion: v1
kind: ServiceAccount
metadata:
  name: pgmbench
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: pgmbench-manager
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: pgmbench-manager}
subjects:
  - {kind: ServiceAccount, name: pgmbench}
