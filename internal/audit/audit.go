// Package audit measures whether puzzles are sound, and whether their candidates give the answer away.
// It reads the panels with the solver, and takes no puzzle's word for its rules.
package audit

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"pgmbench.io/pgmbench/internal/parallel"
	"pgmbench.io/pgmbench/internal/puzzle"
	"pgmbench.io/pgmbench/internal/puzzle/solver"
	"pgmbench.io/pgmbench/internal/score"
)

// MaxCount is the most puzzles of a split that an audit reads. It holds them in memory.
const MaxCount = 200_000

// Source gives a puzzle. It must be safe for concurrent use.
type Source func(split puzzle.Split, index int) *puzzle.Puzzle

// Generated gives the generator's puzzles.
func Generated(settings puzzle.Settings) (Source, error) {
	generators := map[puzzle.Split]*puzzle.Generator{}
	for _, split := range puzzle.Splits {
		var err error
		if generators[split], err = puzzle.NewGenerator(settings, split); err != nil {
			return nil, err
		}
	}
	return func(split puzzle.Split, index int) *puzzle.Puzzle { return generators[split].Puzzle(index) }, nil
}

// Report is what an audit found.
type Report struct {
	Regime puzzle.Regime `json:"regime"`
	// Commonest, Rarest and Model are accuracies on the test split from the candidates alone, in percent.
	Commonest float64 `json:"commonest"`
	Rarest    float64 `json:"rarest"`
	Model     float64 `json:"model"`
	Limit     float64 `json:"limit"`
	// TargetsP is the chi-squared test's probability of targets at least this uneven, if they are uniform.
	TargetsP float64 `json:"targetsP"`
	// Unsound counts the puzzles of all splits that have any flaw.
	Unsound int      `json:"unsound"`
	Faults  []string `json:"faults"`
}

// Run audits the first count puzzles of each split.
func Run(ctx context.Context, regime puzzle.Regime, source Source, count int) (*Report, error) {
	r := &Report{Regime: regime, Limit: 15, Faults: []string{}}
	if regime == puzzle.Interpolation || regime == puzzle.Extrapolation {
		r.Limit = 20 // an attribute with four or five values has fewer than eight possible answers
	}
	found, err := survey(ctx, regime, source, count)
	if err != nil {
		return nil, err
	}
	r.Unsound = found.unsound
	for _, flaw := range flawOrder {
		if ids := found.flawed[flaw]; len(ids) > 0 {
			r.Faults = append(r.Faults, fmt.Sprintf("%d puzzles, such as %s, %s", len(ids), ids[0], flaw))
		}
	}

	const tooUneven = 1e-5
	if r.TargetsP = score.Round(uniformity(found.targets), 6); r.TargetsP < tooUneven {
		r.Faults = append(r.Faults, fmt.Sprintf("the targets are not uniform: %v", found.targets))
	}

	// The model learns from the training split, and also from further puzzles like the test's, which no real one could.
	test, further := found.lineups[puzzle.Test], make([]lineup, count)
	for i := range further {
		further[i] = lineupOf(source(puzzle.Test, count+i))
	}
	r.Commonest, r.Rarest = accuracy(test, votes(1)), accuracy(test, votes(-1))
	r.Model = max(accuracy(test, learn(found.lineups[puzzle.Train])), accuracy(test, learn(further)))
	margin := 3 * math.Sqrt(r.Limit*(100-r.Limit)/float64(count)) // so that a small sample raises no false alarm
	for i, name := range []string{"a vote for the commonest values", "a vote for the rarest values", "a model of the candidates"} {
		if got := []float64{r.Commonest, r.Rarest, r.Model}[i]; got > r.Limit+margin {
			r.Faults = append(r.Faults, fmt.Sprintf("%s scores %.1f%%, above the limit of %.0f%%", name, got, r.Limit))
		}
	}
	return r, ctx.Err()
}

type findings struct {
	flawed  map[flaw][]string
	unsound int
	targets [puzzle.Candidates]int
	lineups map[puzzle.Split][]lineup
}

func survey(ctx context.Context, regime puzzle.Regime, source Source, count int) (*findings, error) {
	type checked struct {
		*puzzle.Puzzle
		flaws []flaw
	}
	f := &findings{flawed: map[flaw][]string{}, lineups: map[puzzle.Split][]lineup{}}
	splitOf := map[[puzzle.ContextPanels]puzzle.Panel]puzzle.Split{}
	for _, split := range puzzle.Splits {
		check := func(span parallel.Span, all *[]checked) error {
			*all = (*all)[:0]
			for i := span.From; i < span.To; i++ {
				p := source(split, i)
				*all = append(*all, checked{p, flawsOf(p, regime, split)})
			}
			return ctx.Err()
		}
		err := parallel.Ordered(parallel.Spans(0, count, 256), parallel.Depth(), check, func(all *[]checked) error {
			for _, c := range *all {
				if first, seen := splitOf[*c.Context()]; !seen {
					splitOf[*c.Context()] = split
				} else if first != split {
					c.flaws = append(c.flaws, inTwoSplits)
				}
				for _, flaw := range c.flaws {
					f.flawed[flaw] = append(f.flawed[flaw], c.ID)
				}
				f.unsound += min(1, len(c.flaws))
				f.targets[c.Target]++
				f.lineups[split] = append(f.lineups[split], lineupOf(c.Puzzle))
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return f, nil
}

// flaw completes the sentence "These puzzles ...".
type flaw string

const (
	notOneAnswer flaw = "do not have the target as their one answer"
	accidental   flaw = "have a candidate that completes an accidental rule"
	settledByOne flaw = "are settled by one of their several rules"
	repeated     flaw = "have two candidates that are the same"
	leaks        flaw = "show rules or values that belong to another split"
	inTwoSplits  flaw = "are in two splits"
)

var flawOrder = []flaw{notOneAnswer, accidental, settledByOne, repeated, leaks, inTwoSplits}

func flawsOf(p *puzzle.Puzzle, regime puzzle.Regime, split puzzle.Split) []flaw {
	has := map[flaw]bool{}
	var anywhere puzzle.Structure
	var completed [puzzle.Candidates]puzzle.Structure
	for c, panel := range p.Candidates() {
		completed[c] = solver.Triples(p, c)
		anywhere |= completed[c]
		has[repeated] = has[repeated] || slices.Index(p.Candidates()[:], panel) != c
	}
	shown := completed[p.Target]
	completing := func(s puzzle.Structure) (n int) {
		for _, other := range completed {
			if other&s == s {
				n++
			}
		}
		return n
	}
	has[notOneAnswer] = shown&p.Triples() != p.Triples() || completing(p.Triples()) != 1
	has[accidental] = anywhere&^p.Triples() != 0
	for triple := range shown.All() {
		has[settledByOne] = has[settledByOne] || shown.Len() > 1 && completing(puzzle.StructureOf(triple)) < 2
	}
	has[leaks] = !regime.Admits(split, shown)
	for _, panel := range p.Panels {
		for _, a := range attributes {
			has[leaks] = has[leaks] || panel.Values(a)&^regime.Permitted(split, a) != 0
		}
	}
	return slices.DeleteFunc(slices.Clone(flawOrder), func(f flaw) bool { return !has[f] })
}

func uniformity(counts [puzzle.Candidates]int) float64 {
	var total, squares float64
	for _, n := range counts {
		total, squares = total+float64(n), squares+float64(n)*float64(n)
	}
	return distuv.ChiSquared{K: puzzle.Candidates - 1}.Survival(squares*puzzle.Candidates/total - total)
}
