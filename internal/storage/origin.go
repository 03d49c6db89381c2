package storage

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"pgmbench.io/pgmbench/internal/contract"
)

const (
	originFile       = "origin.json"
	supersededFolder = "superseded"
)

// Origin is what a run's files came from, beyond what the run's name says. An empty field stands for any value.
type Origin struct {
	DataFingerprint string       `json:"dataFingerprint,omitempty"`
	CodeDigest      string       `json:"codeDigest,omitempty"`
	Rerun           *metav1.Time `json:"rerun,omitempty"`
}

// objection says why files of the stored origin cannot serve this one. It is empty if they can.
func (o Origin) objection(stored Origin) string {
	differ := func(a, b string) bool { return a != "" && b != "" && a != b }
	switch {
	case differ(o.DataFingerprint, stored.DataFingerprint):
		return "they are of other data"
	case differ(o.CodeDigest, stored.CodeDigest):
		return "they are of other code"
	case o.Rerun != nil && (stored.Rerun == nil || stored.Rerun.Before(o.Rerun)):
		return "a rerun was asked for"
	}
	return ""
}

// leftover matches what a write that was killed leaves behind.
var leftover = regexp.MustCompile(`^\.?\.probe-|^\.(checkpoint-.*\.safetensors|weights\.safetensors|(result|metrics|origin)\.json)\d+$`)

// Claim makes the store fit for a run of the given origin. Files of another are moved aside, so that nothing of them
// reaches the result and nothing is lost.
func (s *Store) Claim(ctx context.Context, origin Origin) error {
	stored, recorded, err := s.readOrigin(ctx)
	if err != nil {
		return err
	}
	names, err := s.List(ctx, "")
	if err != nil {
		return err
	}
	objection, aside := origin.objection(stored), path.Join(supersededFolder, time.Now().UTC().Format("20060102-150405.000"))
	if objection != "" && !recorded {
		// Should the moving be cut short, the next start must come to the same objection.
		err = s.writeOrigin(ctx, originFile, stored)
	}
	moved := 0
	for i := 0; err == nil && i < len(names); i++ {
		switch name := names[i]; {
		case leftover.MatchString(name):
			err = s.Delete(ctx, name)
		case objection != "" && name != originFile && name != supersededFolder:
			moved++
			err = s.move(ctx, name, path.Join(aside, name))
		}
	}
	if err == nil && moved > 0 {
		contract.Log.Info("moved the stored files aside, as "+objection, "folder", aside)
		err = s.writeOrigin(ctx, path.Join(aside, originFile), stored)
	}
	if err == nil && (objection != "" || !recorded) {
		err = s.writeOrigin(ctx, originFile, origin)
	}
	if err != nil {
		return fmt.Errorf("cannot prepare the run's storage: %w", err)
	}
	return nil
}

// readOrigin goes by the result where no origin is recorded, as in the files of release 0.1.0.
func (s *Store) readOrigin(ctx context.Context) (origin Origin, recorded bool, err error) {
	text, err := s.Read(ctx, originFile)
	if err == nil && json.Unmarshal(text, &origin) == nil {
		return origin, true, nil
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Origin{}, false, err
	}
	result, err := s.readResult(ctx)
	if result == nil {
		return Origin{}, false, err
	}
	return Origin{DataFingerprint: result.DataFingerprint, CodeDigest: result.CodeDigest}, false, nil
}

func (s *Store) writeOrigin(ctx context.Context, name string, origin Origin) error {
	text, err := json.Marshal(origin)
	if err != nil {
		return err
	}
	return s.Write(ctx, name, append(text, '\n'))
}

// Prepare is Open and Claim for a user's own model, which finds its folder ready.
func Prepare(ctx context.Context, task *contract.Task) error {
	data, err := task.OpenData()
	if err != nil {
		return err
	}
	store, err := Open(ctx, task)
	if store == nil {
		return err
	}
	fingerprint, err := data.Fingerprint()
	if err == nil {
		err = store.Claim(ctx, Origin{fingerprint, task.CodeDigest, task.Rerun})
	}
	return errors.Join(err, store.Close())
}
