package storage

import (
	"context"
	"errors"
	"time"

	"pgmbench.io/pgmbench/internal/contract"
	"pgmbench.io/pgmbench/internal/policy"
)

// A finished run holds its GPU for at most keepPatience, while it waits for its storage.
const (
	keepPatience     = 30 * time.Minute
	longestKeepPause = 20 * time.Second
)

// Keep reports a result, and then has write store its files as soon as the storage lets it. Nothing that goes wrong here
// costs the result: the outcome then has a note.
func Keep(ctx context.Context, task *contract.Task, result *contract.Result, write func(context.Context, *Store) error) contract.Outcome {
	if task.StorageURL == "" {
		return contract.Outcome{Result: result}
	}
	if err := task.Report(contract.Outcome{Result: result, Storing: true}); err != nil {
		contract.Log.Warn("cannot report the result ahead of storing it", "cause", err.Error())
	}
	finishing, cancel := contract.WithGrace(ctx)
	defer cancel()
	for pause, deadline := time.Second, time.Now().Add(keepPatience); ; pause = min(2*pause, longestKeepPause) {
		store, err := Open(finishing, task)
		if err == nil {
			err = errors.Join(write(finishing, store), store.Close())
		}
		if err == nil {
			return contract.Outcome{Result: result}
		}
		contract.Log.Warn("cannot store the result", "cause", err.Error())
		if contract.ReasonOf(err) != policy.StorageAway || ctx.Err() != nil || time.Now().After(deadline) {
			return contract.Outcome{Result: result, Note: contract.Tidy("its files could not be stored: " + err.Error())}
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
		}
	}
}
