// Package termux runs Termux's commands, and tells their failures from their successes.
package termux

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"

	"pipit/services/platform/child"
)

// ErrNoPhone means that the command is not on PATH.
var ErrNoPhone = errors.New("that needs an Android phone with Termux:API")

// ErrPermission means that Android has not granted what the command needs.
var ErrPermission = errors.New("a permission is missing")

// Has reports whether a command is there, which is what makes this a phone to its caller.
func Has(command string) bool {
	_, err := exec.LookPath(command)
	return err == nil
}

// Need fails unless every command is there.
func Need(commands ...string) error {
	for _, command := range commands {
		if !Has(command) {
			return fmt.Errorf("%w (%s was not found)", ErrNoPhone, command)
		}
	}
	return nil
}

// Run gives a command's output. Pass free text as stdin, never as an argument:
// the scripts read a leading dash as an option, and expand backslashes.
//
// The commands wait for the app for ever, so the context needs a deadline.
func Run(ctx context.Context, stdin, command string, args ...string) ([]byte, error) {
	output, _, err := run(ctx, stdin, command, args...)
	return output, err
}

func run(ctx context.Context, stdin, command string, args ...string) (output, errorOutput []byte, err error) {
	if err := Need(command); err != nil {
		return nil, nil, err
	}
	var stdout, stderr bytes.Buffer
	cmd := child.Command(ctx, command, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	if err = child.Start(cmd); err == nil {
		err = cmd.Wait()
	}
	switch {
	case err == nil:
		return stdout.Bytes(), stderr.Bytes(), reported(command, stdout.Bytes())
	case ctx.Err() != nil:
		return nil, nil, &unanswered{command, ctx.Err()}
	case child.WasKilled(err):
		return nil, nil, killed{command}
	case !isBlank(stderr.Bytes()):
		return nil, nil, complaint(command, stderr.Bytes())
	case !isBlank(stdout.Bytes()):
		return nil, nil, complaint(command, stdout.Bytes()) // usage errors go to stdout
	}
	return nil, nil, fmt.Errorf("%s failed: %w", command, err)
}

func isBlank(output []byte) bool { return len(bytes.TrimSpace(output)) == 0 }

// Do runs a command that prints nothing when it works.
func Do(ctx context.Context, stdin, command string, args ...string) error {
	output, err := Run(ctx, stdin, command, args...)
	if err == nil && !isBlank(output) {
		return complaint(command, output)
	}
	return err
}

// Read runs a command that prints JSON.
func Read[T any](ctx context.Context, command string, args ...string) (T, error) {
	var value T
	output, err := Run(ctx, "", command, args...)
	if err != nil || json.Unmarshal(output, &value) == nil {
		return value, err
	}
	if !isBlank(output) && !bytes.ContainsAny(output, "[{") { // some scripts complain in words, and exit 0
		return value, complaint(command, output)
	}
	// After an exception in the app, the output is empty or cut short.
	return value, fmt.Errorf("%s gave no usable answer: look for a notification from Termux:API", command)
}

// errorLine finds the line that names a failure. am may print warnings before it, and advice or a stack after it.
func errorLine(output []byte) (string, bool) {
	for line := range strings.Lines(string(output)) {
		if strings.HasPrefix(strings.ToLower(line), "error") || strings.Contains(line, "Exception") {
			return strings.TrimSpace(line), true
		}
	}
	return "", false
}

func complaint(command string, output []byte) error {
	line, found := errorLine(output)
	if !found {
		line, _, _ = strings.Cut(strings.TrimSpace(string(output)), "\n")
	}
	return fmt.Errorf("%s failed: %.200s", command, line)
}

var permission = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`android\.permission\.([A-Z_]+)`) })

// The API exits 0 on failure, so the body decides.
func reported(command string, output []byte) error {
	var body struct {
		Error    string `json:"error"`
		APIError string `json:"API_ERROR"`
	}
	_ = json.Unmarshal(output, &body) // any other output is the caller's to judge
	var missing []string
	for _, match := range permission().FindAllStringSubmatch(body.Error, -1) {
		missing = append(missing, match[1])
	}
	if len(missing) > 0 {
		return fmt.Errorf("%w (%s): grant it to Termux:API in Android's settings", ErrPermission, strings.Join(slices.Compact(missing), ", "))
	}
	if reason := body.Error + body.APIError; reason != "" {
		return fmt.Errorf("%s failed: %s", command, reason)
	}
	return nil
}

type unanswered struct {
	command string
	cause   error
}

func (u *unanswered) Unwrap() error { return u.cause }
func (u *unanswered) Error() string {
	return u.command + " did not answer in time: check that the Termux:API app is installed and may run in the background"
}

// killed counts as a deadline, which is how a plugin says that its action may or may not have happened.
type killed struct{ command string }

func (killed) Unwrap() error   { return context.DeadlineExceeded }
func (k killed) Error() string { return k.command + " was killed before it had answered" }
