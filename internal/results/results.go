// Package results turns finished runs into the generalisation table. It is pure.
package results

import (
	"fmt"
	"slices"

	"pgmbench.io/pgmbench/api/v1alpha1"
	"pgmbench.io/pgmbench/internal/score"
	"pgmbench.io/pgmbench/internal/sweep"
)

// Runs holds the runs that exist, by name. It may hold more than the plan asks for, and fewer.
type Runs map[string]*v1alpha1.PGMRun

// Index makes Runs from a list, which it points into.
func Index(list []v1alpha1.PGMRun) Runs {
	runs := make(Runs, len(list))
	for i := range list {
		runs[list[i].Name] = &list[i]
	}
	return runs
}

// Summarise sets the counts and the table of a status.
func Summarise(status *v1alpha1.BenchmarkStatus, plan *sweep.Plan, runs Runs) {
	counts := count(plan, runs)
	status.Runs = &counts
	status.Progress = fmt.Sprintf("%d/%d", counts.Succeeded+counts.Failed, counts.Total)
	status.Results, status.BestTestAccuracy = make([]v1alpha1.Result, len(plan.Cells)), nil
	for i, cell := range plan.Cells {
		status.Results[i] = resultOf(cell, runs)
		if test := status.Results[i].Test; test != nil && (status.BestTestAccuracy == nil || test.Mean > *status.BestTestAccuracy) {
			status.BestTestAccuracy = new(test.Mean)
		}
	}
}

func count(plan *sweep.Plan, runs Runs) v1alpha1.RunCounts {
	counts := v1alpha1.RunCounts{Total: len(plan.Runs)}
	for _, planned := range plan.Runs {
		var phase v1alpha1.Phase
		if run := runs[planned.Name]; run != nil {
			phase = run.Status.Phase
		}
		switch phase {
		case v1alpha1.Running:
			counts.Running++
		case v1alpha1.Succeeded:
			counts.Succeeded++
		case v1alpha1.Failed:
			counts.Failed++
		default:
			counts.Pending++
		}
	}
	return counts
}

// Choice is the winning point of a cell.
type Choice struct {
	Point sweep.Point
	// Results are those of the point's seeds that have succeeded, in rising order of seed.
	Results []*v1alpha1.RunResult
	// Complete says that every run of every point has succeeded.
	Complete bool
}

// Choose picks a cell's winner on validation accuracy alone. Only the points with the most finished seeds compete,
// since a mean of fewer is luckier. The first of equals wins.
func Choose(cell sweep.Cell, runs Runs) Choice {
	choice, best := Choice{Point: cell.Points[0], Complete: true}, 0.0
	for _, point := range cell.Points {
		finished := finishedResults(point, runs)
		choice.Complete = choice.Complete && len(finished) == len(point.Runs)
		// Pooling the counts is exact, so equal points tie whatever the order of their seeds.
		accuracy := percent(Pool(scores(finished, validationScore)))
		if len(finished) > len(choice.Results) || len(finished) == len(choice.Results) && accuracy > best {
			choice.Point, choice.Results, best = point, finished, accuracy
		}
	}
	return choice
}

func finishedResults(point sweep.Point, runs Runs) (finished []*v1alpha1.RunResult) {
	bySeed := slices.SortedFunc(slices.Values(point.Runs), func(a, b *sweep.Run) int { return int(a.Settings.Seed - b.Settings.Seed) })
	for _, planned := range bySeed {
		if run := runs[planned.Name]; run != nil && run.Status.Phase == v1alpha1.Succeeded && run.Status.Result != nil {
			finished = append(finished, run.Status.Result)
		}
	}
	return finished
}

func resultOf(cell sweep.Cell, runs Runs) v1alpha1.Result {
	choice := Choose(cell, runs)
	result := v1alpha1.Result{Model: cell.Model, Regime: cell.Regime, Seeds: len(choice.Results), Complete: choice.Complete}
	if len(choice.Results) == 0 {
		return result
	}
	result.Selected = choice.Point.Values
	result.Validation = accuracyOf(scores(choice.Results, validationScore))
	result.Test = accuracyOf(scores(choice.Results, testScore))
	result.Difference = new(score.Round(result.Test.Mean-result.Validation.Mean, 2))
	result.Paper = paperResult(&choice.Point.Runs[0].Settings, choice.Results[0])
	return result
}

func validationScore(r *v1alpha1.RunResult) v1alpha1.Score { return r.Validation }
func testScore(r *v1alpha1.RunResult) v1alpha1.Score       { return r.Test }

func scores(results []*v1alpha1.RunResult, of func(*v1alpha1.RunResult) v1alpha1.Score) []v1alpha1.Score {
	all := make([]v1alpha1.Score, len(results))
	for i, r := range results {
		all[i] = of(r)
	}
	return all
}
