package jobs

import (
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestOnlyAJobThatStaysIdleIsStalled(t *testing.T) {
	started := new(metav1.NewTime(time.Now().Add(-24 * time.Hour)))
	for name, c := range map[string]struct {
		status  batchv1.JobStatus
		after   time.Duration
		changed bool
		want    bool
	}{
		"idle":                       {batchv1.JobStatus{StartTime: started}, time.Minute, false, true},
		"waiting after a preemption": {batchv1.JobStatus{StartTime: started}, 20 * time.Second, false, false},
		"changed in between":         {batchv1.JobStatus{StartTime: started}, time.Minute, true, false},
		"not yet taken up":           {batchv1.JobStatus{}, time.Minute, false, false},
		"with a pod that we miss":    {batchv1.JobStatus{StartTime: started, Active: 1}, time.Minute, false, false},
		"waiting for a late retry":   {batchv1.JobStatus{StartTime: started, Failed: 7}, 10 * time.Minute, false, false},
		"idle after a crash":         {batchv1.JobStatus{StartTime: started, Failed: 1}, 12 * time.Minute, false, true},
	} {
		s, job, now := newStalls(), &batchv1.Job{Status: c.status}, time.Now()
		if s.isStalled(job, now) {
			t.Errorf("%s: stalled at first sight", name)
		}
		if c.changed {
			job.ResourceVersion = "2"
		}
		if got := s.isStalled(job, now.Add(c.after)); got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
