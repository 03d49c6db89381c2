package local

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"time"

	"pgmbench.io/pgmbench/api/v1alpha1"
	"pgmbench.io/pgmbench/internal/contract"
	"pgmbench.io/pgmbench/internal/health"
	"pgmbench.io/pgmbench/internal/results"
)

// train sees a run through, with the retries that a Job would give it.
func (s *Session) train(ctx context.Context, run *v1alpha1.PGMRun, milliCPUs int) health.Verdict {
	for spent := int32(0); ; spent++ {
		code, message, err := s.attempt(ctx, run, milliCPUs)
		switch {
		case ctx.Err() != nil && (err != nil || code != 0 || message == ""):
			return health.Verdict{Phase: v1alpha1.Pending, Reason: "Interrupted", Message: "interrupted"}
		case errors.Is(err, context.DeadlineExceeded):
			return health.Verdict{Phase: v1alpha1.Failed, Reason: "DeadlineExceeded", Message: contract.PastDeadline}
		case err != nil:
			return health.Verdict{Phase: v1alpha1.Failed, Reason: "CannotStart", Message: contract.Tidy(err.Error())}
		case code == 0:
			return results.Record(run, message)
		}
		reason, explanation := contract.Explain(code, message)
		if code == contract.ExitPermanent || spent >= *run.Spec.Retries {
			return health.Verdict{Phase: v1alpha1.Failed, Reason: reason, Message: explanation}
		}
		s.progress.Printf("%s is tried again after: %s", run.Name, explanation)
	}
}

// attempt runs the trainer once, and returns its exit code and what a pod's termination message would be.
func (s *Session) attempt(ctx context.Context, run *v1alpha1.PGMRun, milliCPUs int) (code int, message string, err error) {
	scratch, err := os.MkdirTemp("", "pgm-run-")
	if err != nil {
		return 0, "", err
	}
	defer os.RemoveAll(scratch)
	if seconds := run.Spec.Pod.ActiveDeadlineSeconds; seconds != nil {
		var cancel func()
		ctx, cancel = context.WithTimeout(ctx, time.Duration(*seconds)*time.Second)
		defer cancel()
	}
	task := s.task(run)
	task.OutcomePath = filepath.Join(scratch, "outcome")
	command, err := s.command(ctx, run, task)
	if err != nil {
		return 0, "", err
	}
	command.Env = append(command.Env, contract.MilliCPUsVariable+"="+strconv.Itoa(milliCPUs))

	log := &logTail{report: func(p contract.Progress) { s.observe(run, p) }}
	var output io.Writer = log
	if s.Out != "" {
		file, err := appendTo(filepath.Join(s.Out, "logs", run.Name+".log"))
		if err != nil {
			return 0, "", err
		}
		defer file.Close()
		output = io.MultiWriter(log, file)
	}
	command.Stdout, command.Stderr = output, output
	if err := command.Run(); command.ProcessState == nil {
		return 0, "", err
	}

	outcome, _ := os.ReadFile(task.OutcomePath) // a crash leaves none
	code, message = command.ProcessState.ExitCode(), string(outcome)
	if status := command.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
		code = 128 + int(status.Signal())
	}
	if code != 0 && message == "" {
		message = string(log.text)
	}
	if code != 0 || message == "" {
		err = ctx.Err()
	}
	return code, message, err
}

func (s *Session) command(ctx context.Context, run *v1alpha1.PGMRun, task *contract.Task) (*exec.Cmd, error) {
	line, environment, binary := []string{s.Trainer, "train"}, os.Environ(), ""
	if model := run.Spec.Settings; model.Image != "" {
		line, binary = slices.Concat(model.Command, model.Args), s.Self
		for _, variable := range run.Spec.Pod.Env {
			if variable.ValueFrom == nil {
				environment = append(environment, variable.Name+"="+variable.Value)
			}
		}
	}
	for _, variable := range task.Variables(binary) {
		environment = append(environment, variable[0]+"="+variable[1])
		if variable[0] == contract.OutputVariable {
			if err := os.MkdirAll(variable[1], 0o777); err != nil {
				return nil, fmt.Errorf("the storage cannot be used: %w", err)
			}
		}
	}
	command := exec.CommandContext(ctx, line[0], line[1:]...)
	// In a group of its own, the trainer gets one signal on Ctrl-C and not two, so it has time for a checkpoint.
	command.Env, command.SysProcAttr = environment, &syscall.SysProcAttr{Setpgid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGTERM) }
	command.WaitDelay = contract.GracePeriod
	return command, nil
}

func appendTo(path string) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, err
	}
	return os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
}

// logTail keeps the end of a log, and reports the progress in it.
type logTail struct {
	text   []byte
	report func(contract.Progress)
}

func (l *logTail) Write(p []byte) (int, error) {
	l.text = append(l.text, p...)
	l.text = l.text[max(0, len(l.text)-contract.MaxOutcomeBytes):]
	if progress, found := contract.LastProgress(string(l.text)); found {
		l.report(progress)
	}
	return len(p), nil
}
