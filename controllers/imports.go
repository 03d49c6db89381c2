package controllers

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"pgmbench.io/pgmbench/api/v1alpha1"
	"pgmbench.io/pgmbench/controllers/jobs"
	"pgmbench.io/pgmbench/internal/sweep"
)

// driveImports packs each regime of imported data, and writes the state of that in the benchmark's status.
// Success stays recorded there. A failure lasts as long as its Job, so deleting the Job tries again.
func (r *benchmarkReconciler) driveImports(ctx context.Context, benchmark *v1alpha1.PGMBenchmark, plan *sweep.Plan) (recheck time.Duration, err error) {
	var imports []v1alpha1.Import
	for _, packing := range plan.Imports(benchmark.Name) {
		state := v1alpha1.Import{Regime: packing.Settings.Data.Regime, Job: packing.Name, Phase: v1alpha1.Pending}
		if i := slices.IndexFunc(benchmark.Status.Imports, func(i v1alpha1.Import) bool { return i.Job == packing.Name }); i >= 0 {
			state = benchmark.Status.Imports[i]
		}
		if state.Phase != v1alpha1.Succeeded {
			step, driveErr := r.driver.Drive(ctx, jobs.Work{
				Want: jobs.ForImport(benchmark, packing, r.images), Suspend: benchmark.Spec.Suspend, Restarts: state.Restarts,
			})
			recordImport(&state, step)
			recheck, err = sooner(recheck, step.Recheck), errors.Join(err, driveErr)
		}
		imports = append(imports, state)
	}
	benchmark.Status.Imports = imports
	return recheck, errors.Join(err, r.removeOtherImports(ctx, benchmark))
}

func recordImport(state *v1alpha1.Import, step jobs.Step) {
	if step.Restarted {
		state.Restarts++
	}
	switch {
	case step.Phase == "":
	case step.Progress != nil:
		// In steps of 5%, since each change of the status brings another pass, and with it another read of the log.
		state.Phase, state.Message = step.Phase, fmt.Sprintf("%d%% done", int(step.Progress.Done*20)*5)
	case step.Phase != v1alpha1.Running:
		state.Phase, state.Message = step.Phase, step.Message
	case state.Phase != v1alpha1.Running:
		state.Phase, state.Message = step.Phase, "started"
	}
}

// removeOtherImports deletes the Jobs that pack data that the spec no longer asks for.
func (r *benchmarkReconciler) removeOtherImports(ctx context.Context, benchmark *v1alpha1.PGMBenchmark) error {
	var list batchv1.JobList
	err := r.client.List(ctx, &list, client.InNamespace(benchmark.Namespace), client.MatchingFields{benchmarkIndex: benchmark.Name},
		client.DisableReadYourWritesConsistency) // or it would wait for the Jobs of every run
	for _, job := range list.Items {
		wanted := slices.ContainsFunc(benchmark.Status.Imports, func(i v1alpha1.Import) bool { return i.Job == job.Name })
		if !wanted && metav1.IsControlledBy(&job, benchmark) {
			err = errors.Join(err, r.driver.Remove(ctx, &job))
		}
	}
	return err
}

func isPacked(imports []v1alpha1.Import, regime v1alpha1.Regime) bool {
	return !slices.ContainsFunc(imports, func(i v1alpha1.Import) bool { return i.Regime == regime && i.Phase != v1alpha1.Succeeded })
}

func isPacking(imports []v1alpha1.Import) bool {
	return slices.ContainsFunc(imports, func(i v1alpha1.Import) bool { return i.Phase == v1alpha1.Pending || i.Phase == v1alpha1.Running })
}
