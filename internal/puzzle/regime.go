package puzzle

import "slices"

// Regime is one of the paper's ways to make the test split differ from the training split.
type Regime string

// The eight regimes.
const (
	Neutral               Regime = "Neutral"
	Interpolation         Regime = "Interpolation"
	Extrapolation         Regime = "Extrapolation"
	HeldOutShapeColor     Regime = "HeldOutShapeColor"
	HeldOutLineType       Regime = "HeldOutLineType"
	HeldOutTriples        Regime = "HeldOutTriples"
	HeldOutTriplePairs    Regime = "HeldOutTriplePairs"
	HeldOutAttributePairs Regime = "HeldOutAttributePairs"
)

// Regimes lists all regimes.
var Regimes = []Regime{
	Neutral, Interpolation, Extrapolation, HeldOutShapeColor, HeldOutLineType,
	HeldOutTriples, HeldOutTriplePairs, HeldOutAttributePairs,
}

// RegimesWith lists the regimes that are possible with at most so many rules in a puzzle.
func RegimesWith(maxRules int) []Regime {
	return slices.DeleteFunc(slices.Clone(Regimes), func(r Regime) bool {
		return maxRules < 2 && (r == HeldOutTriplePairs || r == HeldOutAttributePairs)
	})
}

// Split is a part of a dataset. Validation follows the training distribution.
type Split string

// The three splits.
const (
	Train      Split = "train"
	Validation Split = "validation"
	Test       Split = "test"
)

// Splits lists all splits.
var Splits = []Split{Train, Validation, Test}

// orderedAttributes are the ones whose values Interpolation and Extrapolation divide.
var orderedAttributes = SetOf(int(ShapeSize), int(ShapeColor), int(LineColor))

// Admits reports whether a puzzle with these triples belongs in the split.
func (r Regime) Admits(split Split, s Structure) bool {
	var heldOut bool
	switch r {
	case Neutral:
		return true
	case Interpolation, Extrapolation:
		return s.ruled()&orderedAttributes != 0
	case HeldOutShapeColor:
		heldOut = s.ruled().Has(int(ShapeColor))
	case HeldOutLineType:
		heldOut = s.ruled().Has(int(LineType))
	case HeldOutTriples:
		heldOut = s&heldOutTriples != 0
	case HeldOutTriplePairs:
		heldOut = slices.ContainsFunc(heldOutTriplePairs, func(pair Structure) bool { return s&pair == pair })
	case HeldOutAttributePairs:
		if s.Len() < 2 {
			return false
		}
		heldOut = slices.ContainsFunc(heldOutAttributePairs, func(pair Set) bool { return s.ruled()&pair == pair })
	}
	return heldOut == (split == Test)
}

// Permitted gives the values that an attribute may take in the split, ruled or not.
func (r Regime) Permitted(split Split, a Attribute) Set {
	all := below(attributes[a].values)
	trained, divides := trainingValues[r]
	switch {
	case !divides || !orderedAttributes.Has(int(a)):
		return all
	case split == Test:
		return all &^ trained
	default:
		return all & trained
	}
}

var trainingValues = map[Regime]Set{
	Interpolation: SetOf(0, 2, 4, 6, 8),
	Extrapolation: SetOf(0, 1, 2, 3, 4),
}
