apiVersion: v1
kind: Namespace
metadata:
  name: pgmbench-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
