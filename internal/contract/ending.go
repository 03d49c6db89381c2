package contract

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"
	"unicode"

	"pgmbench.io/pgmbench/internal/dataset/importer"
	"pgmbench.io/pgmbench/internal/dataset/pack"
	"pgmbench.io/pgmbench/internal/policy"
	"pgmbench.io/pgmbench/internal/volume"
)

// GracePeriod is the time between SIGTERM and SIGKILL, for a last checkpoint.
const GracePeriod = time.Minute

// WithGrace gives a context for the last writes, which outlives ctx by most of GracePeriod.
func WithGrace(ctx context.Context) (context.Context, context.CancelFunc) {
	finishing, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(GracePeriod-5*time.Second, cancel) })
	return finishing, func() { stop(); cancel() }
}

// PastDeadline explains a run that was stopped for taking too long.
const PastDeadline = "the run went past its deadline: raise spec.pod.activeDeadlineSeconds"

type reasonedError struct {
	reason string
	error
}

func (e *reasonedError) Unwrap() error { return e.error }

// Because gives an error one of policy's reasons. An error without one counts as a crash.
func Because(reason string, err error) error { return &reasonedError{reason, err} }

// Conclude writes the task's outcome, and returns the code to exit with.
func (t *Task) Conclude(outcome Outcome, err error) int {
	code := 0
	if err != nil {
		outcome = Outcome{Error: Tidy(err.Error()), Reason: ReasonOf(err)}
		code = policy.ExitCode(outcome.Reason)
		Log.Error(err.Error())
	}
	if errors.Is(err, context.Canceled) {
		outcome.Error = "interrupted"
	}
	if err := t.Report(outcome); err != nil {
		Log.Error("cannot report the outcome: " + err.Error())
		return max(code, 1)
	}
	return code
}

// Report writes an outcome. A result goes to the log too, where the operator can read it while the pod still runs, or
// if its termination message was cut short.
func (t *Task) Report(outcome Outcome) error {
	text, err := outcome.Message()
	if err != nil {
		return err
	}
	if outcome.Result != nil {
		_, _ = os.Stderr.Write(text) // the file is what counts
	}
	return os.WriteFile(t.OutcomePath, text, 0o644)
}

// ReasonOf says why a task ended with an error.
func ReasonOf(err error) string {
	if errors.Is(err, context.Canceled) {
		return policy.Interrupted
	}
	if volume.IsAway(err) { // whatever was being read is not to blame
		return policy.StorageAway
	}
	if reasoned, ok := errors.AsType[*reasonedError](err); ok {
		return reasoned.reason
	}
	if _, ok := errors.AsType[*importer.InputError](err); ok || errors.Is(err, pack.ErrDamaged) {
		return policy.BadData
	}
	return policy.Crash
}

// maxMessageRunes keeps an outcome within a termination message even if JSON escapes every character.
const maxMessageRunes = 600

// Tidy makes one printable line of bounded length from any text. Of a long one it keeps both ends.
func Tidy(text string) string {
	runes := []rune(strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsPrint(r) }), " "))
	if len(runes) > maxMessageRunes {
		runes = slices.Concat(runes[:maxMessageRunes/2-3], []rune(" … "), runes[len(runes)-maxMessageRunes/2:])
	}
	return string(runes)
}

// Explain says why a trainer exited with a code other than 0, from its outcome or else from the end of its log.
func Explain(exitCode int, message string) policy.Ending {
	if outcome, err := ParseOutcome(message); err == nil && outcome.Error != "" {
		return policy.Ending{Reason: cmp.Or(outcome.Reason, policy.ReasonOfExit(exitCode)), Message: outcome.Error}
	}
	explanation := fmt.Sprintf("the trainer exited with code %d", exitCode)
	// The last lines name the cause, and what comes before is mostly a stack.
	lines := strings.Split(strings.TrimSpace(message), "\n")
	if log := Tidy(strings.Join(lines[max(0, len(lines)-3):], "\n")); log != "" {
		explanation += ": " + log
	}
	return policy.Ending{Reason: policy.ReasonOfExit(exitCode), Message: explanation}
}

// IsSuccess reports whether a trainer that has ended did its work. One that was killed while it stored its result has.
func IsSuccess(exitCode int, message string) bool {
	if exitCode == 0 {
		return true
	}
	outcome, _ := ParseOutcome(message) // most failures have none
	return outcome.Storing
}
