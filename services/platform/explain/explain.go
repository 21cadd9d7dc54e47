// Package explain words an error for the user: what went wrong, and what to do about it.
//
// Code wraps an error with %w and what it was doing. Wherever an error becomes text, for a reply,
// the terminal, the page or another process, it goes through [Error] or [Sprintf]. They keep pipit's own
// words, replace those of the system, Go and gRPC, and send what they replaced to the log.
package explain

import (
	"fmt"
	"log"
	"strings"
	"sync/atomic"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// LogPrefix begins each diagnostic in the log.
const LogPrefix = "diagnostic: "

var (
	logger     atomic.Pointer[log.Logger]
	lastLogged atomic.Value
)

// LogTo names this process's log. Without one, as in a command whose stderr is the user's, diagnostics are dropped.
func LogTo(destination *log.Logger) { logger.Store(destination) }

// Diagnosed is an error whose text is already fit for the user, and which has more to tell the log.
// The diagnostic must hold nothing that the user said.
type Diagnosed interface {
	error
	Diagnostic() string
}

// Error gives an error's text for the user.
func Error(err error) string {
	if words, diagnostic := translate(err); words != "" {
		record(diagnostic)
		return words
	}
	text := err.Error()
	for _, cause := range causes(err) {
		text = replaceLast(text, cause.Error(), Error(cause))
	}
	return text
}

// Sprintf is fmt.Sprintf with [Error] for each value that is an error.
func Sprintf(format string, values ...any) string {
	worded := make([]any, len(values))
	for i, value := range values {
		worded[i] = value
		if err, ok := value.(error); ok {
			worded[i] = Error(err)
		}
	}
	return fmt.Sprintf(format, worded...)
}

// Statusf is status.Errorf by way of [Sprintf].
func Statusf(code codes.Code, format string, values ...any) error {
	return status.Error(code, Sprintf(format, values...))
}

// Status is a handler's error as its caller should get it: with its code, and the text of [Error].
func Status(err error) error {
	if err == nil {
		return nil
	}
	original, ok := status.FromError(err)
	if !ok {
		original = status.FromContextError(err)
	}
	worded := original.Proto()
	worded.Message = strings.ToValidUTF8(Error(err), "?")
	return status.ErrorProto(worded)
}

func causes(err error) []error {
	switch wrapper := err.(type) { //nolint:errorlint // Error walks the tree itself
	case interface{ Unwrap() []error }:
		return wrapper.Unwrap()
	case interface{ Unwrap() error }:
		if cause := wrapper.Unwrap(); cause != nil {
			return []error{cause}
		}
	}
	return nil
}

// replaceLast takes the last match because a cause follows what was being done, which may quote the user.
func replaceLast(text, old, replacement string) string {
	at := strings.LastIndex(text, old)
	if at < 0 {
		return text
	}
	return text[:at] + replacement + text[at+len(old):]
}

// record logs a diagnostic once, however often in a row its error is worded.
func record(diagnostic string) {
	if destination := logger.Load(); destination != nil && diagnostic != "" && lastLogged.Swap(diagnostic) != diagnostic {
		destination.Print(LogPrefix, diagnostic)
	}
}
