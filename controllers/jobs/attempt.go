package jobs

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"pgmbench.io/pgmbench/api/v1alpha1"
	"pgmbench.io/pgmbench/internal/contract"
	"pgmbench.io/pgmbench/internal/health"
)

// This file reads what became of one pod. It goes by our own containers, since an injected sidecar may never exit.

// isLive reports whether the pod may still hold its GPU.
func isLive(pod *corev1.Pod) bool {
	return pod.Status.Phase != corev1.PodSucceeded && pod.Status.Phase != corev1.PodFailed
}

func statusOf(statuses []corev1.ContainerStatus, container string) corev1.ContainerStatus {
	if i := slices.IndexFunc(statuses, func(s corev1.ContainerStatus) bool { return s.Name == container }); i >= 0 {
		return statuses[i]
	}
	return corev1.ContainerStatus{}
}

func mainState(pod *corev1.Pod) corev1.ContainerState {
	return statusOf(pod.Status.ContainerStatuses, MainContainer).State
}

func conditionOf(pod *corev1.Pod, kind corev1.PodConditionType) corev1.PodCondition {
	if i := slices.IndexFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == kind }); i >= 0 {
		return pod.Status.Conditions[i]
	}
	return corev1.PodCondition{}
}

// wasStopped reports whether something outside ended the pod: preemption, eviction or deletion.
func wasStopped(pod *corev1.Pod) bool {
	return pod.DeletionTimestamp != nil || conditionOf(pod, corev1.DisruptionTarget).Status == corev1.ConditionTrue
}

// success gives the termination message of a pod that did its work.
func success(pod *corev1.Pod) (message string, succeeded bool) {
	end := mainState(pod).Terminated
	if end == nil || end.ExitCode != 0 {
		return "", false
	}
	// A user's program may answer SIGTERM by exiting with 0.
	if _, err := contract.ParseOutcome(end.Message); err != nil && (wasStopped(pod) || pod.Status.Reason == deadlineExceeded) {
		return "", false
	}
	return end.Message, true
}

var digestPattern = regexp.MustCompile(`sha\d+:[0-9a-f]{32,128}$`)

// imageDigest is that of the trainer's image, without the name that some runtimes put in front.
func imageDigest(pod *corev1.Pod) string {
	return digestPattern.FindString(statusOf(pod.Status.ContainerStatuses, MainContainer).ImageID)
}

const deadlineExceeded = "DeadlineExceeded"

// failure is a pod's own fault.
type failure struct {
	health.Verdict
	// final says that a retry would only repeat it.
	final bool
	at    time.Time
}

// failureOf is nil unless the pod failed of its own accord.
func failureOf(pod *corev1.Pod) *failure {
	end := mainState(pod).Terminated
	if setup := statusOf(pod.Status.InitContainerStatuses, setupContainer).State.Terminated; setup != nil && setup.ExitCode != 0 {
		end = setup
	}
	failed := func(final bool, reason, message string) *failure {
		f := &failure{Verdict: health.Verdict{Phase: v1alpha1.Failed, Reason: reason, Message: contract.Tidy(message)}, final: final}
		if end != nil {
			f.at = end.FinishedAt.Time
		}
		return f
	}
	switch {
	case pod.Status.Reason == deadlineExceeded:
		return failed(true, deadlineExceeded, contract.PastDeadline)
	case end != nil && end.Reason == "OOMKilled":
		return failed(true, contract.ReasonOutOfMemory,
			"the pod ran out of memory: raise spec.pod.resources.limits.memory and requests.memory, or lower batchSize")
	case wasStopped(pod) && (end == nil || end.ExitCode != contract.ExitPermanent):
		return nil
	case end == nil && pod.Status.Phase == corev1.PodFailed:
		return failed(false, "PodFailed", "the pod failed before the trainer started: "+pod.Status.Reason+" "+pod.Status.Message)
	case end == nil || end.ExitCode == 0 || end.ExitCode == contract.ExitInterrupted && pod.Status.Reason == "":
		return nil
	}
	reason, message := contract.Explain(int(end.ExitCode), cmp.Or(pod.Status.Message, end.Message))
	return failed(end.ExitCode == contract.ExitPermanent, reason, message)
}

// obstacle says what keeps a pod from starting, if its status tells.
func obstacle(pod *corev1.Pod) (reason, message string) {
	if c := conditionOf(pod, corev1.PodScheduled); c.Status == corev1.ConditionFalse {
		// What follows says only that preemption would not help.
		cause, _, _ := strings.Cut(c.Message, " preemption: ")
		return c.Reason, fmt.Sprintf("%s: %s", c.Reason, cause)
	}
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		switch w := status.State.Waiting; {
		case w == nil || w.Reason == "ContainerCreating" || w.Reason == "PodInitializing":
		case w.Reason == "ErrImagePull" || w.Reason == "ImagePullBackOff":
			// The kubelet alternates between these, and one text for both keeps the status at rest.
			return "ImagePullBackOff", "ImagePullBackOff: cannot pull the image " + status.Image
		default:
			return w.Reason, fmt.Sprintf("%s: %s", w.Reason, w.Message)
		}
	}
	return "", ""
}
