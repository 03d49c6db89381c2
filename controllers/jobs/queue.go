package jobs

import (
	"context"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"pgmbench.io/pgmbench/internal/health"
)

// +kubebuilder:rbac:groups=kueue.x-k8s.io,resources=workloads,verbs=list

func queued(job *batchv1.Job, cause string) health.Verdict {
	message := "waiting for admission to the queue " + job.Labels[QueueLabel]
	if cause != "" {
		message += ": " + cause
	}
	return pending(ReasonQueued, message)
}

// explainQueue says what Kueue has to say of a suspended Job. Only the Job's Workload tells of a mistyped queue.
func (d *Driver) explainQueue(ctx context.Context, job *batchv1.Job) (health.Verdict, error) {
	kind, err := d.client.RESTMapper().RESTMapping(schema.GroupKind{Group: "kueue.x-k8s.io", Kind: "Workload"})
	if meta.IsNoMatchError(err) {
		return queued(job, "Kueue is not installed"), nil
	} else if err != nil {
		return health.Verdict{}, err
	}
	var workloads unstructured.UnstructuredList
	workloads.SetGroupVersionKind(kind.GroupVersionKind.GroupVersion().WithKind("WorkloadList"))
	err = d.client.List(ctx, &workloads, client.InNamespace(job.Namespace), client.MatchingLabels{"kueue.x-k8s.io/job-uid": string(job.UID)})
	if err != nil {
		return health.Verdict{}, err
	} else if len(workloads.Items) == 0 {
		return queued(job, "Kueue has not taken up the Job"), nil
	}
	var workload struct {
		Status struct {
			Conditions []metav1.Condition `json:"conditions"`
		} `json:"status"`
	}
	err = runtime.DefaultUnstructuredConverter.FromUnstructured(workloads.Items[0].Object, &workload)
	if c := meta.FindStatusCondition(workload.Status.Conditions, "QuotaReserved"); c != nil && c.Status == metav1.ConditionFalse {
		return queued(job, c.Message), err
	}
	return queued(job, ""), err
}
