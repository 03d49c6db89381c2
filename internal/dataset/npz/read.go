// Package npz reads and writes single puzzles in the file format of the official PGM and RAVEN datasets.
package npz

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/klauspost/compress/zip"

	"pgmbench.io/pgmbench/internal/dataset"
	"pgmbench.io/pgmbench/internal/puzzle"
)

// Limits, well above the official files' 3.3 MB unpacked and 160 pixels.
const (
	MaxFileBytes = 8 << 20
	MaxSide      = 256
	maxArrays    = 64
	maxMetaBits  = 16
)

// File is a decoded puzzle.
type File struct {
	// Pixels holds the panels one after another, each row by row.
	Pixels        []byte
	Width, Height int
	Order         Order
	Label         dataset.Label
	// MetaBits is 0 if the file has no meta-target.
	MetaBits int
}

// Decode reads the bytes of a .npz file. It reuses the space of f.Pixels.
func (f *File) Decode(data []byte) error {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return fmt.Errorf("is cut off, or is not a .npz file: %w", err)
	}
	if len(archive.File) > maxArrays {
		return fmt.Errorf("holds %d arrays; the limit is %d", len(archive.File), maxArrays)
	}
	*f = File{Pixels: f.Pixels}
	missing := []string{"image", "target"}
	for _, member := range archive.File {
		name := strings.TrimSuffix(member.Name, ".npy")
		if err := f.decodeArray(name, member); err != nil {
			return fmt.Errorf("array %.40q %w", name, err)
		}
		missing = slices.DeleteFunc(missing, func(needed string) bool { return needed == name })
	}
	if len(missing) > 0 {
		return fmt.Errorf("has no array %q", missing[0])
	}
	if f.MetaBits == 0 && f.Label.Rules != 0 {
		f.MetaBits, f.Label.Meta = len(puzzle.MetaNames), f.Label.Rules.Meta()
	}
	return nil
}

func (f *File) decodeArray(name string, member *zip.File) error {
	r, err := member.Open()
	if err != nil {
		return fmt.Errorf("cannot be opened: %w", err)
	}
	defer r.Close()
	h, err := readHeader(r)
	if err != nil {
		return err
	}
	var set func([]byte) error
	switch {
	case name == "image":
		if err = f.setShape(h.shape); err == nil {
			f.Pixels, err = h.readBytes(r, f.Pixels)
		}
		if err == nil {
			err = f.settleOrder(h.shape[0] != puzzle.Panels)
		}
		return err
	case name == "target":
		set = f.setTarget
	case name == "meta_target":
		set = f.setMeta
	case name == "relation_structure_encoded", name == "meta_matrix" && slices.Equal(h.shape, encodedShape):
		set = f.setRules
	default:
		return nil
	}
	values, err := h.readBytes(r, nil)
	if err != nil {
		return err
	}
	return set(values)
}

var encodedShape = []int{puzzle.MaxRules, len(puzzle.MetaNames)}

func (f *File) setShape(shape []int) error {
	switch {
	case len(shape) == 3 && shape[0] == puzzle.Panels:
		f.Height, f.Width = shape[1], shape[2]
	case len(shape) == 3 && shape[2] == puzzle.Panels:
		f.Height, f.Width = shape[0], shape[1]
	default:
		return fmt.Errorf("has shape %v, not (16, height, width)", shape)
	}
	if min(f.Width, f.Height) < 1 || max(f.Width, f.Height) > MaxSide {
		return fmt.Errorf("has shape %v; a panel's side is at most %d", shape, MaxSide)
	}
	return nil
}

func (f *File) setTarget(values []byte) error {
	if len(values) != 1 || values[0] >= puzzle.Candidates {
		return fmt.Errorf("is %v, not one number from 0 to %d", values[:min(len(values), 8)], puzzle.Candidates-1)
	}
	f.Label.Target = values[0]
	return nil
}

func (f *File) setMeta(values []byte) (err error) {
	f.MetaBits = len(values)
	f.Label.Meta, err = bitsOf(values)
	return err
}

func (f *File) setRules(values []byte) error {
	for row := range slices.Chunk(values, len(puzzle.MetaNames)) {
		bits, err := bitsOf(row)
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(puzzle.Triples, func(t puzzle.Triple) bool { return t.Meta() == bits }); i >= 0 {
			f.Label.Rules |= puzzle.StructureOf(puzzle.Triples[i])
		} else if bits != 0 {
			return fmt.Errorf("has the row %v, which is none of the %d triples", row, len(puzzle.Triples))
		}
	}
	if f.Label.Rules.Len() > puzzle.MaxRules {
		return fmt.Errorf("has more than %d rules", puzzle.MaxRules)
	}
	return nil
}

func bitsOf(values []byte) (bits puzzle.Set, err error) {
	if len(values) > maxMetaBits {
		return 0, fmt.Errorf("has %d bits; the limit is %d", len(values), maxMetaBits)
	}
	for i, v := range values {
		if v > 1 {
			return 0, errors.New("has a value other than 0 and 1")
		}
		bits |= puzzle.Set(v) << i
	}
	return bits, nil
}
