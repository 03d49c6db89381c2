package jobs

import (
	"time"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/util/cache"
)

const (
	// stallTime is more than the 10 s and 20 s that a Job waits after its first two preemptions.
	stallTime = 30 * time.Second
	// stallTimeAfterCrash is more than a Job ever waits before a retry. Its replacement gets the retries back, so one that
	// only waits must not be taken for stalled.
	stallTimeAfterCrash = 11 * time.Minute
)

// stalls finds Jobs that the Job controller has stopped working on. That waits for good to see a pod that it made, if
// the pod was deleted while its watch was down, or was an earlier Job's of the same name: kubernetes/kubernetes#131917.
type stalls struct{ firstSeen *cache.Expiring }

func newStalls() stalls { return stalls{cache.NewExpiring()} }

// isStalled takes a Job that has no live pod, and no event to say why.
func (s stalls) isStalled(job *batchv1.Job, now time.Time) bool {
	if status := &job.Status; status.StartTime == nil || status.Active+status.Succeeded > 0 {
		return false
	}
	limit := stallTime
	if job.Status.Failed > 0 {
		limit = stallTimeAfterCrash
	}
	version := string(job.UID) + "/" + job.ResourceVersion
	since, known := s.firstSeen.Get(version)
	if !known {
		s.firstSeen.Set(version, now, time.Hour)
	}
	return known && now.Sub(since.(time.Time)) > limit
}
