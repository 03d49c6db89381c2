package results

import (
	"math"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"pgmbench.io/pgmbench/api/v1alpha1"
	"pgmbench.io/pgmbench/internal/score"
)

// Pool adds scores up.
func Pool(scores []v1alpha1.Score) v1alpha1.Score {
	var sum score.Count
	for _, s := range scores {
		sum[0], sum[1] = sum[0]+s.Correct, sum[1]+s.Total
	}
	return sum.Score()
}

func percent(s v1alpha1.Score) float64 { return 100 * float64(s.Correct) / float64(max(s.Total, 1)) }

func accuracyOf(seeds []v1alpha1.Score) *v1alpha1.Accuracy {
	values := make([]float64, len(seeds))
	for i, s := range seeds {
		values[i] = percent(s)
	}
	mean, stdDev := stat.MeanStdDev(values, nil)
	accuracy := &v1alpha1.Accuracy{Mean: score.Round(mean, 2)}

	// All seeds answer the same puzzles, so more seeds do not shrink the error that comes from the choice of puzzles.
	low, high := wilson(mean/100, float64(seeds[0].Total))
	if n := float64(len(seeds)); n > 1 {
		accuracy.StdDev = new(score.Round(stdDev, 2))
		margin := distuv.StudentsT{Sigma: 1, Nu: n - 1}.Quantile(0.975) * stdDev / math.Sqrt(n)
		low, high = min(low, mean-margin), max(high, mean+margin)
	}
	accuracy.Interval95 = v1alpha1.Interval{Low: score.Round(max(low, 0), 2), High: score.Round(min(high, 100), 2)}
	return accuracy
}

// wilson is the 95% interval, in percent, of a share p of n trials.
func wilson(p, n float64) (low, high float64) {
	const z = 1.959964
	centre, margin := p+z*z/(2*n), z*math.Sqrt(p*(1-p)/n+z*z/(4*n*n))
	scale := 100 / (1 + z*z/n)
	return (centre - margin) * scale, (centre + margin) * scale
}
