#!/usr/bin/env bash
# Runs the quick start on a throwaway cluster or, where containers are not allowed, without one.
set -euo pipefail
sample=config/samples/quickstart.yaml
cluster=.tools/demo-$$

without_cluster() {
  echo "$1" >&2
  echo "Running the same file without a cluster: pgm run -f $sample" >&2
  exec bin/pgm run -f "$sample"
}

refusal=$(.tools/cluster check 2>&1) || without_cluster "No cluster here: ${refusal#error: }."

# A second Ctrl-C must not cut the clean-up short.
trap 'trap "" INT TERM HUP; .tools/cluster down "$cluster"' EXIT
trap 'exit 130' INT TERM HUP
if ! "${MAKE:-make}" -s cluster-up CLUSTER="$cluster" >/dev/null; then
  tail -n 5 "$cluster"/logs/{containerd,kubelet}.log >&2 || true
  .tools/cluster down "$cluster"
  without_cluster "This machine could not run the cluster's containers."
fi

export KUBECONFIG=$PWD/$cluster/kubeconfig KUBECACHEDIR=$PWD/$cluster/cache PATH=$PWD/bin:$PWD/.tools/kubernetes/bin:$PATH
show() {
  echo -e "\n\$ $*" >&2
  "$@"
}
show kubectl apply -f "$sample"
show kubectl pgm results quickstart --watch
show kubectl get pgmruns
show kubectl get pgmbenchmarks
