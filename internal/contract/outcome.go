package contract

import (
	"cmp"
	"context"
	"encoding/json"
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

// Format is the version of Outcome. Every later release must read it, as storage holds outcomes.
const Format = 1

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
	ReasonStorage       = "StorageUnusable"
)

var reasons = []string{ReasonBadData, ReasonBadResult, ReasonBadSettings, ReasonNoGPU, ReasonNonFiniteLoss, ReasonOutOfMemory, ReasonStorage}

// MaxOutcomeBytes is the most that a termination message keeps.
const MaxOutcomeBytes = 4096

// Outcome is a pod's last word: a result, an error, or neither after packing.
type Outcome struct {
	Format int     `json:"pgmbench"`
	Result *Result `json:"result,omitempty"`
	Error  string  `json:"error,omitempty"`
	// Reason is set if the error is permanent.
	Reason string `json:"reason,omitempty"`
}

const outcomeStart = `{"pgmbench":`

// ErrNoOutcome says that a message holds no outcome, or only the end of one.
var ErrNoOutcome = errors.New("it reported no result")

// ErrNewerFormat says that an outcome was written by a later release.
var ErrNewerFormat = errors.New("its result has a newer format than this release reads: upgrade pgmbench")

// ParseOutcome finds the outcome in a termination message, in front of which a runtime may have put text.
// The message is untrusted: a Result must still pass Check.
func ParseOutcome(message string) (Outcome, error) {
	message = message[max(0, len(message)-MaxOutcomeBytes):]
	start := strings.LastIndex(message, outcomeStart)
	if start < 0 {
		return Outcome{}, ErrNoOutcome
	}
	var o Outcome
	err := json.NewDecoder(strings.NewReader(message[start:])).Decode(&o)
	switch {
	case o.Format > Format:
		return Outcome{}, ErrNewerFormat
	case err != nil:
		return Outcome{}, fmt.Errorf("its result is cut off or malformed: %s", Tidy(err.Error()))
	}
	if o.Error = Tidy(o.Error); !slices.Contains(reasons, o.Reason) {
		o.Reason = ""
	}
	return o, nil
}

// Encode gives the outcome as one line.
func (o Outcome) Encode() ([]byte, error) {
	o.Format = Format
	text, err := json.Marshal(o)
	return append(text, '\n'), err
}

type permanentError struct {
	reason string
	error
}

func (e *permanentError) Unwrap() error { return e.error }

// Permanent marks an error that a retry would only repeat.
func Permanent(reason string, err error) error { return &permanentError{reason, err} }

// Conclude writes the task's outcome, and returns the code to exit with.
func (t *Task) Conclude(result *Result, err error) int {
	outcome, code := Outcome{Result: result}, 0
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
	text, err := outcome.Encode()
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
