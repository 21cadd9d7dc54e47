// Package session is a client's handle on a running pipit. It composes stt, agent and tts.
package session

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/connectivity"
	"google.golang.org/grpc/status"

	agentv1 "pipit/proto/pipit/agent/v1"
	launcherv1 "pipit/proto/pipit/launcher/v1"
	"pipit/proto/rpc"
	"pipit/services/platform/homedir"
	"pipit/services/platform/installed"
	"pipit/services/platform/lifecycle"
	"pipit/services/platform/wallclock"
)

// DetachedArgument has pipitd run the launcher, and report its start on descriptor 3.
const DetachedArgument = "detached"

// Session holds one connection for each service that it has used.
type Session struct {
	Home homedir.Home

	mu    sync.Mutex
	conns map[string]*grpc.ClientConn
}

// Attach starts nothing, and reports whether the launcher is running.
func Attach(home homedir.Home) (*Session, bool) {
	// The voice loop dies with the launcher that keeps it, and must never start another.
	return &Session{Home: home, conns: map[string]*grpc.ClientConn{}}, lifecycle.Supervised() || home.Up()
}

// Start gives a session on the environment's home, and starts the launcher if need be.
func Start() (*Session, error) {
	s, running := Attach(homedir.Find())
	if !running {
		return s, launch()
	}
	if os.Getenv("TZ") != "" { // the launcher has checked the machine's zone, but not this shell's
		return s, wallclock.Check()
	}
	return s, nil
}

// StartInZone is Start for a client that takes requests, whose times the services read.
// It refuses if the user's TZ is not the one that pipit was started with, since an alarm would be hours off.
func StartInZone() (*Session, error) {
	s, err := Start()
	if err != nil || os.Getenv("TZ") == "" {
		return s, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	theirs, failure := s.Launcher().Zone(ctx, &launcherv1.ZoneRequest{}) // the request itself reports a launcher that is away
	now := wallclock.Now()
	if _, ours := now.Zone(); failure == nil && ours != int(theirs.OffsetSeconds) {
		running := now.In(time.FixedZone("", int(theirs.OffsetSeconds))).Format("UTC-07:00")
		return s, fmt.Errorf("TZ is %q, but pipit is running in %s: run `pipit down`, and it starts again in your zone", os.Getenv("TZ"), running)
	}
	return s, nil
}

// launch leaves it to a lock to pick among launchers that start together.
func launch() error {
	ready, report, err := os.Pipe()
	if err != nil {
		return err
	}
	defer ready.Close()
	cmd := exec.Command(installed.Path("pipitd"), DetachedArgument)
	cmd.ExtraFiles = []*os.File{report}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	err = cmd.Start()
	_ = report.Close()
	if err != nil {
		return fmt.Errorf("the launcher does not start: %w", err)
	}
	go func() { _ = cmd.Wait() }()
	if outcome, _ := io.ReadAll(ready); string(outcome) != rpc.Ready {
		return errors.New(cmp.Or(string(outcome), "the launcher ended as it started: run pipitd to see why"))
	}
	return nil
}

// Conn is the connection to a service.
func (s *Session) Conn(service string) *grpc.ClientConn {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.conns[service] == nil {
		s.conns[service] = s.Home.Dial(service)
	}
	return s.conns[service]
}

// Close closes the connections. pipit runs on.
func (s *Session) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, conn := range s.conns {
		_ = conn.Close()
	}
	clear(s.conns)
}

// Launcher is the launcher's client.
func (s *Session) Launcher() launcherv1.LauncherServiceClient {
	return launcherv1.NewLauncherServiceClient(s.Conn(rpc.Launcher))
}

// Agent is the agent's client.
func (s *Session) Agent() agentv1.AgentServiceClient {
	return agentv1.NewAgentServiceClient(s.Conn(rpc.Agent))
}

// Reload has the launcher apply config.toml and the installed models as they now are.
func (s *Session) Reload(ctx context.Context) error {
	_, err := s.Launcher().Reload(ctx, &launcherv1.ReloadRequest{})
	return err
}

// Settings reads a client's own section of config.toml into its type from package settings.
func (s *Session) Settings(ctx context.Context, client string, into any) error {
	response, err := s.Launcher().ClientSettings(ctx, &launcherv1.ClientSettingsRequest{Client: client})
	if err != nil {
		return err
	}
	return json.Unmarshal([]byte(response.Json), into)
}

// Shutdown stops everything, and returns once the launcher has left too.
func (s *Session) Shutdown(ctx context.Context) error {
	conn := s.Conn(rpc.Launcher)
	defer s.Close()
	_, err := s.Launcher().Shutdown(ctx, &launcherv1.ShutdownRequest{})
	if err == nil {
		conn.WaitForStateChange(ctx, connectivity.Ready)
	}
	return err
}

// WasKilled reports whether a call failed because its service or the launcher was killed or restarted, rather than shut down or broken.
func WasKilled(err error) bool {
	if _, missing := os.Stat(homedir.Find().Socket(rpc.Launcher)); missing != nil {
		return false // only an orderly exit removes the socket
	}
	backingOff := status.Code(err) == codes.FailedPrecondition && strings.HasSuffix(rpc.Message(err), "(killed)")
	return backingOff || status.Code(err) == codes.Unavailable
}
