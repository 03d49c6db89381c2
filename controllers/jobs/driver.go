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
	"sigs.k8s.io/controller-runtime/pkg/log"

	"pgmbench.io/pgmbench/api/v1alpha1"
)

// +kubebuilder:rbac:groups=batch,resources=jobs,verbs=get;list;watch;create;delete
// +kubebuilder:rbac:groups="",resources=pods,verbs=list;watch;delete
// +kubebuilder:rbac:groups="",resources=pods/log,verbs=get
// +kubebuilder:rbac:groups="",resources=events,verbs=list

const workIndex = "work"

// Timing holds the operator's settings of time.
type Timing struct {
	// ProbeInterval is the time between reads of a pod's log or events.
	ProbeInterval time.Duration
	// NodeTimeout is how long a node may be silent before its runs are started elsewhere.
	NodeTimeout time.Duration
	// ProgressTimeout is the least time without progress after which a pod is restarted.
	ProgressTimeout time.Duration
}

// Driver carries out what decide says.
type Driver struct {
	Timing
	// client reads from the cache, and sees its own writes. core reads from the API server.
	client client.Client
	core   coreclient.CoreV1Interface

	// listBudget bounds the lists that explain a wait. Each is a scan of its namespace in etcd, so on a cluster that is
	// slow to start pods, a list for every waiting run would slow it further.
	listBudget *rate.Limiter
	// refusalTurns spaces out the tries of all the Jobs that a quota refuses.
	refusalTurns *rate.Limiter
	stalls       stalls
}

// NewDriver makes a Driver, which reconcilers may share.
func NewDriver(cached client.Client, core coreclient.CoreV1Interface, timing Timing) *Driver {
	return &Driver{timing, cached, core, rate.NewLimiter(rate.Every(2*time.Second), 10), rate.NewLimiter(2, 1), newStalls()}
}

// IndexPods lets a Driver find pods in the cache.
func IndexPods(ctx context.Context, indexer client.FieldIndexer) error {
	return indexer.IndexField(ctx, &corev1.Pod{}, workIndex, func(pod client.Object) []string {
		return []string{cmp.Or(pod.GetLabels()[v1alpha1.RunLabel], pod.GetLabels()[v1alpha1.ImportLabel])}
	})
}

// Drive takes the work one step on. The step is valid even with an error, unless its phase is empty.
func (d *Driver) Drive(ctx context.Context, w Work) (Step, error) {
	o, err := d.observe(ctx, client.ObjectKeyFromObject(w.Want))
	if err != nil {
		return Step{}, err
	}
	step := decide(w, o)
	if step.action == deleteJob || step.Attempts != nil {
		// The cache of pods may lag behind that of Jobs, and neither of these steps can be undone.
		if o.pods, err = d.podsFromServer(ctx, o.job); err != nil {
			return Step{}, err
		}
		step = decide(w, o)
	}
	if step.action == wait {
		step = afterUpgrade(w, o, d.probe(ctx, w, o, step))
	}
	switch step.action {
	case createJob:
		return d.create(ctx, w)
	case deleteJob:
		// Unless it has changed since it was read.
		err = d.delete(ctx, o.job, cmp.Or(step.Replaced, step.Message), client.Preconditions{UID: &o.job.UID, ResourceVersion: &o.job.ResourceVersion})
	case deletePod:
		err = d.delete(ctx, step.pod, "its end is recorded", client.Preconditions{UID: &step.pod.UID})
	}
	if err != nil {
		return Step{}, err
	}
	return step, nil
}

// Remove deletes a Job whose work is over, and its pods.
func (d *Driver) Remove(ctx context.Context, job *batchv1.Job, why string) error {
	if job.DeletionTimestamp != nil {
		return nil
	}
	return d.delete(ctx, job, why, client.Preconditions{UID: &job.UID})
}

func (d *Driver) delete(ctx context.Context, child client.Object, why string, only client.Preconditions) error {
	err := d.client.Delete(ctx, child, client.PropagationPolicy(metav1.DeletePropagationBackground), only)
	if _, isPod := child.(*corev1.Pod); err == nil && isPod {
		log.FromContext(ctx).Info("Deleted a pod", "pod", child.GetName(), "why", why)
	} else if err == nil {
		log.FromContext(ctx).Info("Deleted a Job", "job", child.GetName(), "why", why)
	}
	return client.IgnoreNotFound(err)
}

func (d *Driver) observe(ctx context.Context, key client.ObjectKey) (observation, error) {
	o := observation{job: &batchv1.Job{}, now: time.Now(), nodeTimeout: d.NodeTimeout}
	if err := d.client.Get(ctx, key, o.job); apierrors.IsNotFound(err) {
		o.job = nil
	} else if err != nil {
		return o, err
	}
	var pods corev1.PodList
	err := d.client.List(ctx, &pods, client.InNamespace(key.Namespace), client.MatchingFields{workIndex: key.Name})
	o.pods = pods.Items
	return o, err
}

func (d *Driver) podsFromServer(ctx context.Context, job *batchv1.Job) ([]corev1.Pod, error) {
	pods, err := d.core.Pods(job.Namespace).List(ctx, metav1.ListOptions{LabelSelector: batchv1.JobNameLabel + "=" + job.Name})
	if err != nil {
		return nil, err
	}
	return pods.Items, nil
}

func (d *Driver) create(ctx context.Context, w Work) (Step, error) {
	switch err := d.client.Create(ctx, w.Want); {
	case err == nil:
		log.FromContext(ctx).Info("Created a Job", "job", w.Want.Name, "avoiding", w.Want.Annotations[avoidedAnnotation])
		return Step{Verdict: w.starting()}, nil
	case apierrors.IsInvalid(err):
		return Step{Verdict: failed("InvalidJob", "fix spec.pod: "+err.Error())}, nil
	case apierrors.IsForbidden(err), apierrors.IsAlreadyExists(err):
		// No watch tells when a quota has room again, or when a Job without our labels goes.
		return Step{Verdict: pending("JobRefused", err.Error()), Recheck: max(2*time.Second, d.refusalTurns.Reserve().Delay())}, nil
	default:
		return Step{Verdict: pending("JobRefused", err.Error())}, err
	}
}

// TrimJob drops all that a Driver does not read of a cached Job.
func TrimJob(job *batchv1.Job) {
	job.Spec = batchv1.JobSpec{Suspend: job.Spec.Suspend, ManagedBy: job.Spec.ManagedBy}
	kept := map[string]string{}
	for _, key := range []string{specAnnotation, executionAnnotation, avoidedAnnotation} {
		kept[key] = job.Annotations[key]
	}
	job.Annotations = kept
}

// TrimPod is the same for a pod.
func TrimPod(pod *corev1.Pod) {
	var containers []corev1.Container
	for _, c := range pod.Spec.Containers {
		containers = append(containers, corev1.Container{Name: c.Name, Resources: corev1.ResourceRequirements{Limits: c.Resources.Limits}})
	}
	pod.Spec, pod.Annotations = corev1.PodSpec{NodeName: pod.Spec.NodeName, Containers: containers}, nil
}
