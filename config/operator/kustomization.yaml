# The cluster-wide operator, without the CRDs.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: pgmbench-system
labels:
  - pairs:
      app.kubernetes.io/name: pgmbench
resources:
  - namespace.yaml
  - ../rbac
  - ../manager
  - metrics.yaml
  - user_roles.yaml
patches:
  - target: {kind: Deployment}
    patch: |-
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: "--metrics-bind-address=:8443"}
      - {op: add, path: /spec/template/spec/containers/0/ports/-, value: {name: metrics, containerPort: 8443}}
