package contract

import (
	"errors"
	"fmt"
	"slices"

	"pgmbench.io/pgmbench/api/v1alpha1"
	"pgmbench.io/pgmbench/internal/score"
)

// Bounds that keep a result within a termination message, even where five containers share the pod's 12 KiB.
const (
	maxCurvePoints = 16
	maxFactBytes   = 64
	maxPuzzles     = 5_000_000
	maxLoss        = 9999
	maxEpochs      = 10000
)

// Result is the compact form of v1alpha1.RunResult: counts by position, without names.
type Result struct {
	Validation score.Count   `json:"validation"`
	Test       score.Count   `json:"test"`
	Groups     []score.Count `json:"groups"`
	// Curve holds the fields of v1alpha1.CurvePoint, in their order.
	Curve [][4]float64 `json:"curve,omitempty"`
	v1alpha1.RunFacts
}

// NewResult gathers a run's figures, and thins the curve.
func NewResult(validation score.Count, test *score.Tally, curve []v1alpha1.CurvePoint, facts v1alpha1.RunFacts) *Result {
	r := &Result{Validation: validation, Test: test.All, Groups: test.Groups[:], RunFacts: facts}
	r.Seconds, r.PuzzlesPerSecond = score.Round(r.Seconds, 1), score.Round(r.PuzzlesPerSecond, 1)
	// The best and the last point come on top of the evenly spaced ones.
	stride := (len(curve) + maxCurvePoints - 3) / (maxCurvePoints - 2)
	for i, p := range curve {
		if i%stride == 0 || p.Epoch == facts.BestEpoch || i == len(curve)-1 {
			r.Curve = append(r.Curve, [4]float64{
				float64(p.Epoch), score.Round(min(p.TrainLoss, maxLoss), 3), score.Round(min(p.ValidationLoss, maxLoss), 3),
				score.Round(p.ValidationAccuracy, 2),
			})
		}
	}
	return r
}

// Check refuses a result that the run cannot have had.
func (r *Result) Check(data v1alpha1.RunData) error {
	for _, split := range []struct {
		name  string
		count score.Count
		want  int
	}{{"validation", r.Validation, data.Validation}, {"test", r.Test, data.Test}} {
		if !isCount(split.count, maxPuzzles) || split.count.Total() == 0 {
			return fmt.Errorf("its %s score is %d of %d", split.name, split.count.Correct(), split.count.Total())
		}
		if split.want != 0 && split.count.Total() != split.want {
			return fmt.Errorf("it scored %d %s puzzles, and the dataset has %d", split.count.Total(), split.name, split.want)
		}
	}
	switch {
	case len(r.Groups) != len(score.Tally{}.Groups) ||
		slices.ContainsFunc(r.Groups, func(c score.Count) bool { return !isCount(c, r.Test.Total()) }):
		return errors.New("its breakdowns do not fit its test score")
	case len(r.Curve) > maxCurvePoints || slices.ContainsFunc(r.Curve, func(p [4]float64) bool {
		return slices.Min(p[:]) < 0 || p[0] > maxEpochs || max(p[1], p[2]) > maxLoss || p[3] > 100
	}):
		return errors.New("its learning curve is out of range")
	case min(r.BestEpoch, r.Epochs) < 0 || max(r.BestEpoch, r.Epochs) > maxEpochs || r.ParameterCount < 0 ||
		min(r.Seconds, r.PuzzlesPerSecond) < 0 || max(r.Seconds, r.PuzzlesPerSecond) > 1e9:
		return errors.New("its epochs, parameter count or times are out of range")
	}
	for _, text := range []string{r.Device, r.Version, r.Libtorch, r.DataFingerprint} {
		if len(text) > maxFactBytes || text != Tidy(text) {
			return fmt.Errorf("its device, versions and fingerprint must be plain text of at most %d bytes", maxFactBytes)
		}
	}
	return nil
}

func isCount(c score.Count, most int) bool {
	return 0 <= c.Correct() && c.Correct() <= c.Total() && c.Total() <= most
}

// Expand gives a checked result as the API shows it.
func (r *Result) Expand() *v1alpha1.RunResult {
	var tally score.Tally
	copy(tally.Groups[:], r.Groups)
	out := &v1alpha1.RunResult{Validation: r.Validation.Score(), Test: r.Test.Score(), Breakdowns: tally.Breakdowns(), RunFacts: r.RunFacts}
	for _, p := range r.Curve {
		out.Curve = append(out.Curve, v1alpha1.CurvePoint{Epoch: int(p[0]), TrainLoss: p[1], ValidationLoss: p[2], ValidationAccuracy: p[3]})
	}
	return out
}

// ResultOf reads and checks the result in the termination message of a trainer that exited with 0.
func ResultOf(message string, data v1alpha1.RunData) (*v1alpha1.RunResult, error) {
	outcome, err := ParseOutcome(message)
	if err == nil && outcome.Result == nil {
		err = ErrNoOutcome
	}
	if err == nil {
		err = outcome.Result.Check(data)
	}
	if err != nil {
		return nil, fmt.Errorf("the trainer exited with code 0, but %w", err)
	}
	return outcome.Result.Expand(), nil
}
