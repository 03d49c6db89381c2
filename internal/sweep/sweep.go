// Package sweep turns a benchmark's spec into its runs. It is pure.
package sweep

import (
	"cmp"
	"fmt"
	"maps"
	"math/big"
	"path"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"pgmbench.io/pgmbench/api/v1alpha1"
)

// MaxRuns is the most runs that a benchmark may ask for.
const MaxRuns = 5000

// Plan is all that a spec asks for.
type Plan struct {
	// Runs are in the order in which to start them: every cell gets its first seed before any gets a second.
	Runs []*Run
	// Cells are in the order of the table: by model, then regime.
	Cells []Cell

	named map[string]*Run
}

// Has reports whether the plan asks for a run of this name.
func (p *Plan) Has(name string) bool { return p.named[name] != nil }

// Run is one training run. Entries of the spec that come to the same settings share one.
type Run struct {
	Name     string
	Model    string
	Settings v1alpha1.RunSettings
}

// Object is the run as a resource of the benchmark, without an owner.
func (r *Run) Object(benchmark *v1alpha1.PGMBenchmark) *v1alpha1.PGMRun {
	// The benchmark's own labels stay out: Argo CD would take the run for its own, and prune it.
	return (&v1alpha1.PGMRun{
		ObjectMeta: metav1.ObjectMeta{
			Name: r.Name, Namespace: benchmark.Namespace, Labels: map[string]string{v1alpha1.BenchmarkLabel: benchmark.Name},
		},
		Spec: v1alpha1.RunSpec{Model: r.Model, Settings: r.Settings, Execution: benchmark.Spec.Execution},
	}).DeepCopy()
}

// Cell is a model on a regime.
type Cell struct {
	Model  string
	Regime v1alpha1.Regime
	// Points are in an order that does not depend on that of the spec's lists.
	Points []Point
}

// Point is a point of a sweep, with a run for each seed.
type Point struct {
	Values map[string]float64
	Runs   []*Run
}

// Expand lists the runs of a benchmark that has passed its schema, and so has its defaults.
func Expand(benchmark *v1alpha1.PGMBenchmark) (*Plan, error) {
	spec := &benchmark.Spec
	if count := countRuns(spec); count.Cmp(big.NewInt(MaxRuns)) > 0 {
		return nil, fmt.Errorf("the spec asks for %v runs, and the limit is %d: use fewer regimes, models, sweep values or seeds", count, MaxRuns)
	}
	named := map[string]*Run{}
	plan := &Plan{named: named}
	puzzles := resolvePuzzles(spec.Dataset.Puzzles)
	bySeed := make([][]*Run, len(spec.Seeds))
	for _, model := range spec.Models {
		points := grid(model.Sweep)
		for _, regime := range spec.Dataset.Regimes {
			cell := Cell{Model: model.Name, Regime: regime}
			for _, values := range points {
				point := Point{Values: values}
				settings := v1alpha1.RunSettings{
					Data:           v1alpha1.RunData{Regime: regime, Puzzles: puzzles},
					Implementation: model.Implementation,
					Parameters:     model.Architecture.WithDefaults(model.Parameters),
					Training:       spec.Training,
				}
				maps.Copy(settings.Parameters, values)
				for i, seed := range spec.Seeds {
					settings.Seed = seed
					name := runName(benchmark.Name, &settings)
					if named[name] == nil {
						named[name] = &Run{name, model.Name, settings}
						bySeed[i] = append(bySeed[i], named[name])
					}
					point.Runs = append(point.Runs, named[name])
				}
				cell.Points = append(cell.Points, point)
			}
			plan.Cells = append(plan.Cells, cell)
		}
	}
	plan.Runs = slices.Concat(bySeed...)
	return plan, nil
}

// countRuns counts without expanding, since a few lines of a sweep can ask for more than fits in memory.
func countRuns(spec *v1alpha1.BenchmarkSpec) *big.Int {
	total := new(big.Int)
	for _, model := range spec.Models {
		runs := big.NewInt(int64(len(spec.Dataset.Regimes) * len(spec.Seeds)))
		for _, values := range model.Sweep {
			runs.Mul(runs, big.NewInt(int64(len(values))))
		}
		total.Add(total, runs)
	}
	return total
}

// grid lists every combination, in rising order of keys and values. An empty sweep has one point, which is nil.
func grid(sweep map[string]v1alpha1.SweepValues) []map[string]float64 {
	points := []map[string]float64{nil}
	for _, key := range slices.Sorted(maps.Keys(sweep)) {
		var grown []map[string]float64
		for _, point := range points {
			for _, value := range slices.Compact(slices.Sorted(slices.Values(sweep[key]))) {
				next := map[string]float64{key: value}
				maps.Copy(next, point)
				grown = append(grown, next)
			}
		}
		points = grown
	}
	return points
}

// resolvePuzzles applies the defaults that depend on the source, which the schema cannot.
func resolvePuzzles(given v1alpha1.Puzzles) v1alpha1.Puzzles {
	p := *given.DeepCopy()
	if p.Imported != nil {
		p.Imported.Path = path.Clean(p.Imported.Path)
		return p
	}
	if p.Generated == nil {
		p.Generated = &v1alpha1.Generated{MaxRules: v1alpha1.DefaultMaxRules, Distractors: new(true)}
	}
	p.Train = cmp.Or(p.Train, v1alpha1.DefaultTrain)
	p.Validation = cmp.Or(p.Validation, v1alpha1.DefaultValidation)
	p.Test = cmp.Or(p.Test, v1alpha1.DefaultTest)
	return p
}

// Imports has a run for each regime that needs packing. It stands for the packing, and is named for it.
func (p *Plan) Imports(benchmark string) (all []*Run) {
	for _, cell := range p.Cells {
		if data := cell.Points[0].Runs[0].Settings.Data; cell.Model == p.Cells[0].Model && data.Imported != nil {
			all = append(all, &Run{Name: importName(benchmark, data), Settings: v1alpha1.RunSettings{Data: data}})
		}
	}
	return all
}
