// Package score counts right answers, overall and in the groups that the paper analyses.
package score

import (
	"math"
	"slices"
	"strconv"

	"pgmbench.io/pgmbench/api/v1alpha1"
	"pgmbench.io/pgmbench/internal/dataset"
	"pgmbench.io/pgmbench/internal/puzzle"
)

// Count is right answers and all answers.
type Count [2]int

// Correct is the number of right answers.
func (c Count) Correct() int { return c[0] }

// Total is the number of answers.
func (c Count) Total() int { return c[1] }

// Score is the count as the API shows it.
func (c Count) Score() v1alpha1.Score {
	return v1alpha1.Score{Accuracy: Round(100*float64(c[0])/float64(max(c[1], 1)), 2), Correct: c[0], Total: c[1]}
}

func (c *Count) add(right bool) {
	if c[1]++; right {
		c[0]++
	}
}

// Round keeps the given number of decimals.
func Round(x float64, decimals int) float64 {
	scale := math.Pow10(decimals)
	return math.Round(x*scale)/scale + 0 // adding 0 turns -0 into 0
}

// Prediction is a model's answer to a puzzle.
type Prediction struct {
	Answer int
	// Meta counts only if HasMeta is set.
	Meta    puzzle.Set
	HasMeta bool
}

// Tally counts the answers to a split. The zero value is empty.
type Tally struct {
	All Count
	// Groups has a count for each group, in a fixed order that is part of the result's format.
	Groups [groupCount]Count
}

// Add counts one answer.
func (t *Tally) Add(label dataset.Label, p Prediction) {
	a := answered{label, p, p.Answer == int(label.Target)}
	t.All.add(a.right)
	for i, g := range groups {
		if member, right := g.judge(&a); member {
			t.Groups[i].add(right)
		}
	}
}

// Breakdowns names the groups that have any puzzles.
func (t *Tally) Breakdowns() map[string]v1alpha1.Breakdown {
	all := map[string]v1alpha1.Breakdown{}
	for i, g := range groups {
		if t.Groups[i].Total() == 0 {
			continue
		}
		if all[g.dimension] == nil {
			all[g.dimension] = v1alpha1.Breakdown{}
		}
		all[g.dimension][g.name] = t.Groups[i].Score()
	}
	return all
}

// Dimensions lists the keys of Breakdowns, in the order in which to show them.
func Dimensions() (names []string) {
	for _, g := range groups {
		if !slices.Contains(names, g.dimension) {
			names = append(names, g.dimension)
		}
	}
	return names
}

type answered struct {
	label      dataset.Label
	prediction Prediction
	right      bool
}

type group struct {
	dimension, name string
	judge           func(*answered) (member, right bool)
}

const groupCount = 76

// metaParts divide PGM's meta-target.
var metaParts = []struct {
	name, oneRule string
	bits          puzzle.Set
}{
	{"relation", "oneRuleRelation", puzzle.SetOf(7, 8, 9, 10, 11)},
	{"object", "oneRuleObject", puzzle.SetOf(0, 1)},
	{"attribute", "oneRuleAttribute", puzzle.SetOf(2, 3, 4, 5, 6)},
}

var groups = [groupCount]group(slices.Concat(puzzleGroups(), metaGroups()))

func puzzleGroups() (all []group) {
	add := func(dimension, name string, member func(*dataset.Label) bool) {
		all = append(all, group{dimension, name, func(a *answered) (bool, bool) { return member(&a.label), a.right }})
	}
	for _, part := range metaParts {
		for bit := range part.bits.All() {
			add(part.name, puzzle.MetaNames[bit], func(l *dataset.Label) bool { return l.Rules != 0 && l.Meta.Has(bit) })
			add(part.oneRule, puzzle.MetaNames[bit], func(l *dataset.Label) bool { return l.Rules.Len() == 1 && l.Meta.Has(bit) })
		}
	}
	for _, triple := range puzzle.Triples {
		alone := puzzle.StructureOf(triple)
		add("triple", triple.String(), func(l *dataset.Label) bool { return l.Rules&alone != 0 })
	}
	for n := 1; n <= puzzle.MaxRules; n++ {
		add("rules", strconv.Itoa(n), func(l *dataset.Label) bool { return l.Rules.Len() == n })
	}
	for i, name := range dataset.Configurations {
		add("configuration", name, func(l *dataset.Label) bool { return int(l.Configuration) == i+1 })
	}
	return all
}

func metaGroups() (all []group) {
	add := func(name string, bits puzzle.Set, needsRules bool) {
		applies := func(a *answered) bool { return a.prediction.HasMeta && (!needsRules || a.label.Rules != 0) }
		agrees := func(a *answered) bool { return (a.prediction.Meta^a.label.Meta)&bits == 0 }
		all = append(all,
			group{"meta", name, func(a *answered) (bool, bool) { return applies(a), agrees(a) }},
			group{"metaRight", name, func(a *answered) (bool, bool) { return applies(a) && agrees(a), a.right }},
			group{"metaWrong", name, func(a *answered) (bool, bool) { return applies(a) && !agrees(a), a.right }},
		)
	}
	for _, part := range metaParts {
		add(part.name, part.bits, true)
	}
	add("all", math.MaxUint16, false)
	return all
}
