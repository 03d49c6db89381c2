# Merge this into Argo CD's argocd-cm, so that an Application is healthy only when its benchmark has succeeded.
apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cm
  namespace: argocd
data:
  resource.customizations.health.pgmbench.io_PGMBenchmark: &health |
    local status = obj.status
    if status == nil or status.observedGeneration ~= obj.metadata.generation then
      return {status = "Progressing", message = "waiting for the operator"}
    end
    local health = {status = "Progressing", message = ""}
    if status.phase == "Suspended" then
      health.status = "Suspended"
    end
    for _, condition in ipairs(status.conditions or {}) do
      if condition.type == "Stalled" and condition.status == "True" then
        return {status = "Degraded", message = condition.message}
      elseif condition.type == "Ready" then
        health.message = condition.message
        if condition.status == "True" then
          health.status = "Healthy"
        end
      end
    end
    return health
  resource.customizations.health.pgmbench.io_PGMRun: *health
