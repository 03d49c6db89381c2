// Package train runs a task: training with early stopping, checkpoints, and one pass over the test split.
package train

import (
	"context"
	"errors"
	"fmt"
	"time"

	"pgmbench.io/pgmbench/api/v1alpha1"
	"pgmbench.io/pgmbench/internal/contract"
	"pgmbench.io/pgmbench/internal/dataset"
	"pgmbench.io/pgmbench/internal/puzzle"
	"pgmbench.io/pgmbench/internal/storage"
	"pgmbench.io/pgmbench/internal/version"
	"pgmbench.io/pgmbench/trainer-image/torch"
)

const lastSaveTimeout = contract.GracePeriod - 5*time.Second

// Run carries out a task, or goes on with it from its storage. If ctx ends, it saves a checkpoint and returns ctx's error.
func Run(ctx context.Context, task *contract.Task, device Device, checkpointInterval time.Duration) (*contract.Result, error) {
	store, err := storage.Open(ctx, task)
	if err != nil {
		return nil, err
	}
	defer store.Close()
	data, err := task.OpenData()
	if err != nil {
		return nil, err
	}
	r := run{task: task, device: device, data: data}
	r.header = fileHeader{Settings: task.RunSettings, Layout: data.Layout()}
	if r.header.DataFingerprint, err = data.Fingerprint(); err != nil {
		return nil, err
	}
	if store != nil {
		if result, err := store.FinishedResult(ctx, task, r.header.DataFingerprint); result != nil || err != nil {
			return result, err
		}
		r.saved = &checkpoints{store: store, header: r.header, interval: checkpointInterval}
	}
	var result *contract.Result
	err = device.run(task.Training.Precision, func(session torch.Session) error {
		result, err = r.trainAndTest(ctx, session)
		return err
	})
	return result, err
}

type run struct {
	task   *contract.Task
	device Device
	data   *dataset.Dataset
	header fileHeader
	saved  *checkpoints // nil without storage
}

func (r *run) trainAndTest(ctx context.Context, session torch.Session) (*contract.Result, error) {
	l, err := newLoop(&r.task.RunSettings, r.data, r.device.useGraph())
	if err != nil {
		return nil, err
	}
	contract.Log.Info("training", "run", r.task.Name, "device", r.device.describe(session))
	if r.saved != nil {
		r.saved.loop = l
		if err := r.saved.restore(ctx); err != nil {
			return nil, err
		}
		l.afterStep = func() error { r.saved.saveIfDue(ctx); return nil }
	}

	var test *evaluation
	if err = l.run(ctx); err == nil {
		assign(l.weights(), l.best)
		test, err = l.evaluate(ctx, r.data.Splits[puzzle.Test], l.evaluationBatch())
	}
	// What follows is short, and must not be cut off by the signal that may have ended ctx.
	finishing, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(lastSaveTimeout, cancel) })()
	if errors.Is(err, context.Canceled) && r.saved != nil {
		err = errors.Join(err, r.saved.save(finishing))
	}
	if err == nil {
		err = l.checkFinite(test.loss())
	}
	if err != nil {
		return nil, err
	}

	l.countTime()
	result := contract.NewResult(l.BestValidation, &test.Tally, l.Curve, r.facts(l, session))
	if r.saved != nil {
		if err := r.store(finishing, l, result); err != nil {
			return nil, fmt.Errorf("cannot store the result: %w", err)
		}
	}
	return result, nil
}

func (r *run) facts(l *loop, session torch.Session) v1alpha1.RunFacts {
	facts := v1alpha1.RunFacts{
		BestEpoch: l.BestEpoch, Epochs: len(l.Curve), Seconds: l.Seconds, PuzzlesPerSecond: l.puzzlesPerSecond(),
		Device: r.device.describe(session), Version: version.Version, Libtorch: session.Libtorch,
		DataFingerprint: r.header.DataFingerprint,
	}
	for _, p := range l.Parameters {
		facts.ParameterCount += int64(p.Len())
	}
	return facts
}

func (r *run) store(ctx context.Context, l *loop, result *contract.Result) error {
	weights, err := encodeTensors(r.header, l.best)
	if err == nil {
		err = r.saved.store.Write(ctx, storage.WeightsFile, weights)
	}
	if err == nil {
		err = r.saved.store.WriteResult(ctx, r.task, result, l.Curve)
	}
	if err != nil {
		return err
	}
	if err := r.saved.removeExcept(ctx); err != nil {
		contract.Log.Warn("cannot remove the checkpoints", "cause", err.Error())
	}
	return nil
}
