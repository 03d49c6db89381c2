package controllers

import (
	"context"
	"errors"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"pgmbench.io/pgmbench/api/v1alpha1"
	"pgmbench.io/pgmbench/controllers/jobs"
	"pgmbench.io/pgmbench/internal/health"
	"pgmbench.io/pgmbench/internal/results"
)

// +kubebuilder:rbac:groups=pgmbench.io,resources=pgmruns/status,verbs=patch
// +kubebuilder:rbac:groups=pgmbench.io,resources=pgmruns/finalizers,verbs=update

// runReconciler owns a run's Job, and records its outcome once.
type runReconciler struct{ reconciler }

func (r *runReconciler) setUp(manager ctrl.Manager) error {
	toRun := enqueueLabelled(v1alpha1.RunLabel, v1alpha1.RunLabel, 0)
	return ctrl.NewControllerManagedBy(manager).
		For(&v1alpha1.PGMRun{}, builder.WithPredicates(predicate.Or[client.Object](predicate.GenerationChangedPredicate{}, replaced))).
		Watches(&batchv1.Job{}, toRun).
		Watches(&corev1.Pod{}, toRun).
		WithOptions(controller.Options{MaxConcurrentReconciles: 16}).
		Complete(r)
}

// replaced passes an object that was deleted and made again while the watch was down, which arrives as an update.
var replaced = predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool { return e.ObjectOld.GetUID() != e.ObjectNew.GetUID() }}

func (r *runReconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	before := &v1alpha1.PGMRun{}
	if err := r.client.Get(ctx, request.NamespacedName, before); err != nil || before.DeletionTimestamp != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	run := before.DeepCopy()
	var recheck time.Duration
	var err error
	if run.Status.Phase.Finished() {
		health.Of(&run.Status.State).WriteTo(&run.Status.State, run.Generation)
	} else {
		var step jobs.Step
		step, err = r.driver.Drive(ctx, jobs.Work{Want: jobs.ForRun(run, r.images), Suspend: run.Spec.Suspend, Restarts: run.Status.Restarts})
		recheck = step.Recheck
		recordStep(run, step, metav1.Now())
	}
	if !equality.Semantic.DeepEqual(before.Status, run.Status) {
		if writeErr := r.writeStatus(ctx, before, run); writeErr != nil {
			return finish(0, errors.Join(err, writeErr))
		}
		r.report(before, run)
	}
	if run.Status.Phase.Finished() {
		return finish(r.driver.Settle(ctx, run))
	}
	return finish(recheck, err)
}

// recordStep writes a step into an unfinished run's status.
func recordStep(run *v1alpha1.PGMRun, step jobs.Step, now metav1.Time) {
	status, verdict := &run.Status, step.Verdict
	// A new run is Pending by default, and saying so again would cost a write for every run.
	if verdict.Phase == "" || verdict.Reason == health.ReasonStarting && len(status.Conditions) == 0 && !step.Restarted {
		return
	}
	if step.Restarted {
		status.Restarts++
	}
	if step.Progress != nil {
		status.Progress = step.Progress.Status()
	}
	if verdict.Phase == v1alpha1.Succeeded {
		verdict = results.Record(run, step.Outcome, step.ImageDigest)
	}
	if verdict.Phase != v1alpha1.Running && status.Progress != nil {
		status.Progress.TimeLeft = ""
	}
	if verdict.Phase.Finished() {
		status.CompletionTime = &now
	}
	verdict.WriteTo(&status.State, run.Generation)
}

// report tells of trouble in events, and counts outcomes. The ordinary course of a run is in its status alone.
func (r *runReconciler) report(before, run *v1alpha1.PGMRun) {
	was, is := health.Of(&before.Status.State), health.Of(&run.Status.State)
	if is.Phase.Finished() && !was.Phase.Finished() {
		finishedRuns.WithLabelValues(string(is.Phase), is.Reason).Inc()
	}
	switch {
	case run.Status.Restarts > before.Status.Restarts:
		r.announce(run, health.Verdict{Reason: "Restarted", Message: "the Job gave no outcome, so it is run again"}, true)
	case is.Reason != was.Reason && (is.Phase == v1alpha1.Failed || is.Phase == v1alpha1.Pending && is.Reason != health.ReasonStarting):
		r.announce(run, is, is.Reason != jobs.ReasonQueued && is.Reason != jobs.ReasonStopping)
	}
}
