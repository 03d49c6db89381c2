# An operator that lives in one namespace, watches only that, and has no cluster-wide right. Set the namespace in an
# overlay. An administrator applies ../crd once. It serves no metrics, as authorising a scraper takes a cluster role.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
labels:
  - pairs:
      app.kubernetes.io/name: pgmbench
resources:
  - ../rbac
  - ../manager
patches:
  - target: {kind: ClusterRole}
    options: {allowKindChange: true}
    patch: |-
      - {op: replace, path: /kind, value: Role}
  - target: {kind: ClusterRoleBinding}
    options: {allowKindChange: true}
    patch: |-
      - {op: replace, path: /kind, value: RoleBinding}
      - {op: replace, path: /roleRef/kind, value: Role}
  - target: {kind: Deployment}
    patch: |-
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: "--namespace=$(NAMESPACE)"}
      - op: add
        path: /spec/template/spec/containers/0/env/-
        value: {name: NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
