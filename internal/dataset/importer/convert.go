package importer

import (
	"context"
	"errors"
	"fmt"

	"pgmbench.io/pgmbench/internal/dataset"
	"pgmbench.io/pgmbench/internal/dataset/npz"
	"pgmbench.io/pgmbench/internal/dataset/pack"
	"pgmbench.io/pgmbench/internal/parallel"
	"pgmbench.io/pgmbench/internal/puzzle"
	"pgmbench.io/pgmbench/internal/render"
)

// converted is a puzzle on its way from a file to a record.
type converted struct {
	member member
	who    identity
	file   npz.File
	pixels []byte
	record pack.Record

	scaler      *render.Scaler
	scalerSides [2]int
}

func (c *converted) convert(m member, regime puzzle.Regime, imageSize int) error {
	c.member = m
	data, err := m.read()
	if err == nil {
		c.who, err = identify(m.name)
	}
	if err == nil && c.who.regime != regime {
		err = fmt.Errorf("is of regime %s, not of the declared %s: an archive must hold one regime", c.who.regime, regime)
	}
	if err == nil {
		err = c.file.Decode(data)
	}
	if err != nil {
		return err
	}

	width, height := c.file.Width, c.file.Height
	if side := min(width, height); side < imageSize {
		return fmt.Errorf("has panels of %d×%d pixels: set the image size to %d or less", width, height, side)
	}
	if sides := [2]int{width, height}; sides != c.scalerSides {
		c.scaler, c.scalerSides = render.NewScaler(width, height, imageSize), sides
		c.pixels = make([]byte, puzzle.Panels*imageSize*imageSize)
	}
	for panel := range puzzle.Panels {
		c.scaler.Scale(c.pixels[panel*imageSize*imageSize:], c.file.Pixels[panel*width*height:])
	}
	c.file.Label.Configuration = c.who.configuration
	c.record.Encode(c.file.Label, c.pixels)
	return nil
}

// fill converts the inputs on all cores, and completes the pack.
func fill(ctx context.Context, w *pack.Writer, in inputs, m *pack.Manifest, progress Progress, report func(Progress)) error {
	var first string
	counts := dataset.Counts{}
	work := func(file member, c *converted) error {
		if err := c.convert(file, m.Regime, m.ImageSize); err != nil {
			return &InputError{fmt.Errorf("%s %w", file.name, err)}
		}
		return nil
	}
	err := parallel.Ordered(in.members(progress.TotalBytes), parallel.Depth(), work, func(c *converted) error {
		if first == "" {
			first, m.Kind, m.MetaBits = c.member.name, c.who.kind, c.file.MetaBits
		}
		progress.Puzzles++
		progress.Bytes += c.member.consumed
		switch {
		case c.who.kind != m.Kind || c.file.MetaBits != m.MetaBits:
			return &InputError{fmt.Errorf("%s is %s data with %d meta bits, but %s is %s data with %d",
				c.member.name, c.who.kind, c.file.MetaBits, first, m.Kind, m.MetaBits)}
		case progress.Puzzles > MaxPuzzles:
			return &InputError{fmt.Errorf("%s is past the limit of %d puzzles", c.member.name, MaxPuzzles)}
		}
		counts[c.who.split]++
		report(progress)
		return errors.Join(w.Add(c.who.split, c.who.key(), &c.record), context.Cause(ctx))
	})
	if err != nil {
		return err
	}
	for _, split := range puzzle.Splits {
		if counts[split] == 0 {
			return &InputError{fmt.Errorf("%s has no %s split: no puzzle's file has _%s in its name", in, split, split.OfficialName())}
		}
	}
	err = w.Finish(m)
	if conflict, ok := errors.AsType[*pack.ConflictError](err); ok {
		return &InputError{fmt.Errorf("%s has two different files for %s puzzle %d", in, conflict.Split, idOfKey(conflict.Key))}
	}
	return err
}
