package jobs

import (
	"context"
	"regexp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"pgmbench.io/pgmbench/internal/contract"
)

const (
	// probeDelay is how old a Job or container must be to have anything to tell.
	probeDelay = 3 * time.Second
	// probeTimeout keeps a node that does not answer from holding a worker.
	probeTimeout = 5 * time.Second
)

// probe adds what no watch brings: a running pod's progress, or the events that say why nothing starts.
func (d *Driver) probe(ctx context.Context, step *Step) {
	var since time.Time
	switch {
	case step.running != nil:
		since = mainState(step.running).Running.StartedAt.Time
	case step.silent != nil:
		since = step.silent.GetCreationTimestamp().Time
	default:
		return
	}
	if time.Since(since) < probeDelay {
		step.Recheck = probeDelay
		return
	}
	step.Recheck = d.ProbeInterval
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	read := d.readEvents
	if step.running != nil {
		read = d.readProgress
	}
	if err := read(ctx, step); err != nil {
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
	}
	return nil
}
