// Package report shows a benchmark's results, as tables in several formats and as a page.
package report

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"pgmbench.io/pgmbench/api/v1alpha1"
	"pgmbench.io/pgmbench/internal/cli"
	"pgmbench.io/pgmbench/internal/contract"
	"pgmbench.io/pgmbench/internal/health"
	"pgmbench.io/pgmbench/internal/results"
	"pgmbench.io/pgmbench/internal/sweep"
)

// Study is a benchmark, finished or not, with as many of its runs as are at hand.
type Study struct {
	*v1alpha1.PGMBenchmark
	// plan is nil if the spec is refused.
	plan *sweep.Plan
	// chosen holds the results behind each cell of the table.
	chosen map[cellKey][]*v1alpha1.RunResult
}

type cellKey struct {
	model  string
	regime v1alpha1.Regime
}

// NewStudy gathers a study. Without runs it has the table, but no breakdowns and no curves.
func NewStudy(benchmark *v1alpha1.PGMBenchmark, runs []v1alpha1.PGMRun) *Study {
	s := &Study{PGMBenchmark: benchmark.DeepCopy(), chosen: map[cellKey][]*v1alpha1.RunResult{}}
	if s.plan, _ = sweep.Expand(benchmark); s.plan == nil || len(runs) == 0 { // a refusal is in the status
		return s
	}
	// The status may be a moment behind the runs, and the table must agree with the breakdowns.
	index := results.Index(runs)
	results.Summarise(&s.Status, s.plan, index)
	for _, cell := range s.plan.Cells {
		s.chosen[cellKey{cell.Model, cell.Regime}] = results.Choose(cell, index).Results
	}
	return s
}

func (s *Study) runsOf(cell v1alpha1.Result) []*v1alpha1.RunResult {
	return s.chosen[cellKey{cell.Model, cell.Regime}]
}

// Write prints the paper's two tables or, given dimensions, the breakdowns by those.
func (s *Study) Write(w io.Writer, format Format, by []string) error {
	groups := s.groups(by)
	if len(by) > 0 && len(groups) == 0 {
		return fmt.Errorf("no finished run at hand has a breakdown by %s; of pgm run's output, only the --out folder has runs", strings.Join(by, " or "))
	}
	switch {
	case format == JSON:
		return cli.PrintJSON(w, struct {
			Name       string              `json:"name"`
			Phase      v1alpha1.Phase      `json:"phase"`
			Runs       *v1alpha1.RunCounts `json:"runs"`
			Results    []v1alpha1.Result   `json:"results"`
			Breakdowns []group             `json:"breakdowns,omitempty"`
		}{s.Name, s.Status.Phase, s.Status.Runs, append([]v1alpha1.Result{}, s.Status.Results...), groups})
	case format == CSV && len(by) > 0:
		return writeCSV(w, groupRecords(groups))
	case format == CSV:
		return writeCSV(w, s.cellRecords())
	case len(by) > 0:
		return WriteTables(w, format, breakdownTables(groups)...)
	}
	return WriteTables(w, format, s.generalisation(), s.comparison())
}

// state says in a line how far the benchmark has come.
func (s *Study) state() string {
	counts := s.Status.Runs
	if s.Status.Phase == "" {
		return "It has not started."
	}
	text := fmt.Sprintf("%s: %s.", s.Status.Phase, health.Of(&s.Status.State).Message)
	if counts != nil {
		text += fmt.Sprintf(" %d of %d runs have a result.", counts.Succeeded, counts.Total)
	}
	return text
}

// Point shows a point of a sweep.
func Point(values map[string]float64) string {
	var parts []string
	for _, key := range slices.Sorted(maps.Keys(values)) {
		parts = append(parts, fmt.Sprintf("%s=%g", key, values[key]))
	}
	return contract.Tidy(strings.Join(parts, " "))
}

// DescribeData says what puzzles a run reads. Its counts must have been resolved.
func DescribeData(p v1alpha1.Puzzles) string {
	count := func(n int) string {
		if n == 0 {
			return "all"
		}
		return thousands(n)
	}
	text := fmt.Sprintf("%s training, %s validation and %s test puzzles of %d pixels", count(p.Train), count(p.Validation), count(p.Test), p.ImageSize)
	if p.Imported != nil {
		return text + ", imported from the claim " + string(p.Imported.ClaimName)
	}
	rules, distractors := fmt.Sprintf("up to %d rules", p.Generated.MaxRules), "distractors"
	if p.Generated.MaxRules == 1 {
		rules = "one rule"
	}
	if !*p.Generated.Distractors {
		distractors = "no distractors"
	}
	return fmt.Sprintf("%s, generated with %s and %s", text, rules, distractors)
}

func thousands(n int) string {
	if n < 1000 {
		return fmt.Sprint(n)
	}
	return fmt.Sprintf("%s,%03d", thousands(n/1000), n%1000)
}
