package puzzle

// freeAttributes says what the attributes without a rule do.
type freeAttributes struct {
	// constant has the value of each attribute that is the same in all panels, and is empty for the random ones.
	constant values
	// cellOrder, without distractors, is the order in which every panel fills its cells.
	cellOrder []int
}

func (d *draft) drawFreeAttributes(distractors bool) freeAttributes {
	var free freeAttributes
	for a := range attributeCount {
		if d.ruled.Has(int(a)) || a == ShapePosition || distractors && d.rng.IntN(2) == 0 {
			continue
		}
		switch a {
		case ShapeNumber:
			free.constant[a] = 1 << (d.mostValuesShown(true) + d.rng.IntN(3))
		case LineType:
			free.constant[a] = d.permitted[a].sample(d.rng, d.mostValuesShown(false)+d.rng.IntN(2))
		default:
			free.constant[a] = d.permitted[a].sample(d.rng, 1)
		}
	}
	if !distractors {
		free.cellOrder = d.rng.Perm(Cells)
	}
	return free
}

// mostValuesShown is how many shapes, or lines, are enough to show any value that the rules may ask for.
func (d *draft) mostValuesShown(onShapes bool) int {
	most := 1
	for _, rule := range d.rules {
		switch {
		case rule.Attribute.onShapes() != onShapes:
		case rule.Relation.onSets():
			most = d.members
		case len(d.rules) == 1 && d.permitted[rule.Attribute].Len() < Candidates:
			most = 2 // see drawOptions
		}
	}
	return most
}

// dress makes a panel that has the given values of the ruled attributes.
func (d *draft) dress(ruled *values) Panel {
	fixed := d.free.constant
	for a := range d.ruled.All() {
		fixed[a] = ruled[a]
	}
	p := Panel{Filled: d.drawCells(&fixed), Lines: fixed[LineType]}
	if p.Lines == 0 {
		p.Lines = d.permitted[LineType].sample(d.rng, between(d.rng, max(1, fixed[LineColor].Len()), Strokes))
	}

	types := d.spread(ShapeType, &fixed, p.Filled)
	sizes := d.spread(ShapeSize, &fixed, p.Filled)
	colors := d.spread(ShapeColor, &fixed, p.Filled)
	for cell := range p.Filled.All() {
		p.Shapes[cell] = Shape{Figure(types[cell]), sizes[cell], colors[cell]}
	}
	lineColors := d.spread(LineColor, &fixed, p.Lines)
	p.LineColors = [Strokes]uint8(lineColors[:Strokes])
	return p
}

func (d *draft) drawCells(fixed *values) Set {
	if fixed[ShapePosition] != 0 {
		return fixed[ShapePosition]
	}
	count := fixed[ShapeNumber].lowest()
	if fixed[ShapeNumber] == 0 {
		least := d.permitted[ShapeNumber].lowest()
		for _, a := range [...]Attribute{ShapeType, ShapeSize, ShapeColor} {
			if d.ruled.Has(int(a)) {
				least = max(least, fixed[a].Len())
			}
		}
		count = between(d.rng, least, Cells)
	}
	if d.free.cellOrder != nil {
		return SetOf(d.free.cellOrder[:count]...)
	}
	return below(Cells).sample(d.rng, count)
}

// spread gives each place a value: each of the attribute's fixed values at least once, or else any permitted ones.
func (d *draft) spread(a Attribute, fixed *values, places Set) (byPlace [Cells]uint8) {
	choices := fixed[a]
	switch choices.Len() {
	case 0:
		choices = d.permitted[a]
	case 1:
		for place := range places.All() {
			byPlace[place] = uint8(choices.lowest())
		}
		return byPlace
	default:
		for value := range choices.All() {
			place := places.pick(d.rng)
			byPlace[place] = uint8(value)
			places &^= 1 << place
		}
	}
	for place := range places.All() {
		byPlace[place] = uint8(choices.pick(d.rng))
	}
	return byPlace
}
