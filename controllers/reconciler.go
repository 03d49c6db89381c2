package controllers

import (
	"context"
	"fmt"
	"maps"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/tools/events"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"pgmbench.io/pgmbench/api/v1alpha1"
	"pgmbench.io/pgmbench/controllers/jobs"
	"pgmbench.io/pgmbench/internal/health"
)

// +kubebuilder:rbac:groups=events.k8s.io,resources=events,verbs=create;patch

// reconciler is what both reconcilers share.
type reconciler struct {
	client   client.Client
	driver   *jobs.Driver
	events   events.EventRecorder
	platform jobs.Platform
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

// announceSetback tells of the last setback in a record, if the record before it lacked that. It reports whether it did.
func (r *reconciler) announceSetback(ctx context.Context, object client.Object, prefix string, before, after v1alpha1.Attempts) bool {
	last := after.LastSetback
	if last == nil || maps.Equal(before.Setbacks, after.Setbacks) {
		return false
	}
	log.FromContext(ctx).Info("Counted a setback", "reason", last.Reason, "fault", last.Fault, "node", last.Node,
		"retries", after.Retries, "restarts", after.Restarts, "message", prefix+last.Message)
	message := prefix + last.Message
	switch {
	case after.Retries > before.Retries:
		message += fmt.Sprintf("; this spends retry %d", after.Retries)
	case after.Restarts > before.Restarts && last.Fault == v1alpha1.NodeFault:
		message += fmt.Sprintf("; it starts again away from %s, which spends no retry", last.Node)
	case after.Restarts > before.Restarts:
		message += "; it starts again, which spends no retry"
	}
	r.announce(object, health.Verdict{Reason: last.Reason, Message: message}, last.Fault != v1alpha1.NoFault)
	return true
}

// drive takes work a step on, and tells of a Job that it has replaced.
func (r *reconciler) drive(ctx context.Context, owner client.Object, w jobs.Work) (jobs.Step, error) {
	step, err := r.driver.Drive(ctx, w)
	if step.Replaced != "" {
		r.announce(owner, health.Verdict{Reason: "JobReplaced", Message: "the Job " + w.Want.Name + " is replaced: " + step.Replaced}, false)
	}
	return step, err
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
