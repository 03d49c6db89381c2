package jobs

import (
	"fmt"
	"strings"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"pgmbench.io/pgmbench/internal/sweep"
	"pgmbench.io/pgmbench/internal/testkit"
	"pgmbench.io/pgmbench/internal/testkit/specs"
)

// scene is a run with its Job, which a case then changes.
type scene struct {
	Work
	seen
}

func (s *scene) pod(phase corev1.PodPhase, state corev1.ContainerState) *corev1.Pod {
	s.pods = append(s.pods, corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Labels: s.job.Labels, OwnerReferences: []metav1.OwnerReference{{UID: s.job.UID, Controller: new(true)}}},
		Status:     corev1.PodStatus{Phase: phase, ContainerStatuses: []corev1.ContainerStatus{{Name: MainContainer, Image: "mine:1", State: state}}},
	})
	return &s.pods[len(s.pods)-1]
}

func (s *scene) end(kind batchv1.JobConditionType) {
	s.job.Status.Conditions = []batchv1.JobCondition{{Type: kind, Status: corev1.ConditionTrue}}
}

func exited(code int32, reason, message string) corev1.ContainerState {
	return corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: code, Reason: reason, Message: message}}
}

func TestDecide(t *testing.T) {
	const outcome, failed, succeeded = `{"pgmbench":1}`, corev1.PodFailed, corev1.PodSucceeded
	running := corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}
	for name, c := range map[string]struct {
		change func(*scene)
		want   string // the action, the phase, and the start of the message
	}{
		"no Job":                     {func(s *scene) { s.job = nil }, "create Pending"},
		"no Job, but still its pod":  {func(s *scene) { s.pod(corev1.PodRunning, running); s.job = nil }, "wait Pending waiting for the pod to stop"},
		"an outcome without its Job": {func(s *scene) { s.pod(succeeded, exited(0, "", outcome)); s.job = nil }, "wait Succeeded"},
		"an outcome while suspended": {func(s *scene) { s.pod(succeeded, exited(0, "", outcome)); s.Suspend = true }, "wait Succeeded"},
		"a namesake's outcome": {
			func(s *scene) { s.job.Labels[ownerLabel] = "other"; s.pod(succeeded, exited(0, "", outcome)) }, "wait Pending waiting for another Job",
		},
		"suspended":       {func(s *scene) { s.pod(corev1.PodRunning, running); s.Suspend = true }, "remove Pending"},
		"queued":          {func(s *scene) { s.job.Spec.Suspend = new(true) }, "wait Pending waiting for admission"},
		"edited, waiting": {func(s *scene) { s.job.Annotations[SpecAnnotation] = "old" }, "remove Pending"},
		"edited, running": {func(s *scene) { s.job.Annotations[SpecAnnotation] = "old"; s.pod(corev1.PodRunning, running) }, "wait Running"},
		"no image": {
			func(s *scene) {
				s.pod(corev1.PodPending, corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "ErrImagePull"}})
			}, "wait Pending ImagePullBackOff: cannot pull the image mine:1",
		},
		"a crash with retries left": {func(s *scene) { s.pod(failed, exited(1, "", "oops")) }, "wait Pending retrying after: the trainer exited with code 1: oops"},
		"the last crash":            {func(s *scene) { s.pod(failed, exited(1, "", "")); s.end(batchv1.JobFailed) }, "wait Failed the trainer exited"},
		"out of memory":             {func(s *scene) { s.pod(failed, exited(137, "OOMKilled", "")) }, "wait Failed the pod ran out of memory: raise spec.pod"},
		"past the deadline":         {func(s *scene) { s.pod(failed, exited(143, "", "")).Status.Reason = deadlineExceeded }, "wait Failed the run went past"},
		"evicted, exiting with 0": {
			func(s *scene) {
				s.pod(succeeded, exited(0, "", "")).DeletionTimestamp = &metav1.Time{}
				s.end(batchv1.JobComplete)
			}, "remove Pending",
		},
		"a lost outcome":         {func(s *scene) { s.end(batchv1.JobComplete) }, "remove Pending"},
		"a lost outcome, again":  {func(s *scene) { s.end(batchv1.JobComplete); s.Restarts = maxRestarts }, "wait Failed the Job ended"},
		"success, sidecar":       {func(s *scene) { s.pod(corev1.PodRunning, exited(0, "", outcome)) }, "wait Succeeded"},
		"a crash, sidecar":       {func(s *scene) { s.pod(corev1.PodRunning, exited(1, "", "")) }, "remove Pending"},
		"the last one, sidecar":  {func(s *scene) { s.pod(corev1.PodRunning, exited(1, "", "")); s.Restarts = 2 }, "wait Failed"},
		"interrupted, a sidecar": {func(s *scene) { s.pod(corev1.PodRunning, exited(143, "", "")); s.Restarts = 2 }, "remove Pending"},
	} {
		benchmark := specs.Benchmark(t, "dataset: {regimes: [Neutral]}, models: [{name: m, architecture: WReN}]")
		want := ForRun(testkit.Must(sweep.Expand(benchmark))(t).Runs[0].Object(benchmark), Images{})
		s := scene{Work{Want: want}, seen{job: want.DeepCopy(), now: time.Now()}}
		c.change(&s)
		step := decide(s.Work, s.seen)
		if got := fmt.Sprintln([]string{"wait", "create", "remove"}[step.action], step.Phase, step.Message); !strings.HasPrefix(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
		if step.Reason == "Retrying" && step.silent == nil {
			t.Errorf("%s: nothing would notice if the retry never came", name)
		}
	}
}
