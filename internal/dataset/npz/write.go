package npz

import (
	"io"
	"slices"

	"github.com/klauspost/compress/zip"

	"pgmbench.io/pgmbench/internal/dataset"
	"pgmbench.io/pgmbench/internal/puzzle"
)

// Write stores a puzzle with the keys, types and shapes of the official PGM files.
func Write(w io.Writer, pixels []byte, imageSize int, label dataset.Label) error {
	triples := slices.Collect(label.Rules.All())
	encoded := make([]byte, 0, puzzle.MaxRules*len(puzzle.MetaNames))
	for _, t := range triples {
		encoded = appendBits(encoded, t.Meta())
	}
	archive := zip.NewWriter(w)
	for _, array := range []struct {
		name  string
		write func(io.Writer) error
	}{
		{"image", func(w io.Writer) error { return writeInt64(w, pixels, imageSize, imageSize, puzzle.Panels) }},
		{"relation_structure_encoded", func(w io.Writer) error { return writeInt64(w, encoded[:cap(encoded)], encodedShape...) }},
		{"meta_target", func(w io.Writer) error { return writeInt64(w, appendBits(nil, label.Meta), len(puzzle.MetaNames)) }},
		{"relation_structure", func(w io.Writer) error { return writeNames(w, triples) }},
		{"target", func(w io.Writer) error { return writeInt64(w, []byte{label.Target}) }},
	} {
		member, err := archive.Create(array.name + ".npy")
		if err == nil {
			err = array.write(member)
		}
		if err != nil {
			return err
		}
	}
	return archive.Close()
}

func appendBits(values []byte, bits puzzle.Set) []byte {
	for i := range puzzle.MetaNames {
		values = append(values, byte(bits>>i&1))
	}
	return values
}

func writeNames(w io.Writer, triples []puzzle.Triple) error {
	var names []byte
	for _, t := range triples {
		for _, name := range []string{t.Attribute.Object(), t.Attribute.Name(), t.Relation.String()} {
			var padded [16]byte
			copy(padded[:], name)
			names = append(names, padded[:]...)
		}
	}
	if err := writeHeader(w, "|S16", len(triples), 3); err != nil {
		return err
	}
	_, err := w.Write(names)
	return err
}
