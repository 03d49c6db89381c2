package storage

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"

	"pgmbench.io/pgmbench/api/v1alpha1"
	"pgmbench.io/pgmbench/internal/contract"
	"pgmbench.io/pgmbench/internal/policy"
)

// The files of a finished run.
const (
	ResultFile  = "result.json"
	MetricsFile = "metrics.json"
	WeightsFile = "weights.safetensors"
)

// Metrics is the readable record of a finished run.
type Metrics struct {
	Format   int                  `json:"format"`
	Settings v1alpha1.RunSettings `json:"settings"`
	// Result has a point of the curve for every epoch.
	Result *v1alpha1.RunResult `json:"result"`
}

// WriteResult stores the metrics, and last the result, which marks the run as finished.
func (s *Store) WriteResult(ctx context.Context, task *contract.Task, result *contract.Result, curve []v1alpha1.CurvePoint) error {
	full := result.Expand()
	full.Curve = curve
	metrics, err := json.MarshalIndent(Metrics{contract.Format, task.RunSettings, full}, "", "  ")
	if err != nil {
		return err
	}
	outcome, err := contract.Outcome{Result: result}.Encode()
	if err != nil {
		return err
	}
	if err := s.Write(ctx, MetricsFile, metrics); err != nil {
		return err
	}
	return s.Write(ctx, ResultFile, outcome)
}

// FinishedResult gives the run's stored result, or nil if there is none. Call Claim first.
func (s *Store) FinishedResult(ctx context.Context, task *contract.Task) (*contract.Result, error) {
	result, err := s.readResult(ctx)
	if result != nil && result.Check(&task.RunSettings) != nil {
		contract.Log.Warn("the stored result does not fit the run, so the run is trained again")
		result = nil
	}
	return result, err
}

func (s *Store) readResult(ctx context.Context) (*contract.Result, error) {
	text, err := s.Read(ctx, ResultFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	outcome, err := contract.ParseOutcome(string(text))
	if errors.Is(err, contract.ErrNewerFormat) {
		return nil, contract.Because(policy.StorageUnusable, fmt.Errorf("the stored run cannot be read: %w", err))
	} else if outcome.Result == nil {
		contract.Log.Warn("the stored result is damaged, so it does not count")
	}
	return outcome.Result, nil
}
