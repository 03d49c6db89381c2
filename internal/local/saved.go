package local

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"time"

	"pgmbench.io/pgmbench/api/v1alpha1"
	"pgmbench.io/pgmbench/internal/cli"
	"pgmbench.io/pgmbench/internal/manifest"
)

// saver keeps a large sweep from rewriting its results more than a twentieth of the time.
type saver struct{ due time.Time }

func (s *Session) savedPath() string { return filepath.Join(s.Out, s.benchmark.Name+".json") }

// recall takes over the runs that an earlier pgm run finished in the same folder. Runs on imported data go through
// the trainer again, which knows by the fingerprint whether the files have changed.
func (s *Session) recall() error {
	if s.Out == "" {
		return nil
	}
	err := cli.ReadText(s.savedPath(), func(r io.Reader) error {
		_, runs, err := manifest.ReadSaved(r)
		for _, run := range runs {
			if s.plan.Has(run.Name) && run.Status.Phase == v1alpha1.Succeeded && run.Spec.Settings.Data.Imported == nil {
				s.runs[run.Name], s.done[run.Name] = &run, 1
			}
		}
		return err
	})
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s would be replaced, but is not the output of pgm run: %w", s.savedPath(), err)
	}
	return nil
}

func (s *Session) saveIfDue() error {
	start := time.Now()
	if start.Before(s.saver.due) {
		return nil
	}
	err := s.save(true)
	s.saver.due = start.Add(20 * time.Since(start))
	return err
}

// save writes the benchmark and its runs as kubectl get would.
func (s *Session) save(busy bool) error {
	if s.Out == "" {
		return nil
	}
	items := []any{s.benchmark}
	for _, run := range s.summarise(busy) {
		items = append(items, run)
	}
	return cli.WriteFile(s.savedPath(), func(w io.Writer) error {
		return cli.PrintJSON(w, map[string]any{"apiVersion": "v1", "kind": "List", "items": items})
	})
}
