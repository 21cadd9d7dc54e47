package explain_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"pipit/services/platform/explain"
	"pipit/services/platform/installed"
)

func errorOf[T any](_ T, err error) error { return err }

func TestTheSystemsWordsGiveWayToAFix(t *testing.T) {
	folder := t.TempDir()
	file := filepath.Join(folder, "file")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	rude := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer rude.Close()
	address := rude.Listener.Addr().String()
	for want, err := range map[string]error{
		"there is no file or folder " + file + "2: check the path": errorOf(os.Open(file + "2")),
		folder + " is a folder":           errorOf(os.ReadFile(folder)),
		"a file stands where " + file:     os.Mkdir(file+"/below", 0o700),
		file + " exists already":          os.Mkdir(file, 0o700),
		"the disk is full: make room":     &fs.PathError{Op: "write", Path: file, Err: syscall.ENOSPC},
		"no permission to use /a: check":  &fs.PathError{Op: "open", Path: "/a", Err: syscall.EACCES},
		"run `termux-setup-storage`":      &fs.PathError{Op: "open", Path: "/sdcard/a", Err: syscall.EACCES},
		"/b is on a read-only disk":       &os.LinkError{Op: "rename", Old: "/a", New: "/b", Err: syscall.EROFS},
		"absent-program is not installed": exec.Command("absent-program").Run(),
		file + " may not be run":          exec.Command(file).Run(),
		"build or install pipit again":    exec.Command(installed.Path("pipit-absent")).Run(),
		"another program listens on":      errorOf(net.Listen("tcp", address)),
		address + " hung up":              errorOf(http.Get(rude.URL + "/?key=secret")), //nolint:bodyclose // there is none
		"is not valid JSON":               json.Unmarshal([]byte("{,"), new(any)),
		"it took too long: try again":     context.DeadlineExceeded,
		"it took too long":                status.FromContextError(context.DeadlineExceeded).Err(),
		"run `pipit down`":                status.Error(codes.Unimplemented, "unknown method Ask for service pipit.agent.v1.AgentService"),
		"try it in smaller parts":         status.Error(codes.ResourceExhausted, "grpc: received message larger than max (5 vs. 4)"),
	} {
		got := explain.Error(errors.Join(errors.New("first"), fmt.Errorf("saving: %w", err)))
		if !strings.HasPrefix(got, "first\nsaving: ") || !strings.Contains(got, want) || strings.Contains(got, err.Error()) || strings.Contains(got, "secret") {
			t.Errorf("%v gives %q, want %q", err, got, want)
		}
	}
}

func TestPipitsOwnWordsAndTheUsersAreKept(t *testing.T) {
	refusal := status.Error(codes.NotFound, "there is no list called \"permission denied\"")
	if got := explain.Error(fmt.Errorf("reading: %w", refusal)); got != `reading: there is no list called "permission denied"` {
		t.Error(got)
	}
	if got := explain.Sprintf("%q: %v", "context canceled", context.Canceled); got != `"context canceled": it was interrupted` {
		t.Error(got)
	}
}

func TestAHandlersErrorKeepsItsCode(t *testing.T) {
	for want, err := range map[codes.Code]error{
		codes.NotFound:         fmt.Errorf("looking: %w", status.Error(codes.NotFound, "none")),
		codes.DeadlineExceeded: fmt.Errorf("looking: %w", context.DeadlineExceeded),
		codes.Unknown:          fmt.Errorf("looking: %w", &fs.PathError{Op: "open", Path: "/a", Err: syscall.ENOENT}),
	} {
		if got := status.Convert(explain.Status(err)); got.Code() != want || got.Message() != explain.Error(err) {
			t.Errorf("%v gives %v", err, got)
		}
	}
}

func TestTheDiagnosticIsLoggedOnce(t *testing.T) {
	var logged strings.Builder
	explain.LogTo(log.New(&logged, "", 0))
	defer explain.LogTo(nil)
	err := fmt.Errorf("adding milk: %w", &fs.PathError{Op: "chmod", Path: "/state", Err: syscall.EPERM})
	explain.Error(err)
	explain.Error(err)
	if want := "diagnostic: chmod /state: operation not permitted\n"; logged.String() != want {
		t.Errorf("the log has %q", logged.String())
	}
}
