package dataset

import (
	"crypto/sha256"
	"fmt"

	"pgmbench.io/pgmbench/internal/puzzle"
	"pgmbench.io/pgmbench/internal/render"
)

// digestedPuzzles is how many puzzles stand for a generated split. The settings decide the rest, but a generator that
// changed without a new version would show in these.
const digestedPuzzles = 64

// Generate gives a dataset whose puzzles are drawn when they are read.
func Generate(settings puzzle.Settings, imageSize int, counts Counts) (*Dataset, error) {
	renderer, err := render.New(imageSize)
	if err != nil {
		return nil, err
	}
	d := &Dataset{Kind: Generated, Splits: map[puzzle.Split]Source{}}
	for _, split := range puzzle.Splits {
		generator, err := puzzle.NewGenerator(settings, split)
		if err != nil {
			return nil, err
		}
		d.Splits[split] = &generated{generator, renderer, Layout{imageSize, len(puzzle.MetaNames)}, counts[split]}
	}
	return d, nil
}

type generated struct {
	generator *puzzle.Generator
	renderer  *render.Renderer
	layout    Layout
	count     int
}

func (g *generated) Len() int       { return g.count }
func (g *generated) Layout() Layout { return g.layout }

func (g *generated) Read(index int, pixels []byte) (Label, error) {
	p := g.generator.Puzzle(index)
	g.renderer.Draw(pixels, p)
	return LabelOf(p), nil
}

func (g *generated) Digest() ([]byte, error) {
	hash := sha256.New()
	fmt.Fprintln(hash, puzzle.Version, g.count)
	err := ReadBatches(g, InOrder(min(g.count, digestedPuzzles), digestedPuzzles), func(b *Batch) error {
		_, err := hash.Write(b.Records)
		return err
	})
	return hash.Sum(nil), err
}
