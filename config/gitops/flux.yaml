# Flux reads a benchmark's conditions with no configuration. GitRepository "research" is yours, and its folder
# ./pgmbench is an overlay of config/default.
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: pgmbench
  namespace: flux-system
spec:
  sourceRef: {kind: GitRepository, name: research}
  path: ./pgmbench
  interval: 1h
  prune: false # pruning the CRDs would delete every result
  wait: true
  timeout: 5m
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: benchmarks
  namespace: flux-system
spec:
  dependsOn:
    - name: pgmbench
  sourceRef: {kind: GitRepository, name: research}
  path: ./benchmarks
  interval: 10m
  prune: true
  # Ready then means that the sweep has succeeded, and a failed one is reported at once. While Flux waits, it applies a
  # new commit only with its feature gate CancelHealthCheckOnNewRevision; without the gate, set wait to false.
  wait: true
  timeout: 168h
