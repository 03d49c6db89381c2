package puzzle

import "math/rand/v2"

// contextAttempts bounds the search for a context. About one in ten is refused, so the bound is not reached in practice.
const contextAttempts = 100

// draft holds the choices that all panels of one puzzle share.
type draft struct {
	rng       *rand.Rand
	rules     []Rule
	ruled     Set // of Attribute
	permitted values
	// members is the most values that a set relation puts in a panel.
	members int
	free    freeAttributes
}

func newDraft(rng *rand.Rand, rules []Rule, permitted values, distractors bool) draft {
	d := draft{rng: rng, rules: rules, permitted: permitted, members: between(rng, 3, 5)}
	for _, rule := range rules {
		d.ruled |= 1 << rule.Attribute
		if rule.Attribute.onShapes() && rule.Attribute != ShapeNumber {
			d.permitted[ShapeNumber] &^= SetOf(0) // an empty panel could not show this rule
		}
	}
	d.free = d.drawFreeAttributes(distractors)
	return d
}

// compose fills in the panels and the target, and reports whether it found a sound context.
// The candidates are final before the target is drawn, so they cannot give it away.
func (d *draft) compose(p *Puzzle) bool {
	candidates, possible := d.drawCandidates()
	for i := range candidates {
		p.Candidates()[i] = d.dress(&candidates[i])
	}
	p.Target = possible.pick(d.rng)

	for range contextAttempts {
		var matrix [ContextPanels + 1]values
		for _, rule := range d.rules {
			d.drawMatrix(rule, candidates[p.Target][rule.Attribute], &matrix)
		}
		for i := range ContextPanels {
			p.Panels[i] = d.dress(&matrix[i])
		}
		if !hasAccident(p) {
			return true
		}
	}
	return false
}
