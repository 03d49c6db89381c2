package jobs

import (
	"time"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/util/cache"
)

// stallTime is more than the 10 s and 20 s that a Job waits after its first two preemptions.
const stallTime = 30 * time.Second

// stalls finds Jobs that the Job controller has stopped working on. That waits for good to see a pod that it made, if
// the pod was deleted while its watch was down, or was an earlier Job's of the same name: kubernetes/kubernetes#131917.
type stalls struct{ firstSeen *cache.Expiring }

func newStalls() stalls { return stalls{cache.NewExpiring()} }

// isStalled takes a Job that has no live pod, and no event to say why. One that has spent a retry is never called
// stalled, since its replacement would get that retry back.
func (s stalls) isStalled(job *batchv1.Job, now time.Time) bool {
	if status := &job.Status; status.StartTime == nil || status.Active+status.Failed+status.Succeeded > 0 {
		return false
	}
	version := string(job.UID) + "/" + job.ResourceVersion
	since, known := s.firstSeen.Get(version)
	if !known {
		s.firstSeen.Set(version, now, time.Hour)
	}
	return known && now.Sub(since.(time.Time)) > stallTime
}
