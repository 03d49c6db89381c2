// Package dataset puts generated and imported puzzles behind one interface, and reads them in batches.
package dataset

import (
	"crypto/sha256"
	"fmt"

	"pgmbench.io/pgmbench/internal/puzzle"
)

// Kind says where a dataset's puzzles come from.
type Kind string

// The kinds of data.
const (
	Generated Kind = "generated"
	PGM       Kind = "pgm"
	RAVEN     Kind = "raven"
)

// Configurations are RAVEN's layouts, by the names of their folders.
var Configurations = []string{
	"center_single", "distribute_four", "distribute_nine", "left_center_single_right_center_single",
	"up_center_single_down_center_single", "in_center_single_out_center_single", "in_distribute_four_out_center_single",
}

// Label is what is known of a puzzle besides its pixels.
type Label struct {
	Target uint8
	// Configuration is 1 plus a place in Configurations, or 0.
	Configuration uint8
	Meta          puzzle.Set
	// Rules is empty where they are not known.
	Rules puzzle.Structure
}

// LabelOf gives a symbolic puzzle's label.
func LabelOf(p *puzzle.Puzzle) Label {
	rules := p.Triples()
	return Label{Target: uint8(p.Target), Meta: rules.Meta(), Rules: rules}
}

// Layout is the shape that all puzzles of a dataset have.
type Layout struct {
	ImageSize int `json:"imageSize"`
	MetaBits  int `json:"metaBits"`
}

// PixelBytes is the size of a puzzle's panels.
func (l Layout) PixelBytes() int { return puzzle.Panels * l.ImageSize * l.ImageSize }

// RecordBytes is the size of a raw record: the pixels, a byte for the target, and a byte for each meta bit.
func (l Layout) RecordBytes() int { return l.PixelBytes() + 1 + l.MetaBits }

// Source is one split, with random access. It is safe for concurrent use.
type Source interface {
	Len() int
	Layout() Layout
	// Read writes a puzzle's panels to pixels, which holds Layout().PixelBytes().
	Read(index int, pixels []byte) (Label, error)
	// Digest is equal for two sources only if they hold the same puzzles in the same order.
	Digest() ([]byte, error)
}

// Dataset is the three splits of a regime.
type Dataset struct {
	Kind   Kind
	Splits map[puzzle.Split]Source
}

// Counts holds a number of puzzles for each split.
type Counts map[puzzle.Split]int

// Layout is the shape of the puzzles.
func (d *Dataset) Layout() Layout { return d.Splits[puzzle.Train].Layout() }

// Fingerprint is the kind and a short hash of all three splits.
func (d *Dataset) Fingerprint() (string, error) {
	var digests []byte
	for _, split := range puzzle.Splits {
		digest, err := d.Splits[split].Digest()
		if err != nil {
			return "", err
		}
		digests = append(digests, digest...)
	}
	sum := sha256.Sum256(digests)
	return fmt.Sprintf("%s:%x", d.Kind, sum[:8]), nil
}
