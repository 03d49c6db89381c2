package contract

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgmbench.io/pgmbench/api/v1alpha1"
	"pgmbench.io/pgmbench/internal/puzzle"
	"pgmbench.io/pgmbench/internal/score"
	"pgmbench.io/pgmbench/internal/testkit"
)

func largestOutcome(t testing.TB) []byte {
	most := score.Count{maxPuzzles, maxPuzzles}
	tally := &score.Tally{All: most}
	for i := range tally.Groups {
		tally.Groups[i] = most
	}
	curve := make([]v1alpha1.CurvePoint, maxEpochs)
	for i := range curve {
		curve[i] = v1alpha1.CurvePoint{Epoch: i + 1, TrainLoss: 9998.12345, ValidationLoss: 9998.12345, ValidationAccuracy: 99.98765}
	}
	text := strings.Repeat("x", maxFactBytes)
	result := NewResult(most, tally, curve, v1alpha1.RunFacts{
		BestEpoch: 9999, Epochs: maxEpochs, ParameterCount: math.MaxInt64, Seconds: 1e9 - 0.12, PuzzlesPerSecond: 1e9 - 0.12,
		Device: text, Version: text, Libtorch: text, DataFingerprint: text,
	})
	return testkit.Must(Outcome{Result: result}.Encode())(t)
}

func TestTheLargestOutcomesFitATerminationMessage(t *testing.T) {
	const shareOfFive = 12 << 10 / 5 // a pod's containers share 12 KiB
	text := largestOutcome(t)
	result := testkit.Must(ResultOf(string(text), v1alpha1.RunData{}))(t)
	if last := result.Curve[len(result.Curve)-2:]; len(text) > shareOfFive || last[0].Epoch != 9999 || last[1].Epoch != maxEpochs {
		t.Errorf("it has %d bytes, and its curve ends in %+v", len(text), last)
	}

	task := &Task{OutcomePath: filepath.Join(t.TempDir(), "outcome")}
	code := task.Conclude(nil, Permanent(ReasonBadData, errors.New("first "+strings.Repeat("<", 900)+" last")))
	text = testkit.Must(os.ReadFile(task.OutcomePath))(t)
	reason, message := Explain(code, string(text))
	if len(text) > MaxOutcomeBytes || code != ExitPermanent || reason != ReasonBadData || !strings.HasPrefix(message, "first") || !strings.HasSuffix(message, "last") {
		t.Errorf("%d bytes, code %d, %s: %s", len(text), code, reason, message)
	}
}

func FuzzResultOf(f *testing.F) {
	f.Add(string(largestOutcome(f)))
	f.Add(`{"pgmbench":1,"result":{}}`)
	f.Fuzz(func(t *testing.T, message string) {
		if result, err := ResultOf(message, v1alpha1.RunData{}); err == nil {
			if text := testkit.Must(json.Marshal(result))(t); len(text) > 16<<10 || !(result.Test.Accuracy >= 0 && result.Test.Accuracy <= 100) {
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
	for want, c := range map[string]struct {
		test any
		more string
	}{
		"test has 39 answers":       {chosen[1:], ""},
		"test[0] is 8":              {slices.Repeat([]int{8}, 40), ""},
		`unknown field "accuracy"`:  {chosen, `, "accuracy": 99`},
		"testMeta must have 12":     {chosen, `, "testMeta": [[1]]`},
		"learning curve is out of ": {chosen, `, "curve": [{"epoch": 1, "validationAccuracy": 200}]`},
	} {
		_, err := hand(c.test, c.more)
		testkit.Refused(t, err, want)
	}
}
