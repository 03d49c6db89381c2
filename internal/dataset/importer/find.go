package importer

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"pgmbench.io/pgmbench/internal/puzzle"
)

// Limits. An official regime has 1.42 million files in one folder.
const (
	MaxPuzzles = 2_500_000
	maxDepth   = 16
)

var errNoPuzzles = errors.New("has no PGM or RAVEN puzzles")

// inputs are the files to pack, relative to root and in order.
type inputs struct {
	root     string
	names    []string
	archives bool
}

// find chooses a regime's files at path: archives named for it, else loose puzzles, else any other archives.
// With no regime, it takes those of every regime.
func find(path string, regime puzzle.Regime) (inputs, error) {
	info, err := os.Stat(path)
	if err != nil {
		return inputs{}, err
	}
	if !info.IsDir() {
		return inputs{filepath.Dir(path), []string{filepath.Base(path)}, !isPuzzle(path)}, nil
	}
	s := search{root: path, regime: regime}
	if err := s.walk("", 0); err != nil {
		return inputs{}, err
	}
	for _, found := range []inputs{{path, s.namedArchives, true}, {path, s.puzzles, false}, {path, s.otherArchives, true}} {
		if len(found.names) > 0 {
			slices.Sort(found.names)
			return found, nil
		}
	}
	if s.passedOver != "" {
		return inputs{}, fmt.Errorf("%s %w of regime %s (%s); %s", path, errNoPuzzles, regime, regime.OfficialName(), s.passedOver)
	}
	return inputs{}, fmt.Errorf("%s %w", path, errNoPuzzles)
}

type search struct {
	root                                  string
	regime                                puzzle.Regime
	namedArchives, puzzles, otherArchives []string
	// passedOver tells of one file or folder that is named for another regime.
	passedOver string
}

func (s *search) passesOver(name string, named puzzle.Regime) bool {
	other := named != "" && s.regime != "" && named != s.regime
	if other && s.passedOver == "" {
		s.passedOver = fmt.Sprintf("%s is of regime %s", name, named)
	}
	return other
}

// walk reads a folder a part at a time, since fs.WalkDir would hold all its entries, and follows links.
func (s *search) walk(folder string, depth int) error {
	dir, err := os.Open(filepath.Join(s.root, folder))
	if err != nil {
		return err
	}
	defer dir.Close()
	if depth > maxDepth {
		return fmt.Errorf("%s is more than %d folders deep: is a link in a loop?", dir.Name(), maxDepth)
	}
	for {
		entries, err := dir.ReadDir(4096)
		if errors.Is(err, io.EOF) {
			return nil
		}
		for i := 0; err == nil && i < len(entries); i++ {
			err = s.visit(filepath.Join(folder, entries[i].Name()), entries[i], depth)
		}
		if err != nil {
			return err
		}
	}
}

func (s *search) visit(name string, entry fs.DirEntry, depth int) error {
	if isStray(entry.Name()) {
		return nil
	}
	if isPuzzle(name) {
		if who, err := identify(name); err == nil && s.passesOver(name, who.regime) {
			return nil
		}
		if s.puzzles = append(s.puzzles, name); len(s.puzzles) > MaxPuzzles {
			return fmt.Errorf("%s has more than the limit of %d puzzles", s.root, MaxPuzzles)
		}
		return nil
	}
	info, err := os.Stat(filepath.Join(s.root, name))
	isDir := err == nil && info.IsDir()
	named := regimeNamed(entry.Name())
	switch {
	case !isDir && !archiveSuffix.MatchString(name), s.passesOver(name, named):
	case isDir:
		return s.walk(name, depth+1)
	case named != "":
		s.namedArchives = append(s.namedArchives, name)
	default:
		s.otherArchives = append(s.otherArchives, name)
	}
	return nil
}

// survey gives a hash that changes when any input does, and the inputs' total size.
func (in inputs) survey() (signature string, bytes int64, err error) {
	hash := sha256.New()
	for _, name := range in.names {
		info, err := os.Stat(filepath.Join(in.root, name))
		if err != nil {
			return "", 0, err
		}
		fmt.Fprintln(hash, name, info.Size(), info.ModTime().UnixNano())
		bytes += info.Size()
	}
	return fmt.Sprintf("%x", hash.Sum(nil)), bytes, nil
}

func (in inputs) String() string {
	if len(in.names) == 1 {
		return filepath.Join(in.root, in.names[0])
	}
	return in.root
}
