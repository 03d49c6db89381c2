package puzzle_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"pgmbench.io/pgmbench/internal/puzzle"
	"pgmbench.io/pgmbench/internal/puzzle/solver"
	"pgmbench.io/pgmbench/internal/testkit"
)

func TestMain(m *testing.M) {
	testkit.SeedProperties()
	os.Exit(m.Run())
}

func generator(t rapid.TB, s puzzle.Settings, split puzzle.Split) *puzzle.Generator {
	t.Helper()
	g, err := puzzle.NewGenerator(s, split)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

// forAllPuzzles checks a property on runs of puzzles from any settings.
func forAllPuzzles(t *testing.T, property func(*rapid.T, puzzle.Settings, *puzzle.Puzzle)) {
	rapid.Check(t, func(t *rapid.T) {
		s := puzzle.Settings{
			Regime:      rapid.SampledFrom(puzzle.Regimes).Draw(t, "regime"),
			Seed:        rapid.Int64().Draw(t, "seed"),
			MaxRules:    rapid.IntRange(1, 4).Draw(t, "maxRules"),
			Distractors: rapid.Bool().Draw(t, "distractors"),
		}
		if strings.HasSuffix(string(s.Regime), "Pairs") {
			s.MaxRules = max(s.MaxRules, 2)
		}
		g := generator(t, s, rapid.SampledFrom(puzzle.Splits).Draw(t, "split"))
		first := rapid.IntRange(0, 1<<30).Draw(t, "first")
		for i := range 25 {
			property(t, s, g.Puzzle(first+i))
		}
	})
}

// observed is what the solver finds in the completed matrix, whatever the puzzle declares.
func observed(p *puzzle.Puzzle) puzzle.Structure { return solver.Triples(p, p.Target) }

func TestExactlyOneCandidateIsRight(t *testing.T) {
	forAllPuzzles(t, func(t *rapid.T, s puzzle.Settings, p *puzzle.Puzzle) {
		if got := solver.Solve(p); !slices.Equal(got, []int{p.Target}) {
			t.Fatalf("%s %v: the solver finds %v, the target is %d", p.ID, p.Rules, got, p.Target)
		}
		found := solver.Rules(p, p.Target)
		missing := slices.ContainsFunc(p.Rules, func(r puzzle.Rule) bool { return !slices.Contains(found, r) })
		if missing || observed(p) != p.Triples() || len(p.Rules) > s.MaxRules {
			t.Fatalf("%s declares %v, and obeys %v", p.ID, p.Rules, found)
		}
	})
}

func TestCandidatesDifferAndNoRuleOfSeveralSettlesTheAnswer(t *testing.T) {
	forAllPuzzles(t, func(t *rapid.T, _ puzzle.Settings, p *puzzle.Puzzle) {
		completing := map[puzzle.Rule]int{}
		for c, panel := range p.Candidates() {
			if slices.Index(p.Candidates()[:], panel) != c {
				t.Fatalf("%s repeats candidate %d", p.ID, c)
			}
			for _, rule := range solver.Rules(p, c) {
				completing[rule]++
			}
		}
		for _, rule := range p.Rules {
			if len(p.Rules) > 1 && completing[rule] < 2 {
				t.Fatalf("%s is settled by %v alone", p.ID, rule)
			}
		}
	})
}

func TestFreeAttributesAreConstantWithoutDistractors(t *testing.T) {
	forAllPuzzles(t, func(t *rapid.T, s puzzle.Settings, p *puzzle.Puzzle) {
		ruled := map[puzzle.Attribute]bool{}
		for _, rule := range p.Rules {
			ruled[rule.Attribute] = true
		}
		layout := ruled[puzzle.ShapeNumber] || ruled[puzzle.ShapePosition]
		ruled[puzzle.ShapeNumber], ruled[puzzle.ShapePosition] = layout, layout
		for a := puzzle.ShapeSize; a <= puzzle.LineType; a++ {
			seen := map[puzzle.Set]bool{}
			for _, panel := range p.Panels {
				seen[panel.Values(a)] = true
			}
			delete(seen, 0)
			if !s.Distractors && !ruled[a] && len(seen) > 1 {
				t.Fatalf("%s %v: %v varies", p.ID, p.Rules, a)
			}
		}
	})
}

func TestJSONRoundTrip(t *testing.T) {
	forAllPuzzles(t, func(t *rapid.T, _ puzzle.Settings, p *puzzle.Puzzle) {
		text, err := json.Marshal(p)
		var back puzzle.Puzzle
		if err == nil {
			err = json.Unmarshal(text, &back)
		}
		if err != nil || !reflect.DeepEqual(p, &back) {
			t.Fatalf("%s came back as %+v: %v", text, back, err)
		}
	})
}

// features names what a regime can hold out, as seen in the panels.
func features(regime puzzle.Regime, p *puzzle.Puzzle) (names []string) {
	triples := slices.Collect(observed(p).All())
	for i, a := range triples {
		switch regime {
		case puzzle.HeldOutShapeColor, puzzle.HeldOutLineType:
			names = append(names, a.Attribute.String())
		case puzzle.Neutral, puzzle.HeldOutTriples:
			names = append(names, a.String())
		}
		for _, b := range triples[i+1:] {
			switch regime {
			case puzzle.HeldOutTriplePairs:
				names = append(names, fmt.Sprint(a, b))
			case puzzle.HeldOutAttributePairs:
				names = append(names, fmt.Sprint(a.Attribute, b.Attribute))
			}
		}
	}
	return names
}

func TestNoRegimeLeaksItsRules(t *testing.T) {
	for regime, want := range map[puzzle.Regime]struct{ trained, heldOut int }{
		puzzle.Neutral:               {29, 0},
		puzzle.HeldOutShapeColor:     {6, 1},
		puzzle.HeldOutLineType:       {6, 1},
		puzzle.HeldOutTriples:        {22, 7},
		puzzle.HeldOutTriplePairs:    {213 - 40, 40},
		puzzle.HeldOutAttributePairs: {17 - 4, 4},
	} {
		t.Run(string(regime), func(t *testing.T) {
			s := puzzle.Settings{Regime: regime, MaxRules: 4, Distractors: true}
			trained, heldOut := map[string]bool{}, map[string]bool{}
			for _, split := range []puzzle.Split{puzzle.Train, puzzle.Validation} {
				g := generator(t, s, split)
				for i := range 3000 {
					for _, name := range features(regime, g.Puzzle(i)) {
						trained[name] = true
					}
				}
			}
			g := generator(t, s, puzzle.Test)
			for i := range 1000 {
				unseen := slices.DeleteFunc(features(regime, g.Puzzle(i)), func(name string) bool { return trained[name] })
				if len(unseen) == 0 && regime != puzzle.Neutral {
					t.Fatalf("test puzzle %d has nothing that training lacks", i)
				}
				for _, name := range unseen {
					heldOut[name] = true
				}
			}
			if len(trained) != want.trained || len(heldOut) != want.heldOut {
				t.Errorf("%d trained and %d held out, want %+v: %v", len(trained), len(heldOut), want, slices.Sorted(maps.Keys(heldOut)))
			}
		})
	}
}

func TestNoRegimeLeaksItsValues(t *testing.T) {
	even, odd, low, high := puzzle.SetOf(0, 2, 4, 6, 8), puzzle.SetOf(1, 3, 5, 7, 9), puzzle.SetOf(0, 1, 2, 3, 4), puzzle.SetOf(5, 6, 7, 8, 9)
	ordered := []puzzle.Attribute{puzzle.ShapeSize, puzzle.ShapeColor, puzzle.LineColor}
	for regime, bySplit := range map[puzzle.Regime][3]puzzle.Set{
		puzzle.Interpolation: {even, even, odd},
		puzzle.Extrapolation: {low, low, high},
	} {
		for i, split := range puzzle.Splits {
			g := generator(t, puzzle.Settings{Regime: regime, MaxRules: 4, Distractors: true}, split)
			var seen puzzle.Set
			for index := range 1000 {
				p := g.Puzzle(index)
				if !slices.ContainsFunc(p.Rules, func(r puzzle.Rule) bool { return slices.Contains(ordered, r.Attribute) }) {
					t.Fatalf("%s has no rule on colour or size", p.ID)
				}
				for _, panel := range p.Panels {
					for _, a := range ordered {
						seen |= panel.Values(a)
					}
				}
			}
			if seen != bySplit[i] {
				t.Errorf("%s %s shows %v", regime, split, slices.Collect(seen.All()))
			}
		}
	}
}

func TestNoContextIsInTwoSplits(t *testing.T) {
	splitOf := map[[puzzle.ContextPanels]puzzle.Panel]puzzle.Split{}
	repeats := 0
	for _, split := range puzzle.Splits {
		g := generator(t, puzzle.Settings{Regime: puzzle.Interpolation, MaxRules: 1}, split)
		for i := range 40000 {
			context := *g.Puzzle(i).Context()
			if before, seen := splitOf[context]; seen && before != split {
				t.Fatalf("puzzle %d of %s is also in %s", i, split, before)
			} else if seen {
				repeats++
			}
			splitOf[context] = split
		}
	}
	if repeats == 0 {
		t.Error("no context repeats even within a split, so this sample is too small to show anything")
	}
}

func TestSharesOfRulesDirectionsAndTargets(t *testing.T) {
	const n = 20000
	g := generator(t, puzzle.Settings{Regime: puzzle.Neutral, MaxRules: 4, Distractors: true}, puzzle.Train)
	got := map[string]float64{}
	for i := range n {
		p := g.Puzzle(i)
		got[fmt.Sprint(len(p.Rules), " rules")] += 1.0 / n
		got[fmt.Sprint("target ", p.Target)] += 1.0 / n
		got[p.Rules[0].Along.String()] += 1.0 / n
	}
	want := map[string]float64{"1 rules": .67, "2 rules": .28, "3 rules": .04, "4 rules": .01, "rows": .5}
	for c := range puzzle.Candidates {
		want[fmt.Sprint("target ", c)] = .125
	}
	for name, share := range want {
		if math.Abs(got[name]-share) > 4*math.Sqrt(share*(1-share)/n) {
			t.Errorf("%s: %.3f of the puzzles, want %.3f", name, got[name], share)
		}
	}
}

func TestImpossibleSettingsAreRefused(t *testing.T) {
	for want, s := range map[string]puzzle.Settings{
		`unknown regime "Nutral"`: {Regime: "Nutral", MaxRules: 4},
		"1 to 4 rules, not 5":     {Regime: puzzle.Neutral, MaxRules: 5},
		"at least 2 rules":        {Regime: puzzle.HeldOutTriplePairs, MaxRules: 1},
	} {
		if _, err := puzzle.NewGenerator(s, puzzle.Train); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", s, err, want)
		}
	}
}

func BenchmarkPuzzle(b *testing.B) {
	for _, split := range []puzzle.Split{puzzle.Train, puzzle.Test} {
		b.Run(string(split), func(b *testing.B) {
			g := generator(b, puzzle.Settings{Regime: puzzle.Neutral, MaxRules: 4, Distractors: true}, split)
			for i := 0; b.Loop(); i++ {
				g.Puzzle(i)
			}
		})
	}
}
