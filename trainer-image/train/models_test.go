package train

import (
	"bytes"
	"slices"
	"testing"

	"pgmbench.io/pgmbench/api/v1alpha1"
	"pgmbench.io/pgmbench/internal/dataset"
	"pgmbench.io/pgmbench/internal/puzzle"
	"pgmbench.io/pgmbench/internal/testkit"
	"pgmbench.io/pgmbench/trainer-image/torch"
)

// marked makes puzzles easy, by darkening the top of the answer, so that any model can learn them in seconds.
type marked struct{ dataset.Source }

func (m marked) Read(index int, pixels []byte) (dataset.Label, error) {
	label, err := m.Source.Read(index, pixels)
	panel := len(pixels) / puzzle.Panels
	clear(pixels[(puzzle.ContextPanels+int(label.Target))*panel:][:panel/2])
	return label, err
}

// learns checks that a model answers puzzles that it has not seen.
func learns(t *testing.T, device Device, a v1alpha1.Architecture, precision v1alpha1.Precision) {
	s := narrow(a, 32, v1alpha1.Parameters{"learningRate": 4e-3, "weightDecay": 0, "batchSize": 32})
	s.Training = v1alpha1.Training{MaxEpochs: 12, Patience: 12, Precision: precision}
	data := testkit.Must(dataset.Generate(puzzle.Settings{Regime: puzzle.Neutral, MaxRules: 1}, 32, dataset.Counts{puzzle.Train: 1600, puzzle.Validation: 200}))(t)
	for split, source := range data.Splits {
		data.Splits[split] = marked{source}
	}
	var l *loop
	err := device.run(precision, func(torch.Session) error {
		l = testkit.Must(newLoop(s, data, device.useGraph()))(t)
		l.afterStep = func() error {
			if l.BestValidation.Score().Accuracy > 50 {
				return errEnough
			}
			return nil
		}
		return l.run(t.Context())
	})
	if l == nil || l.BestValidation.Score().Accuracy <= 50 {
		t.Errorf("%v; want above 50%%, where chance is 12.5%%, in %+v", err, l)
	}
}

func TestEveryModelLearns(t *testing.T) {
	for _, a := range architectures {
		t.Run(string(a), func(t *testing.T) { learns(t, cpu, a, v1alpha1.Float32) })
	}
	t.Run("BFloat16", func(t *testing.T) { learns(t, cpu, "WReN", v1alpha1.BFloat16) })
}

func TestEveryModelTakesTheLargestImagesInEveryPrecision(t *testing.T) {
	for _, a := range architectures {
		for _, precision := range []v1alpha1.Precision{v1alpha1.TF32, v1alpha1.BFloat16} {
			s := narrow(a, 160, v1alpha1.Parameters{"batchSize": 2, "beta": 1})
			s.Training.Precision = precision
			if o, _ := observe(t, cpu, s); !(o["loss"][0] > 0 && o["loss"][0] < 1000) {
				t.Errorf("%s in %s has the loss %v", a, precision, o["loss"])
			}
		}
	}
}

func TestOnlyBlindResNetIgnoresTheContext(t *testing.T) {
	for _, a := range architectures {
		s := narrow(a, 32, nil)
		records, layout := firstBatch(t, s)
		blanked := slices.Clone(records)
		for record := range slices.Chunk(blanked, layout.RecordBytes()) {
			clear(record[:layout.PixelBytes()/2])
		}
		testkit.Check(t, cpu.run(v1alpha1.Float32, func(torch.Session) error {
			n := testkit.Must(newNetwork(s, layout))(t)
			n.Training = true
			outputs := func(records []byte) []byte {
				out, _ := n.forward(torch.FromBytes(records))
				return torch.Cat(1, out.Scores, out.Meta).FloatBytes()
			}
			if same := bytes.Equal(outputs(records), outputs(blanked)); same != (a == "BlindResNet") {
				t.Errorf("%s gives the same without the context: %t", a, same)
			}
			return nil
		}))
	}
}

func TestEveryPuzzleCountsOnceWhateverTheBatchSize(t *testing.T) {
	data := testkit.Must(dataset.Generate(puzzle.Settings{Regime: puzzle.Neutral, MaxRules: 4}, 32, dataset.Counts{puzzle.Test: 53}))(t)
	testkit.Check(t, cpu.run(v1alpha1.Float32, func(torch.Session) error {
		n := testkit.Must(newNetwork(narrow("CNNMLP", 32, v1alpha1.Parameters{"beta": 1, "dropout": 0.5}), data.Layout()))(t)
		want := testkit.Must(n.evaluate(t.Context(), data.Splits[puzzle.Test], 1))(t)
		for _, size := range []int{7, 52, 53, 100} {
			if got := testkit.Must(n.evaluate(t.Context(), data.Splits[puzzle.Test], size))(t); got.Tally != want.Tally || got.All.Total() != 53 {
				t.Errorf("in batches of %d: %v, want %v", size, got.Tally, want.Tally)
			}
		}
		return nil
	}))
}

func TestEarlyStoppingGoesByTheValidationLoss(t *testing.T) {
	var h history
	for _, loss := range []float64{2, 1.5, 1.6, 1.4, 1.4, 1.7, 1} {
		if !h.finished(v1alpha1.Training{MaxEpochs: 100, Patience: 2}) {
			h.endEpoch(0, loss, [2]int{len(h.Curve), 10}) // the accuracy keeps rising, and must not count
		}
	}
	if h.BestEpoch != 4 || len(h.Curve) != 6 || h.BestValidation.Correct() != 3 {
		t.Errorf("got %+v", h)
	}
}
