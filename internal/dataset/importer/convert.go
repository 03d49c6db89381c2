package importer

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/cespare/xxhash/v2"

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
	// isCopy says that the same file has come before, so nothing was converted.
	isCopy bool

	scaler      *render.Scaler
	scalerSides [2]int
}

// copies knows the files that have come, so that an archive and its unpacked folder are not both converted.
type copies struct {
	mutex sync.Mutex
	sums  map[uint64]struct{}
}

func (c *copies) hasCome(who identity, data []byte) bool {
	sum := xxhash.Sum64String(fmt.Sprint(who, xxhash.Sum64(data)))
	c.mutex.Lock()
	defer c.mutex.Unlock()
	_, has := c.sums[sum]
	c.sums[sum] = struct{}{}
	return has
}

func (c *converted) convert(m member, regime puzzle.Regime, imageSize int, earlier *copies) error {
	c.member = m
	data, err := m.read()
	if err == nil {
		c.who, err = identify(m.name)
	}
	if err == nil && c.who.regime != regime {
		err = fmt.Errorf("is of regime %s, not of the declared %s: an archive must hold one regime", c.who.regime, regime)
	}
	if err != nil {
		return err
	}
	if c.isCopy = earlier.hasCome(c.who, data); c.isCopy {
		return nil
	}
	if err := c.file.Decode(data); err != nil {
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

// fill converts the inputs on all cores, to a pack in a new folder. Some of its splits may be empty.
func fill(ctx context.Context, dir string, in inputs, m *pack.Manifest, report func(Progress)) (err error) {
	w, err := pack.Create(dir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, w.Close()) }()
	var first string
	storedIn := map[npz.Order]string{}
	progress, earlier := Progress{TotalBytes: in.totalBytes}, &copies{sums: map[uint64]struct{}{}}
	work := func(file member, c *converted) error {
		if err := c.convert(file, m.Regime, m.ImageSize, earlier); err != nil {
			return &InputError{fmt.Errorf("%s %w", file.name, err)}
		}
		return nil
	}
	err = parallel.Ordered(in.members(), parallel.Depth(), work, func(c *converted) error {
		if progress.Bytes += c.member.consumed; c.isCopy {
			report(progress)
			return context.Cause(ctx)
		}
		if first == "" {
			first, m.Kind, m.MetaBits = c.member.name, c.who.kind, c.file.MetaBits
		}
		progress.Puzzles++
		storedIn[c.file.Order] = c.member.name
		switch {
		case storedIn[npz.Official] != "" && storedIn[npz.PanelsLast] != "": // one of the two may be misread
			return &InputError{fmt.Errorf("%s truly has its pixels as (H, W, 16), but %s seems only to declare that, as official files do: "+
				"save the images as (16, H, W)", storedIn[npz.PanelsLast], storedIn[npz.Official])}
		case c.who.kind != m.Kind || c.file.MetaBits != m.MetaBits:
			return &InputError{fmt.Errorf("%s is %s data with %d meta bits, but %s is %s data with %d",
				c.member.name, c.who.kind, c.file.MetaBits, first, m.Kind, m.MetaBits)}
		case progress.Puzzles > MaxPuzzles:
			return &InputError{fmt.Errorf("%s is past the limit of %d puzzles", c.member.name, MaxPuzzles)}
		}
		report(progress)
		return errors.Join(w.Add(c.who.split, c.who.key(), &c.record), context.Cause(ctx))
	})
	if err != nil {
		return err
	}
	err = w.Finish(m)
	if conflict, ok := errors.AsType[*pack.ConflictError](err); ok {
		return &InputError{fmt.Errorf("%s has two different files for %s puzzle %d", in, conflict.Split, idOfKey(conflict.Key))}
	}
	return err
}
