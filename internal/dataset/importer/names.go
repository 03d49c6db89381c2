package importer

import (
	"errors"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"pgmbench.io/pgmbench/internal/dataset"
	"pgmbench.io/pgmbench/internal/puzzle"
)

// PackedFolder is the folder of a claim in which imports keep their packs.
const PackedFolder = "pgmbench-packed"

var (
	pgmName       = regexp.MustCompile(`(?i)^PGM_(?P<regime>.+)_(?P<split>train|val|test)_(?P<id>\d{1,15})\.npz$`)
	ravenName     = regexp.MustCompile(`(?i)^RAVEN_(?P<id>\d{1,15})_(?P<split>train|val|test)\.npz$`)
	archiveSuffix = regexp.MustCompile(`(?i)\.(tar(\.(gz|bz2|xz|zstd?))?|tgz|tbz2?|txz|tzst|zip)$`)
	// unreadSuffix matches other archives, and the pieces of one that was cut up.
	unreadSuffix = regexp.MustCompile(`(?i)\.(7z|rar|z\d\d|(tar(\.\w+)?|tgz|zip|7z)\.(\d+|a[a-z]|part\w*))$`)
)

// identity is what a file's path says about its puzzle.
type identity struct {
	kind          dataset.Kind
	regime        puzzle.Regime
	split         puzzle.Split
	id            uint64
	configuration uint8
}

// key orders puzzles by number first, so that the first puzzles of RAVEN cover all its configurations.
func (i identity) key() uint64 { return i.id<<8 | uint64(i.configuration) }

func idOfKey(key uint64) uint64 { return key >> 8 }

// isStray reports whether a path is, or is inside, something that a system left beside the data.
func isStray(name string) bool {
	return slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool {
		hidden := strings.HasPrefix(part, ".") && part != "." && part != ".."
		return hidden || part == "__MACOSX" || part == "lost+found" || part == PackedFolder
	})
}

// isPuzzle reports whether a file claims to be a puzzle. One that is misnamed is an error, not a stray.
func isPuzzle(name string) bool {
	base := path.Base(name)
	return strings.EqualFold(path.Ext(base), ".npz") &&
		(strings.HasPrefix(base, "PGM_") || strings.HasPrefix(base, "RAVEN_") || pgmName.MatchString(base) || ravenName.MatchString(base))
}

func kindOf(name string) dataset.Kind {
	if strings.HasPrefix(strings.ToUpper(path.Base(name)), "RAVEN_") {
		return dataset.RAVEN
	}
	return dataset.PGM
}

func identify(name string) (identity, error) {
	base, pattern := path.Base(name), pgmName
	who := identity{kind: dataset.PGM}
	if kindOf(name) == dataset.RAVEN {
		configuration := slices.Index(dataset.Configurations, strings.ToLower(path.Base(path.Dir(name)))) + 1
		who, pattern = identity{kind: dataset.RAVEN, regime: puzzle.Neutral, configuration: uint8(configuration)}, ravenName
	}
	match := pattern.FindStringSubmatch(base)
	if match == nil {
		return who, errors.New("is not named PGM_<regime>_<train|val|test>_<id>.npz or RAVEN_<id>_<train|val|test>.npz")
	}
	if who.kind == dataset.PGM {
		if who.regime = regimeNamed(match[pattern.SubexpIndex("regime")]); who.regime == "" {
			return who, errors.New("does not name one of the eight official regimes")
		}
	}
	split := strings.ToLower(match[pattern.SubexpIndex("split")])
	who.split = puzzle.Splits[slices.IndexFunc(puzzle.Splits, func(s puzzle.Split) bool { return s.OfficialName() == split })]
	var err error
	who.id, err = strconv.ParseUint(match[pattern.SubexpIndex("id")], 10, 64)
	return who, err
}

// regimeNamed gives the regime that a folder or archive is named for, or "".
func regimeNamed(name string) puzzle.Regime {
	stem := archiveSuffix.ReplaceAllString(name, "")
	for _, regime := range puzzle.Regimes {
		if strings.EqualFold(stem, regime.OfficialName()) || strings.EqualFold(stem, string(regime)) {
			return regime
		}
	}
	return ""
}

// beginsWithRegime reports whether an archive is named like a part of the regime, as neutral-2.tar.gz is.
func beginsWithRegime(name string, regime puzzle.Regime) bool {
	base := strings.ToLower(path.Base(name))
	return regime != "" && (strings.HasPrefix(base, regime.OfficialName()) || strings.HasPrefix(base, strings.ToLower(string(regime))))
}
