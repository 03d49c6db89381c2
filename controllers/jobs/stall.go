package jobs

import (
	"time"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/util/cache"

	"pgmbench.io/pgmbench/api/v1alpha1"
)

const (
	// stallTime is what a Job may take beyond its back-off.
	stallTime = 30 * time.Second
	// A Job's back-off doubles with every pod that fails, also with those that it does not count.
	firstBackOff, longestBackOff = 10 * time.Second, 10 * time.Minute
)

// stalls finds Jobs that the Job controller has stopped working on. That waits for good to see a pod that it made, if
// the pod was deleted while its watch was down, or was an earlier Job's of the same name: kubernetes/kubernetes#131917.
type stalls struct{ firstSeen *cache.Expiring }

func newStalls() stalls { return stalls{cache.NewExpiring()} }

// isStalled takes a Job that has no live pod, and no event to say why.
func (s stalls) isStalled(job *batchv1.Job, record v1alpha1.Attempts, now time.Time) bool {
	if status := &job.Status; status.StartTime == nil || status.Active+status.Succeeded > 0 {
		return false
	}
	version := string(job.UID) + "/" + job.ResourceVersion
	first, known := s.firstSeen.Get(version)
	if !known {
		s.firstSeen.Set(version, now, time.Hour)
		return false
	}
	since := first.(time.Time)
	// The record may have missed a pod. But a back-off is never longer than all before it and the first once more.
	byCount, byAge := firstBackOff<<min(record.Retries+record.Restarts, 10)/2, since.Sub(job.CreationTimestamp.Time)+firstBackOff
	return now.Sub(since) > stallTime+min(max(byCount, byAge), longestBackOff)
}
