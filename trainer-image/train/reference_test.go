package train

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nlpodyssey/safetensors"

	"pgmbench.io/pgmbench/api/v1alpha1"
	"pgmbench.io/pgmbench/internal/dataset"
	"pgmbench.io/pgmbench/internal/puzzle"
	"pgmbench.io/pgmbench/internal/testkit"
	"pgmbench.io/pgmbench/trainer-image/nn"
	"pgmbench.io/pgmbench/trainer-image/torch"
)

var (
	cpu           = Device{Threads: 1}
	architectures = slices.Sorted(maps.Keys(v1alpha1.Architectures))
)

// narrow gives settings that train in moments, without dropout.
func narrow(a v1alpha1.Architecture, imageSize int, given v1alpha1.Parameters) *v1alpha1.RunSettings {
	p := a.WithDefaults(nil)
	for name, value := range map[string]float64{
		"channels": 8, "embeddingWidth": 23, "relationWidth": 40, "hiddenWidth": 24, "dropout": 0, "batchSize": 16, "warmupEpochs": 2,
	} {
		if _, has := p[name]; has {
			p[name] = value
		}
	}
	maps.Copy(p, given)
	return &v1alpha1.RunSettings{
		Implementation: v1alpha1.Implementation{Architecture: a}, Parameters: p, Seed: 1,
		Training: v1alpha1.Training{MaxEpochs: 3, Patience: 20, Precision: v1alpha1.Float32},
		Data: v1alpha1.RunData{Regime: "Neutral", Puzzles: v1alpha1.Puzzles{
			ImageSize: imageSize, Train: 100, Validation: 37, Test: 53, Generated: &v1alpha1.Generated{MaxRules: 4, Distractors: new(true)},
		}},
	}
}

// firstBatch gives a batch of raw records: real puzzles at the default size, and noise at the others.
func firstBatch(t testing.TB, s *v1alpha1.RunSettings) (records []byte, layout dataset.Layout) {
	count := int(s.Parameters["batchSize"])
	data := testkit.Must(dataset.Generate(puzzle.Settings{Regime: puzzle.Neutral, MaxRules: 4, Distractors: true},
		s.Data.ImageSize, dataset.Counts{puzzle.Train: count}))(t)
	testkit.Check(t, dataset.ReadBatches(data.Splits[puzzle.Train], dataset.InOrder(count, count), func(b *dataset.Batch) error {
		records = slices.Clone(b.Records)
		return nil
	}))
	// In real panels most pixels are alike, so one ReLU that rounding flips changes thousands. Noise allows tight bounds.
	noise := rand.NewChaCha8([32]byte{})
	for record := range slices.Chunk(records, data.Layout().RecordBytes()) {
		if s.Data.ImageSize != v1alpha1.DefaultImageSize {
			testkit.Must(noise.Read(record[:data.Layout().PixelBytes()]))(t)
		}
	}
	return records, data.Layout()
}

// observed holds what a model computes, by the names that reference/plain.py gives to the same.
type observed map[string][]float32

// observe returns the model's figures, and its first weights with the batch as a safetensors file.
func observe(t testing.TB, device Device, s *v1alpha1.RunSettings) (o observed, given []byte) {
	records, layout := firstBatch(t, s)
	o = observed{}
	note := func(prefix string, named ...nn.Named) {
		for _, n := range named {
			o[prefix+n.Name] = n.Floats()
		}
	}
	testkit.Check(t, device.run(s.Training.Precision, func(torch.Session) error {
		n := testkit.Must(newNetwork(s, layout))(t)
		// Batch norms start at 1 and 0, which would hide a mistake in how those are used.
		for _, p := range n.Parameters {
			if len(p.Shape()) == 1 {
				p.Detach().AddInPlace(torch.Uniform(0.2, p.Shape()...))
			}
			if strings.HasSuffix(p.Name, "expand.1.weight") { // or each of a ResNet's blocks would magnify the rounding
				p.Detach().TimesInPlace(0.1)
			}
		}
		batch := torch.FromBytes(records)
		given = testkit.Must(encodeTensors(fileHeader{}, append(n.weights(), nn.Named{Name: "records", Tensor: batch.Reshape(-1, layout.RecordBytes())})))(t)

		n.Training = true
		loss := n.loss(batch, func(torch.Tensor) {})
		note("", nn.Named{Name: "loss", Tensor: loss})
		for i, gradient := range torch.Gradients(loss, nn.Tensors(n.Parameters)) {
			note("gradient.", nn.Named{Name: n.Parameters[i].Name, Tensor: gradient})
		}
		note("running.", n.Buffers...)
		n.Training = false
		torch.NoGrad(func() {
			out, _ := n.forward(batch)
			note("", nn.Named{Name: "scores", Tensor: out.Scores}, nn.Named{Name: "meta", Tensor: out.Meta})
		})

		optimiser := newLearner(n, 1, false).optimiser
		for step := 1.0; step <= 3; step++ {
			gradients := nn.Tensors(n.Parameters)
			for i, weight := range gradients {
				gradients[i] = weight.Detach().Plus(2).Times(step)
			}
			optimiser.Step(gradients)
		}
		note("updated.", n.Parameters...)
		return nil
	}))
	return o, given
}

// differences allows each tensor an error of the given share of its length.
func (o observed) differences(want observed, tolerance func(name string) float64) (err error) {
	if got, names := slices.Sorted(maps.Keys(o)), slices.Sorted(maps.Keys(want)); !slices.Equal(got, names) {
		return fmt.Errorf("has %v, want %v", got, names)
	}
	for name, values := range want {
		var length, distance float64
		for i, v := range values {
			length, distance = length+float64(v)*float64(v), distance+math.Pow(float64(o[name][i]-v), 2)
		}
		const noise = 2e-6 // of a gradient that is zero in theory, such as that of a bias that all candidates share
		if length, distance = math.Sqrt(length), math.Sqrt(distance); !(distance <= tolerance(name)*length+noise*math.Sqrt(float64(len(values)))) {
			err = errors.Join(err, fmt.Errorf("%s is off by %.2g of its length %.2g", name, distance/length, length))
		}
	}
	return err
}

// roundingOf is what float32 may cost. It flips a few ReLUs, which shows in the gradients.
func roundingOf(s *v1alpha1.RunSettings) func(string) float64 {
	return func(name string) float64 {
		isReal := s.Data.ImageSize == v1alpha1.DefaultImageSize
		switch isGradient := strings.HasPrefix(name, "gradient."); {
		case isGradient && isReal:
			return 0.1
		case isGradient:
			return 0.02
		case isReal:
			return 1e-3
		}
		return 5e-5
	}
}

// seedsToTry is for a ReLU that rounding flips in a ResNet's last stage, where so few values are left that it moves every
// gradient. That depends on the seed and the processor, whereas a mistake shows with every seed.
const seedsToTry = 3

func TestModelsAgreeWithPlainPyTorch(t *testing.T) {
	t.Parallel()
	var open []*trial
	for _, a := range architectures {
		for size, batch := range map[int]float64{32: 16, 51: 5, 80: 8} {
			s := narrow(a, size, v1alpha1.Parameters{"beta": 10, "batchSize": batch, "weightDecay": 0.1, "learningRate": 0.01})
			if a == "WReN" && size == 80 {
				s.Parameters = a.WithDefaults(v1alpha1.Parameters{"beta": 10, "batchSize": batch, "dropout": 0})
			}
			open = append(open, &trial{settings: s})
		}
	}
	for seed := int64(1); seed <= seedsToTry && len(open) > 0; seed++ {
		arguments := []string{testkit.Path("reference", "plain.py"), "check"}
		for _, trial := range open {
			arguments = append(arguments, trial.prepare(t, seed)...)
		}
		testkit.Output(t, exec.Command(testkit.Tool(t, "pytorch/bin/python"), arguments...))
		open = slices.DeleteFunc(open, func(trial *trial) bool { return trial.differences(t) == nil })
	}
	for _, trial := range open {
		t.Errorf("%s at %d pixels: %v", trial.settings.Architecture, trial.settings.Data.ImageSize, trial.differences(t))
	}
}

// trial is one model's comparison with PyTorch.
type trial struct {
	settings *v1alpha1.RunSettings
	got      observed
	dir      string
}

// prepare observes the model, and gives the arguments with which plain.py does the same.
func (r *trial) prepare(t *testing.T, seed int64) []string {
	s, size := r.settings, r.settings.Data.ImageSize
	s.Seed, r.dir = seed, t.TempDir()
	var given []byte
	r.got, given = observe(t, Device{Threads: 1 + size%2}, s)
	testkit.Check(t, os.WriteFile(filepath.Join(r.dir, "given.safetensors"), given, 0o600))
	text := testkit.Must(json.Marshal(map[string]any{"architecture": s.Architecture, "imageSize": size, "parameters": s.Parameters}))(t)
	return []string{string(text), r.dir}
}

func (r *trial) differences(t *testing.T) error {
	file := testkit.Must(safetensors.Deserialize(testkit.Must(os.ReadFile(filepath.Join(r.dir, "expected.safetensors")))(t)))(t)
	want := observed{}
	testkit.Check(t, cpu.run(v1alpha1.Float32, func(torch.Session) error {
		for _, named := range file.Tensors() {
			want[named.Name] = torch.FromBytes(named.TensorView.Data()).Reinterpret(torch.Float32).Floats()
		}
		return nil
	}))
	return r.got.differences(want, roundingOf(r.settings))
}
