package web_test

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	healthv1 "google.golang.org/grpc/health/grpc_health_v1"

	"pipit/clients/testbed"
)

// server is a run of `pipit web`.
type server struct {
	address string
	stop    func()
}

// serve runs `pipit web` until it is stopped, or the test ends.
func serve(t testing.TB, p *testbed.Pipit) server {
	t.Helper()
	cmd := p.Command("web", "--port", "0")
	cmd.Stderr = os.Stderr
	stdout, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	stop := sync.OnceFunc(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		_ = cmd.Wait()
	})
	t.Cleanup(stop)
	address, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		t.Fatalf("pipit web printed no address: %v", err)
	}
	return server{strings.TrimSpace(address), stop}
}

// wholeRun is the test in hand, except that what is set up with it lasts until all tests have ended.
type wholeRun struct {
	testing.TB
	cleanups []func()
}

func (w *wholeRun) Cleanup(cleanup func()) { w.cleanups = append(w.cleanups, cleanup) }

// Failed keeps a cleanup from logging to a test that has ended.
func (*wholeRun) Failed() bool { return false }

func (w *wholeRun) TempDir() string {
	folder, err := os.MkdirTemp("", "pipit-page")
	if err != nil {
		w.Fatal(err)
	}
	w.Cleanup(func() { _ = os.RemoveAll(folder) })
	return folder
}

func (w *wholeRun) end() {
	for _, cleanup := range slices.Backward(w.cleanups) {
		cleanup()
	}
}

// home is the pipit that most tests share, on a phone.
type home struct {
	*testbed.Pipit
	phone   *testbed.Phone
	address string
}

var (
	lasting wholeRun
	shared  *home
)

// One thread, since several wait for each other on a busy machine.
const sharedConfig = "offline = true\n[llm]\nthreads = 1\n[feeds]\nspeak = false\nnotify = false\n[tools]\n"

const contacts = `[{"name":"Sam","number":"+15550100199"},{"name":"Robin Ash","number":"+15550100111"},
	{"name":"Robin <b>Vale</b> of the Allotment Society Committee","number":"+15550100122"}]`

// sharedHome has no history and has sent nothing. A test removes the timers, lists and feeds that it makes.
func sharedHome(t *testing.T) *home {
	t.Helper()
	lasting.TB = t
	if shared == nil {
		p := testbed.New(&lasting, sharedConfig)
		phone := p.OnPhone()
		phone.Set("contacts", contacts)
		shared = &home{p, phone, serve(&lasting, p).address}
	}
	shared.phone.Set("sent", "")
	shared.Must("history", "clear")
	return shared
}

// onlineAt is settings with which every address that pipit knows is a server of the test's own.
func onlineAt(address string) string {
	return fmt.Sprintf("[web]\nwikipedia_url = %[1]q\n[weather]\nforecast_url = %[1]q\ngeocoding_url = %[1]q\n[feeds]\nkraken_url = %[1]q\ncoinbase_url = %[1]q\n", address)
}

// reconfigure applies other settings until the test ends.
func (h *home) reconfigure(t *testing.T, config string) {
	t.Helper()
	apply := func(config string) {
		h.Configure(config)
		if err := h.Reload(context.Background()); err != nil {
			t.Fatal(err)
		}
	}
	t.Cleanup(func() { apply(sharedConfig) })
	apply(config)
}

// pause freezes a service, so that whatever needs it waits until resume is called or the test ends.
func (h *home) pause(t *testing.T, service string) (resume func()) {
	t.Helper()
	if _, err := healthv1.NewHealthClient(h.Conn(service)).Check(t.Context(), &healthv1.HealthCheckRequest{}); err != nil {
		t.Fatal(err)
	}
	pid := int(h.Service(service).Pid)
	if pid == 0 || syscall.Kill(pid, syscall.SIGSTOP) != nil {
		t.Fatalf("%s is not running", service)
	}
	resume = sync.OnceFunc(func() { _ = syscall.Kill(pid, syscall.SIGCONT) })
	t.Cleanup(resume)
	return resume
}
