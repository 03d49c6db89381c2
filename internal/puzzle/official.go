package puzzle

var officialRegimes = map[Regime]string{
	Neutral:               "neutral",
	Interpolation:         "interpolation",
	Extrapolation:         "extrapolation",
	HeldOutShapeColor:     "attrs.shape.color",
	HeldOutLineType:       "attrs.line.type",
	HeldOutTriples:        "attr.rels",
	HeldOutTriplePairs:    "attr.rel.pairs",
	HeldOutAttributePairs: "attrs.pairs",
}

// OfficialName is the regime's name in the official files.
func (r Regime) OfficialName() string { return officialRegimes[r] }

// OfficialName is the split's name in the official files.
func (s Split) OfficialName() string {
	if s == Validation {
		return "val"
	}
	return string(s)
}

// FilePrefix is how the names of the split's files begin, in the official scheme that existing loaders expect.
func (r Regime) FilePrefix(split Split) string {
	return "PGM_" + r.OfficialName() + "_" + split.OfficialName() + "_"
}
