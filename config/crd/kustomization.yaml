apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - pgmbench.io_pgmbenchmarks.yaml
  - pgmbench.io_pgmruns.yaml
