package jobs

import (
	"fmt"
	"regexp"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"pgmbench.io/pgmbench/api/v1alpha1"
	"pgmbench.io/pgmbench/internal/contract"
	"pgmbench.io/pgmbench/internal/health"
)

const (
	// maxRestarts bounds the reruns of work whose outcome keeps getting lost.
	maxRestarts = 5
	// settleTime is how long a pod may outlive its trainer before a sidecar is to blame. It is less than the 10 s that
	// a Job waits before its first retry.
	settleTime = 8 * time.Second
)

// Reasons for waits that are no fault.
const (
	ReasonQueued   = "Queued"
	ReasonStopping = "Stopping"
)

// Work is a Job that should be seen through.
type Work struct {
	Want    *batchv1.Job
	Suspend bool
	// Restarts is how often Step.Restarted has been true.
	Restarts int
}

// seen is what exists under the work's name. Any of it may belong to an earlier owner of that name.
type seen struct {
	job  *batchv1.Job
	pods []corev1.Pod
	now  time.Time
}

type action int

const (
	wait action = iota
	create
	remove
)

// Step is what became of the work in one pass.
type Step struct {
	health.Verdict
	// Outcome is the termination message, if the phase is Succeeded, and ImageDigest names the image that wrote it.
	Outcome, ImageDigest string
	Restarted            bool
	// Progress is the last that the pod logged, if it was read.
	Progress *contract.Progress
	// Recheck, if not 0, is when to look again although nothing has changed.
	Recheck time.Duration

	action  action
	running *corev1.Pod
	// silent is a Job or pod that is not getting anywhere, and only its events can say why.
	silent metav1.Object
}

func pending(reason, message string) health.Verdict {
	return health.Verdict{Phase: v1alpha1.Pending, Reason: reason, Message: contract.Tidy(message)}
}

var starting = pending(health.ReasonStarting, "starting")

// decide is pure. An outcome is read before anything else, so no edit or deletion loses one.
func decide(w Work, s seen) Step {
	owner := w.Want.Labels[ownerLabel]
	for i := range s.pods {
		if message, succeeded := success(&s.pods[i]); succeeded && s.pods[i].Labels[ownerLabel] == owner {
			verdict := health.Verdict{Phase: v1alpha1.Succeeded, Reason: health.ReasonSucceeded}
			return Step{Verdict: verdict, Outcome: message, ImageDigest: imageDigest(&s.pods[i])}
		}
	}
	ours := s.job != nil && s.job.Labels[ownerLabel] == owner
	anyLive := slices.ContainsFunc(s.pods, func(p corev1.Pod) bool { return isLive(&p) })
	stopping := pending(ReasonStopping, "waiting for the pod to stop")
	switch {
	case ours && s.job.DeletionTimestamp != nil, s.job == nil && anyLive:
		return Step{Verdict: stopping}
	case w.Suspend && ours:
		return Step{Verdict: stopping, action: remove}
	case w.Suspend:
		return Step{Verdict: health.Verdict{Phase: v1alpha1.Suspended, Reason: "Suspended", Message: "suspended"}}
	case s.job == nil:
		return Step{Verdict: starting, action: create}
	case !ours:
		return Step{Verdict: pending("NameTaken", "waiting for another Job named "+s.job.Name+" to be deleted")}
	}

	step := decideForJob(w, s)
	// A fix to the placement reaches work that is stuck or has failed. Work that runs is left alone.
	if outdated := s.job.Annotations[SpecAnnotation] != w.Want.Annotations[SpecAnnotation]; outdated && step.Phase != v1alpha1.Running {
		return Step{Verdict: starting, action: remove}
	}
	return step
}

func decideForJob(w Work, s seen) Step {
	live, last := attempts(s)
	ended := endOf(s.job)
	switch {
	case last != nil && (last.final || ended != nil && ended.Type == batchv1.JobFailed && live == nil):
		return Step{Verdict: last.Verdict}
	case ended != nil && ended.Reason == batchv1.JobReasonDeadlineExceeded:
		return Step{Verdict: health.Verdict{Phase: v1alpha1.Failed, Reason: deadlineExceeded, Message: "the Job ran past a deadline that was set on it"}}
	case ended != nil && live == nil:
		return restart(w.Restarts < maxRestarts, health.Verdict{Phase: v1alpha1.Failed, Reason: "OutcomeLost", Message: fmt.Sprintf(
			"the Job ended (%s), but its pod was deleted before it could be read; that happened %d times", ended.Type, w.Restarts+1)})
	case live == nil && ptr.Deref(s.job.Spec.Suspend, false):
		return Step{Verdict: pending(ReasonQueued, "waiting for admission to the queue "+s.job.Labels[QueueLabel])}
	case live == nil && last != nil:
		return Step{Verdict: pending("Retrying", "retrying after: "+last.Message), silent: s.job}
	case live == nil:
		return Step{Verdict: starting, silent: s.job}
	}

	running := health.Verdict{Phase: v1alpha1.Running, Reason: "Training", Message: "training"}
	switch state := mainState(live); {
	case state.Running != nil:
		return Step{Verdict: running, running: live}
	case state.Terminated == nil:
		if reason, message := obstacle(live); message != "" {
			return Step{Verdict: pending(asReason(reason), message)}
		}
		return Step{Verdict: starting, silent: live}
	case live.DeletionTimestamp != nil || s.now.Sub(state.Terminated.FinishedAt.Time) < settleTime:
		return Step{Verdict: running, Recheck: settleTime / 2}
	}
	// A sidecar keeps the pod alive, so the Job will never retry it.
	if own := failureOf(live); own != nil {
		return restart(w.Restarts < int(ptr.Deref(w.Want.Spec.BackoffLimit, 0)), own.Verdict)
	}
	return Step{Verdict: starting, action: remove}
}

func restart(allowed bool, otherwise health.Verdict) Step {
	if !allowed {
		return Step{Verdict: otherwise}
	}
	return Step{Verdict: starting, action: remove, Restarted: true}
}

// attempts gives the Job's live pod and its last failure. Either may be nil.
func attempts(s seen) (live *corev1.Pod, last *failure) {
	for i := range s.pods {
		pod := &s.pods[i]
		if !metav1.IsControlledBy(pod, s.job) {
			continue
		}
		if isLive(pod) {
			live = pod
		}
		if f := failureOf(pod); f != nil && (last == nil || f.final || !last.final && f.at.After(last.at)) {
			last = f
		}
	}
	return live, last
}

// endOf gives the condition with which the Job ended, or nil.
func endOf(job *batchv1.Job) *batchv1.JobCondition {
	for i, c := range job.Status.Conditions {
		if c.Status == corev1.ConditionTrue && (c.Type == batchv1.JobComplete || c.Type == batchv1.JobFailed) {
			return &job.Status.Conditions[i]
		}
	}
	return nil
}

// lingers reports whether a Job could still hold or take a GPU although its outcome has been recorded.
func lingers(s seen, failed bool) bool {
	live, _ := attempts(s)
	return endOf(s.job) == nil && s.job.DeletionTimestamp == nil && (failed || live != nil)
}

var reasonPattern = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9]{0,63}$`)

// asReason makes another component's reason fit for a condition.
func asReason(reason string) string {
	if reasonPattern.MatchString(reason) {
		return reason
	}
	return "Waiting"
}
