package puzzle

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"slices"
	"strconv"
)

// Version names the generator. Any change to a generated puzzle or to its pixels needs a new one.
const Version = 1

// Settings decide every puzzle of a dataset.
type Settings struct {
	Regime      Regime
	Seed        int64
	MaxRules    int
	Distractors bool
}

// Generator makes the puzzles of one split. It is safe for concurrent use.
type Generator struct {
	split       Split
	distractors bool
	permitted   values
	structures  catalogue
	key         [sha256.Size]byte
	idPrefix    string
}

// NewGenerator checks that the settings allow a dataset, and prepares one split of it.
func NewGenerator(s Settings, split Split) (*Generator, error) {
	switch {
	case !slices.Contains(Regimes, s.Regime):
		return nil, fmt.Errorf("unknown regime %q: choose from %v", s.Regime, Regimes)
	case !slices.Contains(Splits, split):
		return nil, fmt.Errorf("unknown split %q: choose from %v", split, Splits)
	case s.MaxRules < 1 || s.MaxRules > MaxRules:
		return nil, fmt.Errorf("a puzzle has 1 to %d rules, not %d", MaxRules, s.MaxRules)
	case !slices.Contains(RegimesWith(s.MaxRules), s.Regime):
		return nil, fmt.Errorf("regime %s holds out pairs, so it needs at least 2 rules a puzzle", s.Regime)
	}
	g := &Generator{
		split:       split,
		distractors: s.Distractors,
		structures:  newCatalogue(func(t Structure) bool { return t.Len() <= s.MaxRules && s.Regime.Admits(split, t) }),
		key:         sha256.Sum256(fmt.Appendln(nil, Version, s.Regime, split, s.Seed, s.MaxRules, s.Distractors)),
		idPrefix:    s.Regime.FilePrefix(split),
	}
	for a := range attributeCount {
		g.permitted[a] = s.Regime.Permitted(split, a)
	}
	return g, nil
}

// Puzzle makes the puzzle with this index: always the same one, whatever was asked for before.
func (g *Generator) Puzzle(index int) *Puzzle {
	seed := sha256.Sum256(binary.LittleEndian.AppendUint64(g.key[:], uint64(index)))
	rng := rand.New(rand.NewPCG(binary.LittleEndian.Uint64(seed[:]), binary.LittleEndian.Uint64(seed[8:])))
	p := &Puzzle{ID: g.idPrefix + strconv.Itoa(index), Rules: g.structures.draw(rng)}
	for {
		d := newDraft(rng, p.Rules, g.permitted, g.distractors)
		if d.compose(p) && splitOf(p.Context()) == g.split {
			return p
		}
	}
}

// splitOf gives every possible context to exactly one split, so that no puzzle is ever in two.
func splitOf(context *[ContextPanels]Panel) Split {
	var sum uint32
	for i := range context {
		var buffer [2*2 + 3*Cells + Strokes]byte
		panel := &context[i]
		bytes := binary.LittleEndian.AppendUint32(buffer[:0], uint32(panel.Filled)<<16|uint32(panel.Lines))
		for _, shape := range panel.Shapes {
			bytes = append(bytes, byte(shape.Type), shape.Size, shape.Color)
		}
		sum = crc32.Update(sum, castagnoli, append(bytes, panel.LineColors[:]...))
	}
	// A checksum is linear in its input. The product's top bits are not, so no simple feature tells the split.
	const goldenRatio = 0x9e3779b1
	return [...]Split{Train, Train, Validation, Test}[sum*goldenRatio>>30]
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)
