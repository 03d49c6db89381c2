package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"pgmbench.io/pgmbench/api/v1alpha1"
	"pgmbench.io/pgmbench/internal/cli"
	"pgmbench.io/pgmbench/internal/dataset"
	"pgmbench.io/pgmbench/internal/dataset/npz"
	"pgmbench.io/pgmbench/internal/parallel"
	"pgmbench.io/pgmbench/internal/puzzle"
	"pgmbench.io/pgmbench/internal/render"
)

const maxGenerated = 1_000_000_000

func generateCommand() *cobra.Command {
	settings, split, format := puzzle.Settings{Regime: puzzle.Neutral}, puzzle.Train, "jsonl"
	c := &cobra.Command{
		Use:   "generate --count N",
		Short: "Write puzzles as symbols, as official files, or as raw bytes",
		Long: "Write puzzles. jsonl is a line of symbols for each; npz is a folder of files like the official ones; raw is a record\n" +
			"for each, of 16 × size × size greys, a byte for the target and 12 for the meta-target.",
		Example: "  pgm generate --regime Extrapolation --split test --count 1000 --format npz --out extrapolation",
		Args:    cobra.NoArgs,
	}
	cli.GeneratorFlags(c, &settings)
	cli.SplitFlag(c, &split)
	cli.Choice(c, &format, "format", "", "the format, unless the extension of --out tells", "jsonl", "npz", "raw")
	count := c.Flags().Int("count", 0, "the number of puzzles")
	size := c.Flags().Int("image-size", 0, "the side of a panel (default 160 for npz, as in the official files, and 80 for raw)")
	out := c.Flags().String("out", "-", "the file, or the folder for npz; - is standard output")
	cli.Require(c, "count")

	c.RunE = func(c *cobra.Command, _ []string) error {
		if *count < 1 || *count > maxGenerated {
			return fmt.Errorf("--count is 1 to %d, not %d", maxGenerated, *count)
		}
		if !c.Flags().Changed("format") {
			format = cmp.Or(formatOfExtension[cli.Extension(*out)], format)
		}
		if err := checkOut(*out, format, *count); err != nil {
			return err
		}
		if !c.Flags().Changed("image-size") {
			if *size = v1alpha1.DefaultImageSize; format == "npz" {
				*size = render.FullSize
			}
		}
		generator, err := puzzle.NewGenerator(settings, split)
		if err := errors.Join(err, render.CheckSize(*size)); err != nil {
			return err
		}
		progress, written := cli.NewProgress("generating"), 0
		defer progress.Close()
		advance := func(puzzles int) error {
			written += puzzles
			progress.Set(float64(written)/float64(*count), "%d puzzles", written)
			return c.Context().Err()
		}
		switch format {
		case "npz":
			return writeNPZ(*out, *size, func(yield func(func() (*puzzle.Puzzle, error)) bool) {
				for i := 0; i < *count && yield(func() (*puzzle.Puzzle, error) { return generator.Puzzle(i), nil }); i++ {
				}
			}, advance)
		case "raw":
			data, err := dataset.Generate(settings, *size, dataset.Counts{split: *count})
			if err != nil {
				return err
			}
			return cli.WriteFile(*out, func(w io.Writer) error {
				return writeRaw(w, data.Splits[split], dataset.InOrder(*count, rawBatch), func(b *dataset.Batch) error { return advance(len(b.Labels)) })
			})
		}
		return cli.WriteFile(*out, func(w io.Writer) error { return writeSymbols(w, generator, *count, advance) })
	}
	return c
}

var formatOfExtension = map[string]string{".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl", ".npz": "npz", ".raw": "raw", ".bin": "raw"}

func checkOut(path, format string, count int) error {
	switch named := formatOfExtension[cli.Extension(path)]; {
	case named != format:
		return cli.CheckExtension(path, map[string]string{"jsonl": "JSON lines", "npz": "a folder of .npz files", "raw": "raw records"}[format])
	case format == "npz" && count > 1:
		return fmt.Errorf("--out %s can hold one puzzle, not %d: give a folder, with --format npz", path, count)
	}
	return nil
}

// rawBatch is few enough puzzles to be still in the cache when they are written.
const rawBatch = 4

// writeRaw lets before see, and change, each batch ahead of its write.
func writeRaw(w io.Writer, source dataset.Source, order dataset.Order, before func(*dataset.Batch) error) error {
	widenPipe(w)
	return dataset.ReadBatches(source, order, func(b *dataset.Batch) error {
		if err := before(b); err != nil {
			return err
		}
		_, err := w.Write(b.Records)
		return err
	})
}

func writeSymbols(w io.Writer, generator *puzzle.Generator, count int, advance func(int) error) error {
	return parallel.Ordered(parallel.Spans(0, count, 128), parallel.Depth(), func(span parallel.Span, lines *bytes.Buffer) error {
		lines.Reset()
		for i := span.From; i < span.To; i++ {
			line, err := generator.Puzzle(i).MarshalJSON()
			if err != nil {
				return err
			}
			lines.Write(append(line, '\n'))
		}
		return nil
	}, func(lines *bytes.Buffer) error {
		_, err := w.Write(lines.Bytes())
		return errors.Join(err, advance(bytes.Count(lines.Bytes(), []byte{'\n'})))
	})
}

// writeNPZ draws puzzles on all cores, each to a file that is named for its ID. If out ends in .npz, it is that file.
func writeNPZ(out string, size int, puzzles iter.Seq[func() (*puzzle.Puzzle, error)], advance func(int) error) error {
	if out == "-" {
		return errors.New("npz is a file for each puzzle: give a folder with --out")
	}
	dir, isFile := out, cli.Extension(out) == ".npz"
	if isFile {
		dir = filepath.Dir(out)
	}
	renderer, err := render.New(size)
	if err := errors.Join(err, os.MkdirAll(dir, 0o777)); err != nil {
		return err
	}
	type drawn struct {
		name   string
		pixels []byte
		file   bytes.Buffer
	}
	return parallel.Ordered(puzzles, parallel.Depth(), func(next func() (*puzzle.Puzzle, error), d *drawn) error {
		p, err := next()
		if err != nil {
			return err
		}
		if d.pixels == nil {
			d.pixels = make([]byte, dataset.Layout{ImageSize: size}.PixelBytes())
		}
		d.name = p.ID + ".npz"
		d.file.Reset()
		renderer.Draw(d.pixels, p)
		return npz.Write(&d.file, d.pixels, size, dataset.LabelOf(p))
	}, func(d *drawn) error {
		if isFile {
			d.name = filepath.Base(out)
		}
		// A hidden name keeps a cut-off file from loaders, without the wait for the disk that cli.WriteFile has.
		hidden := filepath.Join(dir, "."+d.name+".partial")
		if err := os.WriteFile(hidden, d.file.Bytes(), 0o666); err != nil {
			return errors.Join(err, os.RemoveAll(hidden))
		}
		return errors.Join(os.Rename(hidden, filepath.Join(dir, d.name)), advance(1))
	})
}

// interruptible is an advance that shows nothing.
func interruptible(ctx context.Context) func(int) error { return func(int) error { return ctx.Err() } }
