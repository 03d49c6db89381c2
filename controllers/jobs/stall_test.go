package jobs

import (
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"pgmbench.io/pgmbench/api/v1alpha1"
)

func TestOnlyAJobThatStaysIdlePastItsBackOffIsStalled(t *testing.T) {
	started := batchv1.JobStatus{StartTime: &metav1.Time{}}
	for name, c := range map[string]struct {
		status        batchv1.JobStatus
		age, idle     time.Duration
		preempted     int
		changed, want bool
	}{
		"idle from its start":       {status: started, idle: time.Minute, want: true},
		"after a fourth preemption": {status: started, preempted: 4, idle: 80 * time.Second},
		"after some that we missed": {status: started, age: 70 * time.Second, idle: 80 * time.Second},
		"the longest back-off":      {status: started, age: time.Hour, preempted: 99, idle: 10 * time.Minute},
		"past any back-off":         {status: started, age: time.Hour, preempted: 99, idle: 11 * time.Minute, want: true},
		"changed in between":        {status: started, idle: time.Minute, changed: true},
		"not yet taken up":          {idle: time.Minute},
		"with a pod that we miss":   {status: batchv1.JobStatus{StartTime: started.StartTime, Active: 1}, idle: time.Minute},
	} {
		s, job, now, record := newStalls(), &batchv1.Job{Status: c.status}, time.Now(), v1alpha1.Attempts{Restarts: c.preempted}
		job.CreationTimestamp.Time = now.Add(-c.age)
		if s.isStalled(job, record, now) {
			t.Errorf("%s: stalled at first sight", name)
		}
		if c.changed {
			job.ResourceVersion = "2"
		}
		if got := s.isStalled(job, record, now.Add(c.idle)); got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
