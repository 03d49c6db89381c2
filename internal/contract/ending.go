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
)

// Exit codes with a meaning. Any other failure is retried.
const (
	ExitPermanent   = 65  // trying again would only repeat the error
	ExitInterrupted = 143 // stopped by SIGTERM, which spends no retry
)

// GracePeriod is the time between SIGTERM and SIGKILL, for a last checkpoint.
const GracePeriod = time.Minute

// PastDeadline explains a run that was stopped for taking too long.
const PastDeadline = "the run went past its deadline: raise spec.pod.activeDeadlineSeconds"

// Reasons for which a trainer fails for good.
const (
	ReasonBadData       = "BadData"
	ReasonBadResult     = "BadResult"
	ReasonBadSettings   = "BadSettings"
	ReasonNoGPU         = "NoGPU"
	ReasonNonFiniteLoss = "NonFiniteLoss"
	ReasonOutOfMemory   = "OutOfMemory"
	ReasonPackMissing   = "PackMissing"
	ReasonStorage       = "StorageUnusable"
)

var reasons = []string{
	ReasonBadData, ReasonBadResult, ReasonBadSettings, ReasonNoGPU, ReasonNonFiniteLoss, ReasonOutOfMemory, ReasonPackMissing, ReasonStorage,
}

type permanentError struct {
	reason string
	error
}

func (e *permanentError) Unwrap() error { return e.error }

// Permanent marks an error that a retry would only repeat.
func Permanent(reason string, err error) error { return &permanentError{reason, err} }

// Conclude writes the task's outcome, and returns the code to exit with.
func (t *Task) Conclude(outcome Outcome, err error) int {
	code := 0
	if err != nil {
		outcome, code = Outcome{Error: Tidy(err.Error()), Reason: reasonOf(err)}, 1
		Log.Error(err.Error())
	}
	if outcome.Reason != "" {
		code = ExitPermanent
	}
	if errors.Is(err, context.Canceled) {
		outcome, code = Outcome{Error: "interrupted"}, ExitInterrupted
	}
	text, err := outcome.Message()
	if err == nil {
		err = os.WriteFile(t.OutcomePath, text, 0o644)
	}
	if err != nil {
		Log.Error("cannot report the outcome: " + err.Error())
		return max(code, 1)
	}
	return code
}

func reasonOf(err error) string {
	if permanent, ok := errors.AsType[*permanentError](err); ok {
		return permanent.reason
	}
	if _, ok := errors.AsType[*importer.InputError](err); ok || errors.Is(err, pack.ErrDamaged) {
		return ReasonBadData
	}
	return ""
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
func Explain(exitCode int, message string) (reason, explanation string) {
	if outcome, err := ParseOutcome(message); err == nil && outcome.Error != "" {
		return cmp.Or(outcome.Reason, "TrainerFailed"), outcome.Error
	}
	explanation = fmt.Sprintf("the trainer exited with code %d", exitCode)
	// The last lines name the cause, and what comes before is mostly a stack.
	lines := strings.Split(strings.TrimSpace(message), "\n")
	if log := Tidy(strings.Join(lines[max(0, len(lines)-3):], "\n")); log != "" {
		explanation += ": " + log
	}
	return "TrainerFailed", explanation
}
