//go:build long

package train

import (
	"flag"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"pgmbench.io/pgmbench/api/v1alpha1"
)

var onGPU = flag.Bool("gpu", false, "compare the precisions on a GPU")

// precisionTask is one that a model learns in part, so that a loss of precision has room to show.
type precisionTask struct {
	parameters    v1alpha1.Floats
	train, epochs int
	mark          mark
}

func precisionTaskOf(a v1alpha1.Architecture) precisionTask {
	switch a {
	case "WReN": // the quick start
		return precisionTask{v1alpha1.Floats{
			"learningRate": 6e-4, "batchSize": 32, "channels": 16, "embeddingWidth": 32, "relationWidth": 96, "hiddenWidth": 96,
		}, 60_000, 4, mark{}}
	case "SCL", "WideSCL":
		return precisionTask{v1alpha1.Floats{"learningRate": 1e-3, "batchSize": 32, "channels": 4, "hiddenWidth": 64}, 16_000, 1, mark{}}
	}
	// The others need far longer to leave chance on real puzzles. They must tell close greys apart instead.
	task := precisionTask{v1alpha1.Floats{"learningRate": 2e-3, "batchSize": 32}, 4000, 3, mark{greys: 32, noise: 64}}
	switch a {
	case "WildResNet": // it scores each candidate, so a puzzle teaches it eight times as much
		task.epochs = 1
	case "ResNet50", "BlindResNet", "CNNMLP":
		task.parameters, task.train, task.epochs = v1alpha1.Floats{"learningRate": 5e-3, "batchSize": 128}, 32_000, 3
	}
	return task
}

// These tests are not parallel, as a process has one generator of random numbers. The Makefile starts one for each.
func TestLongPrecisionsLandWithinTheSpreadOfTheSeeds(t *testing.T) {
	const seeds, validation = 3, 2000
	device, rounded := Device{Threads: 1, GPU: *onGPU}, []v1alpha1.Precision{v1alpha1.BFloat16}
	if device.GPU { // on a CPU, TF32 is Float32
		rounded = append(rounded, v1alpha1.TF32)
	}
	for _, a := range architectures {
		t.Run(string(a), func(t *testing.T) {
			task := precisionTaskOf(a)
			accuracies := func(precision v1alpha1.Precision) (all []float64) {
				for seed := range int64(seeds) {
					s := narrow(a, 32, task.parameters)
					s.Seed, s.Training = 1+seed, v1alpha1.Training{MaxEpochs: task.epochs, Patience: task.epochs, Precision: precision}
					all = append(all, trainUntil(t, device, s, oneRule(t, task.train, validation, task.mark), 100).BestValidation.Score().Accuracy)
				}
				return all
			}
			full := accuracies(v1alpha1.Float32)
			for _, precision := range rounded {
				got := accuracies(precision)
				difference := stat.Mean(got, nil) - stat.Mean(full, nil)
				// Seeds may agree more closely than so many puzzles can measure, which is about two points.
				spread := max(slices.Max(full)-slices.Min(full), slices.Max(got)-slices.Min(got), 2)
				t.Logf("%s: Float32 %v, %s %v: a difference of %+.1f, and a spread of %.1f", a, full, precision, got, difference, spread)
				if math.Abs(difference) > spread || min(slices.Min(full), slices.Min(got)) < 20 {
					t.Error("want every run above 20%, and the difference within the spread")
				}
			}
		})
	}
}

func TestLongSCLLearnsAtItsDefaults(t *testing.T) {
	s := narrow("SCL", v1alpha1.DefaultImageSize, v1alpha1.Architectures["SCL"])
	s.Data.Train, s.Data.Validation, s.Data.Test, s.Training.MaxEpochs = 128_000, 2000, 4000, 1
	s.Data.Generated = &v1alpha1.Generated{MaxRules: 1, Distractors: new(false)}
	_, result := newTrainer(t, s).finish()
	if t.Logf("validation %v%%, test %v%%", result.Validation.Accuracy, result.Test.Accuracy); result.Test.Accuracy < 35 {
		t.Error("want at least 35%")
	}
}
