package jobs

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"time"

	"golang.org/x/time/rate"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	apiwait "k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"pgmbench.io/pgmbench/internal/contract"
	"pgmbench.io/pgmbench/internal/health"
)

const (
	// probeDelay is how old a Job or container must be to have anything to tell.
	probeDelay = 3 * time.Second
	// probeTimeout keeps a node that does not answer from holding a worker.
	probeTimeout = 5 * time.Second
)

// newEventBudget bounds lists of events. Each is a scan of its namespace in etcd, so on a cluster that is slow to start
// pods, a list for every waiting run would slow it further.
func newEventBudget() *rate.Limiter { return rate.NewLimiter(rate.Every(2*time.Second), 10) }

// probe adds what no watch brings: a running pod's progress, or the events that say why nothing starts.
func (d *Driver) probe(ctx context.Context, step *Step) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	isDue := func(since metav1.Time, delay time.Duration) bool {
		if step.Recheck = delay - time.Since(since.Time); step.Recheck > 0 {
			return false
		}
		step.Recheck = apiwait.Jitter(d.ProbeInterval, 0.2)
		return true
	}
	var err error
	switch {
	case step.running != nil && isDue(mainState(step.running).Running.StartedAt, probeDelay):
		err = d.readProgress(ctx, step)
	case step.silent != nil && isDue(step.silent.GetCreationTimestamp(), max(probeDelay, d.ProbeInterval)):
		if err = d.readEvents(ctx, step); err != nil {
			step.Verdict = health.Verdict{} // keeps the reason that was last found
		}
	}
	if err != nil {
		log.FromContext(ctx).V(1).Info("Cannot probe, and will try again", "cause", err)
	}
}

func (d *Driver) readProgress(ctx context.Context, step *Step) error {
	text, err := d.Core.Pods(step.running.Namespace).GetLogs(step.running.Name, &corev1.PodLogOptions{
		Container: MainContainer, TailLines: new(int64(50)), LimitBytes: new(int64(64 << 10)),
	}).DoRaw(ctx)
	if progress, found := contract.LastProgress(string(text)); found {
		step.Progress = &progress
	}
	return err
}

// refusedPod matches the random name in a refusal, which would change the status on every try.
var refusedPod = regexp.MustCompile(`pods "[^"]*" is`)

func (d *Driver) readEvents(ctx context.Context, step *Step) error {
	if !d.eventBudget.Allow() {
		return errors.New("too many runs are waiting to list the events of each")
	}
	events, err := d.Core.Events(step.silent.GetNamespace()).List(ctx, metav1.ListOptions{
		FieldSelector: "type=Warning,involvedObject.uid=" + string(step.silent.GetUID()),
	})
	if err != nil {
		return err
	}
	// A pod that could not be scheduled says so itself, so such an event is out of date.
	warnings := slices.DeleteFunc(events.Items, func(e corev1.Event) bool { return e.Reason == "FailedScheduling" })
	if len(warnings) > 0 {
		last := slices.MaxFunc(warnings, func(a, b corev1.Event) int { return a.LastTimestamp.Compare(b.LastTimestamp.Time) })
		step.Verdict = pending(asReason(last.Reason), last.Reason+": "+refusedPod.ReplaceAllString(last.Message, "the pod is"))
	} else if job, isJob := step.silent.(*batchv1.Job); isJob && d.stalls.isStalled(job, time.Now()) {
		step.action = remove
	}
	return nil
}
