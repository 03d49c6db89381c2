package main

import (
	"cmp"
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"pgmbench.io/pgmbench/api/v1alpha1"
	"pgmbench.io/pgmbench/internal/cli"
	"pgmbench.io/pgmbench/internal/dataset"
	"pgmbench.io/pgmbench/internal/dataset/importer"
	"pgmbench.io/pgmbench/internal/dataset/pack"
	"pgmbench.io/pgmbench/internal/puzzle"
	"pgmbench.io/pgmbench/internal/score"
	"pgmbench.io/pgmbench/trainer-image/train"
)

// evaluation holds the flags of pgm-trainer evaluate.
type evaluation struct {
	generator puzzle.Settings
	split     puzzle.Split
	count     int
	imported  string
	changed   func(flag string) bool
}

func evaluateCommand() *cobra.Command {
	e := evaluation{split: puzzle.Test}
	c := &cobra.Command{
		Use:   "evaluate --weights FILE",
		Short: "Score saved weights on any regime, or on imported data",
		Long:  "Score saved weights. Settings of the data that are not given are those that the weights were trained with.",
		Example: "  pgm-trainer evaluate --weights weights.safetensors --regime Extrapolation\n" +
			"  pgm-trainer evaluate --weights weights.safetensors --imported neutral.tar.gz",
		Args: cobra.NoArgs,
	}
	path := c.Flags().String("weights", "", "a run's weights.safetensors")
	device := deviceFlags(c)
	cli.GeneratorFlags(c, &e.generator)
	cli.SplitFlag(c, &e.split)
	c.Flags().IntVar(&e.count, "count", 0, "the number of puzzles")
	c.Flags().StringVar(&e.imported, "imported", "", "official files, or a pack from pgm import")
	cli.Require(c, "weights")
	e.changed = c.Flags().Changed

	c.RunE = func(c *cobra.Command, _ []string) error {
		if e.count < 0 {
			return errors.New("--count must be above 0")
		}
		weights, err := train.ReadWeights(*path)
		if err != nil {
			return err
		}
		open := e.generate
		if e.imported != "" {
			open = e.openImported
		}
		data, err := open(c.Context(), weights.Settings().Data)
		if err != nil {
			return err
		}
		tally, loss, err := weights.Score(c.Context(), device(), data.Splits[e.split])
		if err != nil {
			return err
		}
		return cli.PrintJSON(c.OutOrStdout(), struct {
			Data   dataset.Kind  `json:"data"`
			Regime puzzle.Regime `json:"regime"`
			Split  puzzle.Split  `json:"split"`
			v1alpha1.Score
			Loss       float64                       `json:"loss"`
			Breakdowns map[string]v1alpha1.Breakdown `json:"breakdowns"`
		}{data.Kind, e.generator.Regime, e.split, tally.Score(), score.Round(loss, 4), tally.Groups().Breakdowns()})
	}
	return c
}

func (e *evaluation) generate(_ context.Context, trained v1alpha1.RunData) (*dataset.Dataset, error) {
	e.generator.Regime = cmp.Or(e.generator.Regime, puzzle.Regime(trained.Regime))
	if g := trained.Generated; g != nil {
		if !e.changed("seed") {
			e.generator.Seed = g.Seed
		}
		if !e.changed("max-rules") {
			e.generator.MaxRules = g.MaxRules
		}
		if !e.changed("distractors") {
			e.generator.Distractors = *g.Distractors
		}
	}
	return dataset.Generate(e.generator, trained.ImageSize, dataset.Counts{
		puzzle.Train:      cmp.Or(e.count, trained.Train, v1alpha1.DefaultTrain),
		puzzle.Validation: cmp.Or(e.count, trained.Validation, v1alpha1.DefaultValidation),
		puzzle.Test:       cmp.Or(e.count, trained.Test, v1alpha1.DefaultTest),
	})
}

// openImported packs unpacked files in a temporary folder. The open files outlive it.
func (e *evaluation) openImported(ctx context.Context, trained v1alpha1.RunData) (*dataset.Dataset, error) {
	scratch, err := os.MkdirTemp("", "pgm-evaluate-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	request := importer.Request{Source: e.imported, Out: scratch, ImageSize: trained.ImageSize}
	if e.generator.Regime == "" {
		if e.generator.Regime, err = importer.DetectRegime(request); err != nil {
			return nil, err
		}
	}
	request.Regime = e.generator.Regime
	packed, err := cli.Import(ctx, request)
	if err != nil {
		return nil, err
	}
	return pack.Open(packed, dataset.Counts{e.split: e.count})
}
