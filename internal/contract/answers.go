package contract

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"pgmbench.io/pgmbench/api/v1alpha1"
	"pgmbench.io/pgmbench/internal/dataset"
	"pgmbench.io/pgmbench/internal/puzzle"
	"pgmbench.io/pgmbench/internal/score"
	"pgmbench.io/pgmbench/internal/version"
)

// maxAnswerBytes holds the answers and meta bits of the largest splits.
const maxAnswerBytes = 512 << 20

// answers is what a user's own model hands in. Only Validation and Test are required.
type answers struct {
	// Validation and Test hold a candidate for each puzzle, in the order of the stream.
	Validation []int `json:"validation"`
	Test       []int `json:"test"`
	// TestMeta holds the predicted bits of each test puzzle.
	TestMeta [][]uint16            `json:"testMeta"`
	Curve    []v1alpha1.CurvePoint `json:"curve"`
	v1alpha1.RunFacts
}

// ScoreAnswers reads a model's answers as JSON, and scores them just as the built-in trainer does its own.
func ScoreAnswers(r io.Reader, task *Task, data *dataset.Dataset) (*Result, []v1alpha1.CurvePoint, error) {
	refuse := func(err error) (*Result, []v1alpha1.CurvePoint, error) {
		return nil, nil, Permanent(ReasonBadResult, fmt.Errorf("the model's report is refused: %w", err))
	}
	var a answers
	decoder := json.NewDecoder(io.LimitReader(r, maxAnswerBytes))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&a); err != nil {
		return refuse(err)
	}
	if err := a.check(data); err != nil {
		return refuse(err)
	}
	validation, err := tally(data.Splits[puzzle.Validation], a.Validation, nil)
	if err != nil {
		return nil, nil, err
	}
	test, err := tally(data.Splits[puzzle.Test], a.Test, a.TestMeta)
	if err != nil {
		return nil, nil, err
	}
	if a.DataFingerprint, err = data.Fingerprint(); err != nil {
		return nil, nil, err
	}
	a.Version, a.Epochs = version.Version, max(a.Epochs, len(a.Curve))
	result := NewResult(validation.All, test, a.Curve, a.RunFacts)
	if err := result.Check(task.Data); err != nil {
		return refuse(err)
	}
	return result, a.Curve, nil
}

func (a *answers) check(data *dataset.Dataset) error {
	for i, given := range [][]int{a.Validation, a.Test} {
		split := []puzzle.Split{puzzle.Validation, puzzle.Test}[i]
		if want := data.Splits[split].Len(); len(given) != want {
			return fmt.Errorf("%s has %d answers, and the split has %d puzzles", split, len(given), want)
		}
		if at := slices.IndexFunc(given, func(c int) bool { return c < 0 || c >= puzzle.Candidates }); at >= 0 {
			return fmt.Errorf("%s[%d] is %d, and the candidates are 0 to %d", split, at, given[at], puzzle.Candidates-1)
		}
	}
	bits := data.Layout().MetaBits
	isWrong := func(row []uint16) bool { return len(row) != bits || bits == 0 || slices.Max(row) > 1 }
	if a.TestMeta != nil && (len(a.TestMeta) != len(a.Test) || slices.ContainsFunc(a.TestMeta, isWrong)) {
		return fmt.Errorf("testMeta must have %d zeroes and ones for each of the %d test puzzles", bits, len(a.Test))
	}
	return nil
}

func tally(source dataset.Source, chosen []int, meta [][]uint16) (*score.Tally, error) {
	var t score.Tally
	err := dataset.ReadBatches(source, dataset.InOrder(source.Len(), 16), func(b *dataset.Batch) error {
		for _, label := range b.Labels {
			i := t.All.Total()
			prediction := score.Prediction{Answer: chosen[i], HasMeta: meta != nil}
			if meta != nil {
				for bit, value := range meta[i] {
					prediction.Meta |= puzzle.Set(value) << bit
				}
			}
			t.Add(label, prediction)
		}
		return nil
	})
	return &t, err
}
