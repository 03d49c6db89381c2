# Where `make images push REGISTRY=...` put the three images.
registry: localhost
# Their tag. Unset, it is the chart's appVersion.
tag: ""
# For the operator's own pod. A benchmark names those of its runs in spec.pod.
imagePullSecrets: []

# Install and upgrade the CRDs. They stay after `helm uninstall`, since deleting them deletes every result.
crds: true
# Watch only the release's namespace, with no cluster-wide right. That serves no metrics.
singleNamespace: false
# Further flags of the operator, such as --node-timeout=2m.
args: []

resources:
  requests: {cpu: 50m, memory: 128Mi}
  limits: {memory: 1Gi}
nodeSelector: {kubernetes.io/os: linux, kubernetes.io/arch: amd64}
tolerations: []
affinity: {}
priorityClassName: ""
