package contract

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgmbench.io/pgmbench/api/v1alpha1"
	"pgmbench.io/pgmbench/internal/policy"
	"pgmbench.io/pgmbench/internal/puzzle"
	"pgmbench.io/pgmbench/internal/score"
	"pgmbench.io/pgmbench/internal/testkit"
)

// largestOutcome has every group, and figures that do not compress.
func largestOutcome(t testing.TB) []byte {
	rng := rand.New(rand.NewPCG(1, 2))
	figure := func(most float64) *float64 { return new(most * rng.Float64()) }
	text := func() string {
		return fmt.Sprintf("%016x%016x%016x%016x", rng.Uint64(), rng.Uint64(), rng.Uint64(), rng.Uint64())
	}
	curve := make([]v1alpha1.CurvePoint, maxEpochs)
	for i := range curve {
		curve[i] = v1alpha1.CurvePoint{Epoch: i + 1, TrainLoss: figure(maxLoss), ValidationLoss: figure(maxLoss), ValidationAccuracy: figure(100)}
	}
	tally := &score.Tally{All: score.Count{maxPuzzles / 3, maxPuzzles}, Unanswered: maxPuzzles / 7}
	result := NewResult(tally, tally, curve, v1alpha1.RunFacts{
		BestEpoch: 9999, Epochs: maxEpochs, DivergedInEpoch: maxEpochs, TrainPuzzles: 1e9 - 1, ParameterCount: math.MaxInt64,
		Seconds: *figure(1e9), PuzzlesPerSecond: *figure(1e9),
		Device: text(), Version: text(), Libtorch: text(), DataFingerprint: text(), CodeDigest: text(),
	})
	for dimension, name := range score.AllGroups {
		total := 1 + rng.IntN(maxPuzzles)
		result.Groups.Set(dimension, name, score.Count{rng.IntN(total), total})
	}
	return testkit.Must(Outcome{Result: result}.Message())(t)
}

func TestTheLargestOutcomesFitATerminationMessage(t *testing.T) {
	const shareOfFive = 12 << 10 / 5 // a pod's containers share 12 KiB
	text := largestOutcome(t)
	result := testkit.Must(ResultOf(string(text), "", &v1alpha1.RunSettings{}))(t)
	if last := result.Curve[len(result.Curve)-2:]; len(text) > shareOfFive || last[0].Epoch != 9999 || last[1].Epoch != maxEpochs {
		t.Errorf("it has %d bytes, and its curve ends in %+v", len(text), last)
	}

	task := &Task{OutcomePath: filepath.Join(t.TempDir(), "outcome")}
	code := task.Conclude(Outcome{}, Because(policy.BadData, errors.New("first "+strings.Repeat("<", 900)+" last")))
	text = testkit.Must(os.ReadFile(task.OutcomePath))(t)
	ending := Explain(code, string(text))
	reason, message := ending.Reason, ending.Message
	if len(text) > MaxOutcomeBytes || code != policy.ExitPermanent || reason != policy.BadData || !strings.HasPrefix(message, "first") || !strings.HasSuffix(message, "last") {
		t.Errorf("%d bytes, code %d, %s: %s", len(text), code, reason, message)
	}
}

const ofALaterRelease = `{"pgmbench":2,"result":{"validation":[1,2],"test":[1,4],"groups":{"mood":{"calm":[1,3]}}}}`

func TestAResultNamesItsGroupsAndItsMaker(t *testing.T) {
	result := testkit.Must(ResultOf(ofALaterRelease, "sha256:1", &v1alpha1.RunSettings{}))(t)
	if result.Breakdowns["mood"]["calm"].Total != 3 || result.ImageDigest != "sha256:1" {
		t.Errorf("got %+v", result)
	}
	found := strings.Replace(ofALaterRelease, `"result"`, `"fromStorage":true,"result"`, 1)
	if got := testkit.Must(ResultOf(found, "sha256:1", &v1alpha1.RunSettings{}))(t).ImageDigest; got != "" {
		t.Errorf("a stored result is put down to the image %s, which only found it", got)
	}
	_, err := ResultOf(ofALaterRelease, "", &v1alpha1.RunSettings{Revisions: v1alpha1.Architecture("SCL").Revisions(v1alpha1.Float32)})
	testkit.Refused(t, err, "another revision")
}

func FuzzResultOf(f *testing.F) {
	f.Add(string(largestOutcome(f)))
	f.Add(`{"pgmbench":1,"result":{}}`)
	f.Add(ofALaterRelease)
	f.Fuzz(func(t *testing.T, message string) {
		if result, err := ResultOf(message, "", &v1alpha1.RunSettings{}); err == nil {
			if text := testkit.Must(json.Marshal(result))(t); len(text) > 48<<10 || !(result.Test.Accuracy >= 0 && result.Test.Accuracy <= 100) {
				t.Errorf("took %s", text)
			}
		}
	})
}

func TestLastProgressSkipsWhatIsNotSound(t *testing.T) {
	p, found := LastProgress(`{"progress":{"epoch":1}}
{"progress":{"epoch":2,"validationAccuracy":31.256,"secondsLeft":9000}}
{"progress":{"epoch":3,"validationAccuracy":101}}
a line of the user's own
{"progress":{"epo`)
	if got := p.Status(); !found || got.Epoch != 2 || *got.ValidationAccuracy != 31.26 || got.TimeLeft != "2h" {
		t.Errorf("got %+v", got)
	}
}

func TestScoreAnswers(t *testing.T) {
	task := &Task{RunSettings: v1alpha1.RunSettings{Data: v1alpha1.RunData{Regime: "Neutral", Puzzles: v1alpha1.Puzzles{
		ImageSize: 32, Train: 1, Validation: 2, Test: 40, Generated: &v1alpha1.Generated{MaxRules: 4},
	}}}}
	data := testkit.Must(task.OpenData())(t)
	generator := testkit.Must(puzzle.NewGenerator(GeneratorSettings(task.Data), puzzle.Test))(t)
	var chosen []int
	for i := range 40 {
		chosen = append(chosen, (generator.Puzzle(i).Target+i/30)%puzzle.Candidates)
	}
	hand := func(test any, more string) (*Result, error) {
		text := fmt.Sprintf(`{"validation": [0, 0], "test": %s %s}`, testkit.Must(json.Marshal(test))(t), more)
		result, _, err := ScoreAnswers(strings.NewReader(text), task, data)
		return result, err
	}
	result := testkit.Must(hand(chosen, `, "dataFingerprint": "forged"`))(t).Expand()
	if result.Test.Accuracy != 75 || len(result.Breakdowns["relation"]) != 5 || result.DataFingerprint != testkit.Must(data.Fingerprint())(t) {
		t.Errorf("got %+v", result)
	}

	// This is how Python writes no answer, and figures that are not finite.
	text := `{"validation": [null, -1], "test": [NaN, 7.0` + strings.Repeat(", null", 38) + `], "testMeta": [null` + strings.Repeat(", null", 39) + `],
		"device": "NaN \"Infinity\"", "seconds": Infinity,
		"curve": [{"epoch": 1, "trainLoss": NaN, "validationLoss": -Infinity, "validationAccuracy": 20}, {"epoch": 2, "trainLoss": -0.5}]}`
	scored, _, err := ScoreAnswers(strings.NewReader(text), task, data)
	testkit.Check(t, err)
	result = scored.Expand()
	if curve := string(testkit.Must(json.Marshal(result.Curve))(t)); result.Validation != (v1alpha1.Score{Total: 2, Unanswered: 2}) ||
		result.Test.Unanswered != 39 || result.Test.Correct > 1 || result.Breakdowns["meta"]["all"] != (v1alpha1.Score{Total: 40}) ||
		result.Device != `NaN "Infinity"` || curve != `[{"epoch":1,"validationAccuracy":20},{"epoch":2,"trainLoss":-0.5}]` {
		t.Errorf("got %+v, with the curve %s", result, curve)
	}

	for want, c := range map[string]struct {
		test any
		more string
	}{
		"test has 39 answers":       {chosen[1:], ""},
		"test[0] is 8":              {slices.Repeat([]int{8}, 40), ""},
		"0.5 is neither":            {slices.Repeat([]float64{0.5}, 40), ""},
		`unknown field "accuracy"`:  {chosen, `, "accuracy": 99`},
		"testMeta must have 12":     {chosen, `, "testMeta": [[1]]`},
		"learning curve is out of ": {chosen, `, "curve": [{"epoch": 1, "validationAccuracy": 200}]`},
	} {
		_, err := hand(c.test, c.more)
		testkit.Refused(t, err, want)
	}
}
