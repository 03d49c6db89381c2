// Package importer packs official PGM and RAVEN files, in the forms in which people keep them.
package importer

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"pgmbench.io/pgmbench/internal/dataset"
	"pgmbench.io/pgmbench/internal/dataset/pack"
	"pgmbench.io/pgmbench/internal/puzzle"
	"pgmbench.io/pgmbench/internal/render"
)

// Request says which data is wanted, where it is, and where its pack goes.
type Request struct {
	// Source is an archive, or a folder of archives, puzzles or packs.
	Source    string
	Out       string
	Regime    puzzle.Regime
	ImageSize int
}

// Progress says how much of the input has been packed.
type Progress struct {
	Puzzles           int
	Bytes, TotalBytes int64
}

// Share is how much is done, from 0 to 1.
func (p Progress) Share() float64 { return min(1, float64(p.Bytes)/float64(max(p.TotalBytes, 1))) }

// InputError is a fault of the files, so trying again cannot help.
type InputError struct{ error }

func (e *InputError) Unwrap() error { return e.error }

// Import makes sure that a pack of the source, as it is now, exists, and returns its folder. A pack appears whole or
// not at all, and of several imports at once only one does the work.
func Import(ctx context.Context, r Request, report func(Progress)) (string, error) {
	if err := render.CheckSize(r.ImageSize); err != nil {
		return "", err
	}
	if dir, err := r.givenPack(); dir != "" || err != nil {
		return dir, err
	}
	dir := r.ownPack()
	in, err := find(r.Source, r.Regime)
	if (errors.Is(err, errNoPuzzles) || errors.Is(err, fs.ErrNotExist)) && isPack(dir) {
		return dir, nil // the files were deleted after packing, to save space
	}
	if errors.Is(err, errNoPuzzles) {
		err = errors.Join(err, r.otherPacks())
	}
	if err != nil {
		return "", &InputError{err}
	}
	signature, totalBytes, err := in.survey()
	if err != nil {
		return "", &InputError{err}
	}
	if isCurrent(dir, signature) {
		return dir, nil
	}

	hidden := filepath.Join(r.Out, "."+filepath.Base(dir))
	lock := flock.New(hidden+".lock", flock.SetPermissions(0o666))
	if err = os.MkdirAll(r.Out, 0o775); err == nil {
		_, err = lock.TryLockContext(ctx, 200*time.Millisecond)
	}
	if err != nil {
		return "", fmt.Errorf("cannot write packed data: %w", err)
	}
	defer lock.Close()
	if isCurrent(dir, signature) {
		return dir, nil
	}
	manifest := &pack.Manifest{Regime: r.Regime, Layout: dataset.Layout{ImageSize: r.ImageSize}, Source: signature}
	return dir, replace(dir, hidden, func(w *pack.Writer) error {
		return fill(ctx, w, in, manifest, Progress{TotalBytes: totalBytes}, report)
	})
}

// replace builds a pack under a hidden name and then moves it to dir. It clears what a killed import left.
func replace(dir, hidden string, build func(*pack.Writer) error) (err error) {
	partial, old := hidden+".partial", hidden+".old"
	clean := func() error { return errors.Join(os.RemoveAll(partial), os.RemoveAll(old)) }
	if err := clean(); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, clean()) }()
	w, err := pack.Create(partial)
	if err != nil {
		return err
	}
	if err := errors.Join(build(w), w.Close()); err != nil {
		return err
	}
	if isPack(dir) {
		if err := os.Rename(dir, old); err != nil {
			return err
		}
	}
	return os.Rename(partial, dir)
}

// Locate gives the folder of the pack that Import returned, without looking at the source's files again.
func Locate(r Request) (string, error) {
	if dir, err := r.givenPack(); dir != "" || err != nil {
		return dir, err
	}
	return r.ownPack(), nil
}

// DetectRegime gives the regime of the first puzzle at path.
func DetectRegime(path string) (puzzle.Regime, error) {
	if m, err := pack.ReadManifest(path); err == nil {
		return m.Regime, nil
	}
	in, err := find(path, "")
	if err != nil {
		return "", err
	}
	for first := range in.members(0) {
		var who identity
		if _, err = first.read(); err == nil {
			who, err = identify(first.name)
		}
		if err != nil {
			return "", fmt.Errorf("%s %w", first.name, err)
		}
		return who.regime, nil
	}
	return "", fmt.Errorf("%s %w", path, errNoPuzzles)
}

func (r Request) ownPack() string {
	return filepath.Join(r.Out, pack.FolderName(r.Regime, r.ImageSize))
}

// givenPack finds a pack that the user brought: the source itself, or a folder in it. It returns "" if there is none.
func (r Request) givenPack() (string, error) {
	for _, dir := range []string{r.Source, filepath.Join(r.Source, pack.FolderName(r.Regime, r.ImageSize))} {
		if !isPack(dir) || dir == r.ownPack() {
			continue
		}
		m, err := pack.ReadManifest(dir)
		if err == nil && (m.Regime != r.Regime || m.ImageSize != r.ImageSize) {
			err = fmt.Errorf("%s is packed %s data of %d pixels, not the declared %s of %d", dir, m.Regime, m.ImageSize, r.Regime, r.ImageSize)
		}
		if err != nil {
			return "", &InputError{err}
		}
		return dir, nil
	}
	return "", nil
}

// otherPacks explains packs in the source that are of another regime or size.
func (r Request) otherPacks() error {
	entries, _ := os.ReadDir(r.Source) // only a hint
	var names []string
	for _, entry := range entries {
		if isPack(filepath.Join(r.Source, entry.Name())) {
			names = append(names, entry.Name())
		}
	}
	if len(names) == 0 {
		return nil
	}
	return fmt.Errorf("it has the packs %v, but not %s", names, pack.FolderName(r.Regime, r.ImageSize))
}

func isPack(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, pack.ManifestName))
	return err == nil
}

func isCurrent(dir, signature string) bool {
	m, err := pack.ReadManifest(dir)
	return err == nil && m.Source == signature
}
