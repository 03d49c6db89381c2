package jobs

import (
	"cmp"
	"context"
	"time"

	"golang.org/x/time/rate"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"pgmbench.io/pgmbench/api/v1alpha1"
	"pgmbench.io/pgmbench/internal/contract"
	"pgmbench.io/pgmbench/internal/health"
)

// +kubebuilder:rbac:groups=batch,resources=jobs,verbs=get;list;watch;create;delete
// +kubebuilder:rbac:groups="",resources=pods,verbs=list;watch
// +kubebuilder:rbac:groups="",resources=pods/log,verbs=get
// +kubebuilder:rbac:groups="",resources=events,verbs=list

const workIndex = "work"

// Driver carries out what decide says.
type Driver struct {
	// Client reads from the cache, and sees its own writes.
	Client client.Client
	// Core reads from the API server.
	Core coreclient.CoreV1Interface
	// ProbeInterval is the time between reads of a pod's log or events.
	ProbeInterval time.Duration

	eventBudget *rate.Limiter
	stalls      stalls
}

// NewDriver makes a Driver, which reconcilers may share.
func NewDriver(cached client.Client, core coreclient.CoreV1Interface, probeInterval time.Duration) *Driver {
	return &Driver{cached, core, probeInterval, newEventBudget(), newStalls()}
}

// IndexPods lets a Driver find pods in the cache.
func IndexPods(ctx context.Context, indexer client.FieldIndexer) error {
	return indexer.IndexField(ctx, &corev1.Pod{}, workIndex, func(pod client.Object) []string {
		return []string{cmp.Or(pod.GetLabels()[v1alpha1.RunLabel], pod.GetLabels()[v1alpha1.ImportLabel])}
	})
}

// Drive takes the work one step on. The step is valid even with an error, unless its phase is empty.
func (d *Driver) Drive(ctx context.Context, w Work) (Step, error) {
	s, err := d.look(ctx, client.ObjectKeyFromObject(w.Want))
	if err != nil {
		return Step{}, err
	}
	step := decide(w, s)
	if step.action == remove || step.Phase == v1alpha1.Failed {
		// The cache of pods may lag behind that of Jobs, and neither of these steps can be undone.
		if s.pods, err = d.livePods(ctx, s.job); err != nil {
			return Step{}, err
		}
		step = decide(w, s)
	}
	if step.action == create {
		return d.create(ctx, w.Want)
	}
	if step.action == wait {
		d.probe(ctx, &step)
	}
	if step.action == remove {
		if err := d.Remove(ctx, s.job); err != nil {
			return Step{}, err
		}
	}
	return step, nil
}

// Settle stops a Job that outlives its recorded outcome. It returns when to call it again, or 0.
func (d *Driver) Settle(ctx context.Context, run *v1alpha1.PGMRun) (time.Duration, error) {
	s, err := d.look(ctx, client.ObjectKeyFromObject(run))
	if err != nil || s.job == nil || !metav1.IsControlledBy(s.job, run) || !lingers(s, run.Status.Phase == v1alpha1.Failed) {
		return 0, err
	}
	// Deleting a Job deletes its logs, so it first gets the time to end by itself.
	if recorded := run.Status.CompletionTime; recorded != nil && s.now.Sub(recorded.Time) < settleTime {
		return settleTime - s.now.Sub(recorded.Time), nil
	}
	return 0, d.Remove(ctx, s.job)
}

// Remove deletes a Job and its pods, unless the Job has changed since it was read.
func (d *Driver) Remove(ctx context.Context, job *batchv1.Job) error {
	return client.IgnoreNotFound(d.Client.Delete(ctx, job,
		client.PropagationPolicy(metav1.DeletePropagationBackground), client.Preconditions{UID: &job.UID, ResourceVersion: &job.ResourceVersion}))
}

func (d *Driver) look(ctx context.Context, key client.ObjectKey) (seen, error) {
	s := seen{job: &batchv1.Job{}, now: time.Now()}
	if err := d.Client.Get(ctx, key, s.job); apierrors.IsNotFound(err) {
		s.job = nil
	} else if err != nil {
		return s, err
	}
	var pods corev1.PodList
	err := d.Client.List(ctx, &pods, client.InNamespace(key.Namespace), client.MatchingFields{workIndex: key.Name})
	s.pods = pods.Items
	return s, err
}

func (d *Driver) livePods(ctx context.Context, job *batchv1.Job) ([]corev1.Pod, error) {
	pods, err := d.Core.Pods(job.Namespace).List(ctx, metav1.ListOptions{LabelSelector: batchv1.JobNameLabel + "=" + job.Name})
	if err != nil {
		return nil, err
	}
	return pods.Items, nil
}

func (d *Driver) create(ctx context.Context, job *batchv1.Job) (Step, error) {
	switch err := d.Client.Create(ctx, job); {
	case err == nil:
		return Step{Verdict: starting}, nil
	case apierrors.IsInvalid(err):
		return Step{Verdict: health.Verdict{Phase: v1alpha1.Failed, Reason: "InvalidJob", Message: contract.Tidy("fix spec.pod: " + err.Error())}}, nil
	case apierrors.IsForbidden(err), apierrors.IsAlreadyExists(err):
		// No watch tells when a quota has room again, or when a Job without our labels goes.
		return Step{Verdict: pending("JobRefused", err.Error()), Recheck: d.ProbeInterval}, nil
	default:
		return Step{Verdict: pending("JobRefused", err.Error())}, err
	}
}
