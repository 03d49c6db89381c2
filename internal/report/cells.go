package report

import (
	"fmt"
	"slices"
	"strconv"

	"pgmbench.io/pgmbench/api/v1alpha1"
	"pgmbench.io/pgmbench/internal/score"
)

const (
	missing        = "-"
	incompleteNote = "* Runs of this cell are missing, so its figures may change."
	paperNote      = "Paper: validation / test in Barrett et al. (2018), at full size on the official data. It is a reference, not a measurement."
)

// generalisation is the paper's table of regimes: validation, test and their difference.
func (s *Study) generalisation() Table {
	t := Table{
		Title:  "Generalisation, in percent",
		Header: []string{"Regime", "Model", "Validation", "Test", "Difference", "Test 95%", "Seeds", "Selected", "Paper"},
	}
	for _, regime := range s.regimes() {
		for _, cell := range s.Status.Results {
			if cell.Regime != regime {
				continue
			}
			row := []string{string(regime), cell.Model, spread(cell.Validation), marked(cell), missing, missing, strconv.Itoa(cell.Seeds), Point(cell.Selected), ""}
			if cell.Test != nil && cell.Difference != nil {
				row[4], row[5] = signed(*cell.Difference), fmt.Sprintf("%.1f to %.1f", cell.Test.Interval95.Low, cell.Test.Interval95.High)
			}
			if p := cell.Paper; p != nil && p.Validation != nil {
				row[8] = fmt.Sprintf("%.1f / %.1f", *p.Validation, p.Test)
			} else if p != nil {
				row[8] = fmt.Sprintf("%s / %.1f", missing, p.Test)
			}
			t.Rows = append(t.Rows, row)
		}
	}
	for _, note := range []struct {
		text    string
		applies func(v1alpha1.Result) bool
	}{
		{"± is the standard deviation over seeds.", func(r v1alpha1.Result) bool { return r.Seeds > 1 }},
		{incompleteNote, func(r v1alpha1.Result) bool { return !r.Complete && r.Seeds > 0 }},
		{paperNote, func(r v1alpha1.Result) bool { return r.Paper != nil }},
	} {
		if slices.ContainsFunc(s.Status.Results, note.applies) {
			t.Notes = append(t.Notes, note.text)
		}
	}
	if s.Status.Phase != v1alpha1.Succeeded {
		t.Notes = append(t.Notes, s.state())
	}
	return t.Trimmed()
}

// comparison is the paper's table of models, with a column for each regime.
func (s *Study) comparison() Table {
	t, regimes := Table{Title: "Test accuracy by model, in percent", Header: []string{"Model"}}, s.regimes()
	for _, regime := range regimes {
		t.Header = append(t.Header, string(regime))
	}
	for _, model := range distinct(s.Status.Results, func(r v1alpha1.Result) string { return r.Model }) {
		row := append([]string{model}, slices.Repeat([]string{missing}, len(regimes))...)
		for _, cell := range s.Status.Results {
			if cell.Model == model {
				row[1+slices.Index(regimes, cell.Regime)] = marked(cell)
			}
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

// cellRecords has a record for each cell, with a number in each field, for other programs.
func (s *Study) cellRecords() [][]any {
	records := [][]any{{
		"model", "regime", "seeds", "complete", "validation", "validation_stddev", "validation_low", "validation_high",
		"test", "test_stddev", "test_low", "test_high", "difference", "paper_validation", "paper_test", "selected",
	}}
	figures := func(a *v1alpha1.Accuracy) []any {
		if a == nil {
			return make([]any, 4)
		}
		return []any{a.Mean, a.StdDev, a.Interval95.Low, a.Interval95.High}
	}
	for _, cell := range s.Status.Results {
		paper := make([]any, 2)
		if cell.Paper != nil {
			paper = []any{cell.Paper.Validation, cell.Paper.Test}
		}
		records = append(records, slices.Concat([]any{cell.Model, string(cell.Regime), cell.Seeds, cell.Complete},
			figures(cell.Validation), figures(cell.Test), []any{cell.Difference}, paper, []any{Point(cell.Selected)}))
	}
	return records
}

func (s *Study) regimes() []v1alpha1.Regime {
	return distinct(s.Status.Results, func(r v1alpha1.Result) v1alpha1.Regime { return r.Regime })
}

// distinct lists the items' keys, each once, in their order.
func distinct[T any, Key comparable](items []T, key func(T) Key) (keys []Key) {
	seen := map[Key]bool{}
	for _, item := range items {
		if k := key(item); !seen[k] {
			seen[k], keys = true, append(keys, k)
		}
	}
	return keys
}

func spread(a *v1alpha1.Accuracy) string {
	switch {
	case a == nil:
		return missing
	case a.StdDev == nil:
		return fmt.Sprintf("%.1f", a.Mean)
	}
	return fmt.Sprintf("%.1f ± %.1f", a.Mean, *a.StdDev)
}

// marked is the test accuracy, with a star if the cell is incomplete.
func marked(cell v1alpha1.Result) string {
	if cell.Test != nil && !cell.Complete {
		return spread(cell.Test) + "*"
	}
	return spread(cell.Test)
}

func signed(x float64) string { return fmt.Sprintf("%+.1f", score.Round(x, 1)) }
