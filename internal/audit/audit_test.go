package audit

import (
	"slices"
	"strings"
	"testing"

	"pgmbench.io/pgmbench/internal/puzzle"
	"pgmbench.io/pgmbench/internal/testkit"
)

func TestTheGeneratorPasses(t *testing.T) {
	for _, settings := range []puzzle.Settings{{MaxRules: 4, Distractors: true}, {MaxRules: 1}} {
		for _, settings.Regime = range puzzle.RegimesWith(settings.MaxRules) {
			if r := testkit.Must(Run(t.Context(), settings.Regime, testkit.Must(Generated(settings))(t), 2500))(t); len(r.Faults) > 0 {
				t.Errorf("%+v: %q", settings, r.Faults)
			}
		}
	}
}

func TestEachPlantedFaultIsFound(t *testing.T) {
	sound := testkit.Must(Generated(puzzle.Settings{Regime: puzzle.HeldOutLineType, MaxRules: 2, Distractors: true}))(t)
	changed := func(change func(p *puzzle.Puzzle, answer *puzzle.Panel, wrong []*puzzle.Panel)) Source {
		return func(split puzzle.Split, i int) *puzzle.Puzzle {
			p := sound(split, i)
			var wrong []*puzzle.Panel
			for c := 1; c < puzzle.Candidates; c++ {
				wrong = append(wrong, &p.Candidates()[(p.Target+c)%puzzle.Candidates])
			}
			change(p, &p.Candidates()[p.Target], wrong)
			return p
		}
	}
	paint := func(panel *puzzle.Panel, color int) {
		for stroke := range panel.Lines.All() {
			panel.LineColors[stroke] = uint8(color)
		}
	}
	for want, source := range map[string]Source{
		string(repeated): changed(func(_ *puzzle.Puzzle, _ *puzzle.Panel, wrong []*puzzle.Panel) { *wrong[0] = *wrong[1] }),
		string(notOneAnswer): changed(func(_ *puzzle.Puzzle, answer *puzzle.Panel, wrong []*puzzle.Panel) {
			*answer, *wrong[0] = *wrong[0], *answer
		}),
		string(accidental): changed(func(p *puzzle.Puzzle, _ *puzzle.Panel, wrong []*puzzle.Panel) {
			for i := range p.Context() {
				paint(&p.Context()[i], i%3)
			}
			paint(wrong[0], 2)
		}),
		string(settledByOne): changed(func(_ *puzzle.Puzzle, _ *puzzle.Panel, wrong []*puzzle.Panel) {
			for _, panel := range wrong {
				panel.Lines = 0
			}
		}),
		string(leaks):       func(_ puzzle.Split, i int) *puzzle.Puzzle { return sound(puzzle.Test, i) },
		string(inTwoSplits): func(split puzzle.Split, i int) *puzzle.Puzzle { return sound(min(split, puzzle.Train), i) },
		"not uniform": changed(func(p *puzzle.Puzzle, answer *puzzle.Panel, _ []*puzzle.Panel) {
			if p.Target == 7 {
				*answer, p.Candidates()[0], p.Target = p.Candidates()[0], *answer, 0
			}
		}),
		// As in the official data, each wrong candidate is the answer with one change.
		"commonest": changed(func(_ *puzzle.Puzzle, answer *puzzle.Panel, wrong []*puzzle.Panel) {
			for i, panel := range wrong {
				if *panel = *answer; i%2 == 0 {
					paint(panel, i)
				} else {
					panel.Filled ^= 1 << i
				}
			}
		}),
		"rarest": changed(func(_ *puzzle.Puzzle, _ *puzzle.Panel, wrong []*puzzle.Panel) {
			for _, panel := range wrong {
				paint(panel, 0)
			}
		}),
		// No vote sees that the answer is always the darkest.
		"a model": changed(func(_ *puzzle.Puzzle, answer *puzzle.Panel, wrong []*puzzle.Panel) {
			for color, panel := range slices.Insert(wrong, 0, answer) {
				paint(panel, color)
			}
		}),
	} {
		if r := testkit.Must(Run(t.Context(), puzzle.HeldOutLineType, source, 500))(t); !strings.Contains(strings.Join(r.Faults, "\n"), want) {
			t.Errorf("planted %q, and found %q", want, r.Faults)
		}
	}
}
