package score

import (
	"fmt"
	"testing"

	"pgmbench.io/pgmbench/internal/dataset"
	"pgmbench.io/pgmbench/internal/puzzle"
)

func TestBreakdowns(t *testing.T) {
	label := func(triples ...puzzle.Triple) dataset.Label {
		rules := puzzle.StructureOf(triples...)
		return dataset.Label{Target: 3, Rules: rules, Meta: rules.Meta()}
	}
	sizeXOR, lineOR := puzzle.Triple{Attribute: puzzle.ShapeSize, Relation: puzzle.XOR}, puzzle.Triple{Attribute: puzzle.LineType, Relation: puzzle.OR}
	var tally Tally
	tally.Add(label(sizeXOR), Prediction{Answer: 3, HasMeta: true, Meta: sizeXOR.Meta()})
	tally.Add(label(sizeXOR, lineOR), Prediction{Answer: 0, HasMeta: true, Meta: puzzle.SetOf(0, 1)})
	tally.Add(dataset.Label{Target: 1, Configuration: 2}, Prediction{Answer: 1})

	got := map[string]map[string]string{}
	for dimension, groups := range tally.Groups().Breakdowns() {
		got[dimension] = map[string]string{}
		for name, s := range groups {
			got[dimension][name] = fmt.Sprint(s.Correct, "/", s.Total)
		}
	}
	want := map[string]map[string]string{
		"relation": {"XOR": "1/2", "OR": "0/1"}, "object": {"shape": "1/2", "line": "0/1"}, "attribute": {"size": "1/2", "type": "0/1"},
		"oneRuleRelation": {"XOR": "1/1"}, "oneRuleObject": {"shape": "1/1"}, "oneRuleAttribute": {"size": "1/1"},
		"triple": {"shape size XOR": "1/2", "line type OR": "0/1"}, "rules": {"1": "1/1", "2": "0/1"}, "configuration": {"distribute_four": "1/1"},
		"meta":      {"object": "2/2", "attribute": "1/2", "relation": "1/2", "all": "1/2"},
		"metaRight": {"object": "1/2", "attribute": "1/1", "relation": "1/1", "all": "1/1"},
		"metaWrong": {"attribute": "0/1", "relation": "0/1", "all": "0/1"},
	}
	if fmt.Sprint(got) != fmt.Sprint(want) || tally.All != (Count{2, 3}) {
		t.Errorf("got %v of %v,\nwant %v", got, tally.All, want)
	}
}

func TestAPercentageIsRoundedOnce(t *testing.T) {
	// By way of two decimals, the first would be 45.9. As a float, the second is just below its half.
	for count, want := range map[Count]float64{{45846, 100_000}: 45.8, {23, 2000}: 1.2} {
		if got := count.Percent(1); got != want {
			t.Errorf("%v gives %v, want %v", count, got, want)
		}
	}
}
