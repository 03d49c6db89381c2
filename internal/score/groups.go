package score

import (
	"math"
	"slices"
	"strconv"

	"pgmbench.io/pgmbench/internal/dataset"
	"pgmbench.io/pgmbench/internal/puzzle"
)

// Dimensions lists the keys of Breakdowns, in the order in which to show them.
func Dimensions() (names []string) {
	for _, g := range groups {
		if !slices.Contains(names, g.dimension) {
			names = append(names, g.dimension)
		}
	}
	return names
}

// AllGroups yields the dimension and the name of every group.
func AllGroups(yield func(dimension, name string) bool) {
	for _, g := range groups {
		if !yield(g.dimension, g.name) {
			return
		}
	}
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

// metaParts divide PGM's meta-target.
var metaParts = []struct {
	name, oneRule string
	bits          puzzle.Set
}{
	{"relation", "oneRuleRelation", puzzle.SetOf(7, 8, 9, 10, 11)},
	{"object", "oneRuleObject", puzzle.SetOf(0, 1)},
	{"attribute", "oneRuleAttribute", puzzle.SetOf(2, 3, 4, 5, 6)},
}

var groups = slices.Concat(puzzleGroups(), metaGroups())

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
		agrees := func(a *answered) bool { return !a.prediction.MetaMissing && (a.prediction.Meta^a.label.Meta)&bits == 0 }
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
