// Package contract says what a trainer is told and what it reports. The operator and pgm run both speak it.
package contract

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strconv"

	"pgmbench.io/pgmbench/api/v1alpha1"
	"pgmbench.io/pgmbench/internal/dataset"
	"pgmbench.io/pgmbench/internal/dataset/importer"
	"pgmbench.io/pgmbench/internal/dataset/pack"
	"pgmbench.io/pgmbench/internal/puzzle"
)

// The variables that a trainer gets.
const (
	TaskVariable      = "PGM_RUN"       // the Task, as JSON
	MilliCPUsVariable = "PGM_MILLICPUS" // the CPU limit, or else the request
	BinaryVariable    = "PGM_BIN"       // the path of pgm, for a user's own model
)

// Task is all that a trainer needs to know.
type Task struct {
	Name string `json:"name"`
	v1alpha1.RunSettings
	GPUs int `json:"gpus"`
	// SourcePath and PackedPath are where imported files and their packs are.
	SourcePath string `json:"sourcePath,omitempty"`
	PackedPath string `json:"packedPath,omitempty"`
	// StorageURL is a bucket or a file:// folder, and StoragePrefix the run's place in it.
	StorageURL    string `json:"storageURL,omitempty"`
	StoragePrefix string `json:"storagePrefix,omitempty"`
	// OutcomePath is the file that takes the Outcome.
	OutcomePath string `json:"outcomePath"`
}

// TaskFromEnvironment reads the task that the operator or pgm run set.
func TaskFromEnvironment() (*Task, error) {
	text, set := os.LookupEnv(TaskVariable)
	if !set {
		return nil, errors.New(TaskVariable + " is not set: the operator and pgm run set it for the programs that they start")
	}
	var t Task
	if err := json.Unmarshal([]byte(text), &t); err != nil {
		return nil, fmt.Errorf("%s: %w", TaskVariable, err)
	}
	return &t, nil
}

// Threads is the number of whole CPUs that this process was given.
func Threads() int {
	milli, err := strconv.Atoi(os.Getenv(MilliCPUsVariable))
	if err != nil {
		return runtime.GOMAXPROCS(0)
	}
	return max(1, min(milli/1000, runtime.NumCPU()))
}

// SetImportPaths says where the task's claims are to be found.
func (t *Task) SetImportPaths(claimPath func(v1alpha1.ObjectName) string) {
	imported := t.Data.Imported
	if imported == nil {
		return
	}
	// Each source has its own folder of packs, as one claim may take those of several.
	source := sha256.Sum256([]byte(path.Join(string(imported.ClaimName), imported.Path)))
	t.SourcePath = filepath.Join(claimPath(imported.ClaimName), imported.Path)
	t.PackedPath = filepath.Join(claimPath(PackedClaim(imported)), importer.PackedFolder, fmt.Sprintf("%x", source[:6]))
}

// PackedClaim is the claim that takes the packs.
func PackedClaim(imported *v1alpha1.Imported) v1alpha1.ObjectName {
	if imported.PackedClaimName != "" {
		return imported.PackedClaimName
	}
	return imported.ClaimName
}

// ImportRequest describes the packing that the task's imported data needs.
func (t *Task) ImportRequest() importer.Request {
	return importer.Request{Source: t.SourcePath, Out: t.PackedPath, Regime: puzzle.Regime(t.Data.Regime), ImageSize: t.Data.ImageSize}
}

// OpenData gives the task's puzzles. Imported data must have been packed.
func (t *Task) OpenData() (*dataset.Dataset, error) {
	data, err := t.openData()
	if err != nil {
		return nil, Permanent(ReasonBadData, err)
	}
	return data, nil
}

func (t *Task) openData() (*dataset.Dataset, error) {
	counts := dataset.Counts{puzzle.Train: t.Data.Train, puzzle.Validation: t.Data.Validation, puzzle.Test: t.Data.Test}
	if g := t.Data.Generated; g != nil {
		return dataset.Generate(puzzle.Settings{
			Regime: puzzle.Regime(t.Data.Regime), Seed: g.Seed, MaxRules: g.MaxRules, Distractors: g.Distractors == nil || *g.Distractors,
		}, t.Data.ImageSize, counts)
	}
	dir, err := importer.Locate(t.ImportRequest())
	if err != nil {
		return nil, err
	}
	return pack.Open(dir, counts)
}
