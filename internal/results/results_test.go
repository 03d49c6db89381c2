package results

import (
	"encoding/json"
	"testing"

	"pgmbench.io/pgmbench/api/v1alpha1"
	"pgmbench.io/pgmbench/internal/score"
	"pgmbench.io/pgmbench/internal/sweep"
	"pgmbench.io/pgmbench/internal/testkit"
	"pgmbench.io/pgmbench/internal/testkit/specs"
)

func TestTheTable(t *testing.T) {
	plan := testkit.Must(sweep.Expand(specs.Benchmark(t,
		`dataset: {regimes: [Neutral]}, seeds: [1, 2, 3], models: [{name: m, architecture: WReN, sweep: {beta: [1, 10]}}]`)))(t)
	type seeds [][2]int // right answers of 1,000, on validation and test
	for name, c := range map[string]struct {
		beta1, beta10 seeds
		want          string
	}{
		"no runs": {want: `{"model":"m","regime":"Neutral","seeds":0,"complete":false}`},
		"one seed has Wilson's interval": {seeds{{500, 900}}, nil, `{"model":"m","regime":"Neutral","selected":{"beta":1},"seeds":1,"complete":false,` +
			`"validation":{"mean":50,"interval95":{"low":46.91,"high":53.09}},"test":{"mean":90,"interval95":{"low":87.98,"high":91.71}},"difference":40}`},
		"validation picks, and spread seeds have Student's interval": {
			seeds{{600, 990}, {600, 990}, {599, 990}}, seeds{{600, 400}, {600, 500}, {600, 600}},
			`{"model":"m","regime":"Neutral","selected":{"beta":10},"seeds":3,"complete":true,` +
				`"validation":{"mean":60,"stdDev":0,"interval95":{"low":56.93,"high":62.99}},"test":{"mean":50,"stdDev":10,"interval95":{"low":25.16,"high":74.84}},` +
				`"difference":-10,"paper":{"validation":77.2,"test":76.9}}`},
		"fewer seeds do not win": {seeds{{0, 0}, {0, 0}}, seeds{{1000, 1000}}, `{"model":"m","regime":"Neutral","selected":{"beta":1},"seeds":2,"complete":false,` +
			`"validation":{"mean":0,"stdDev":0,"interval95":{"low":0,"high":0.38}},"test":{"mean":0,"stdDev":0,"interval95":{"low":0,"high":0.38}},"difference":0}`},
	} {
		runs := Runs{}
		for point, scores := range []seeds{c.beta1, c.beta10} {
			for seed, right := range scores {
				runs[plan.Cells[0].Points[point].Runs[seed].Name] = &v1alpha1.PGMRun{Status: v1alpha1.RunStatus{
					State:  v1alpha1.State{Phase: v1alpha1.Succeeded},
					Result: &v1alpha1.RunResult{Validation: score.Count{right[0], 1000}.Score(), Test: score.Count{right[1], 1000}.Score()},
				}}
			}
		}
		var status v1alpha1.BenchmarkStatus
		Summarise(&status, plan, runs)
		if got := string(testkit.Must(json.Marshal(status.Results[0]))(t)); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}
