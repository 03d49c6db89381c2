package controllers

import (
	"context"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/tools/events"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"pgmbench.io/pgmbench/controllers/jobs"
	"pgmbench.io/pgmbench/internal/health"
)

// +kubebuilder:rbac:groups=events.k8s.io,resources=events,verbs=create;patch

// reconciler is what both reconcilers share.
type reconciler struct {
	client client.Client
	driver *jobs.Driver
	events events.EventRecorder
	images jobs.Images
}

// patchFrom carries the resource version, so a write that rests on a stale read is refused.
func patchFrom(before client.Object) client.Patch {
	return client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{})
}

func (r *reconciler) writeStatus(ctx context.Context, before, after client.Object) error {
	return r.client.Status().Patch(ctx, after, patchFrom(before))
}

// announce records a verdict as an event. Call it after the status is written, so that events tell only what is so.
func (r *reconciler) announce(object client.Object, v health.Verdict, warn bool) {
	kind := corev1.EventTypeNormal
	if warn {
		kind = corev1.EventTypeWarning
	}
	const maxNoteBytes = 1024
	r.events.Eventf(object, nil, kind, v.Reason, "Reconcile", "%s", truncate(v.Message, maxNoteBytes))
}

func truncate(text string, bytes int) string {
	return strings.ToValidUTF8(text[:min(len(text), bytes)], "")
}

// finish turns a pass's end into its result. Losing a race is routine: the next pass sees what won.
func finish(recheck time.Duration, err error) (ctrl.Result, error) {
	if isRace(err) {
		return ctrl.Result{RequeueAfter: 100 * time.Millisecond}, nil
	} else if err != nil {
		return ctrl.Result{}, err
	}
	return ctrl.Result{RequeueAfter: recheck}, nil
}

func isRace(err error) bool { return apierrors.IsConflict(err) || apierrors.IsNotFound(err) }

// sooner is the shorter of two waits, where 0 means never.
func sooner(a, b time.Duration) time.Duration {
	if a == 0 || b == 0 {
		return a + b
	}
	return min(a, b)
}
