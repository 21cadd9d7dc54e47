// Package studio is a private PulseAudio server with no hardware behind it, for measuring and testing the voice loop.
package studio

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"pipit/services/platform/child"
	"pipit/services/platform/homedir"
)

// Studio is a running server.
type Studio struct {
	// Env points PulseAudio's clients at it.
	Env []string
	// Folder is the server's working folder, for any pipes that its modules use.
	Folder string

	stop func()
}

// NullSink is the module for a 16 kHz speaker that can be recorded as NAME.monitor.
func NullSink(name string) string {
	return "module-null-sink format=s16le rate=16000 channels=1 norewinds=1 sink_name=" + name
}

// Open starts a server with the modules that the function gives for its folder. The first sink is the default.
func Open(ctx context.Context, modules func(folder string) []string) (*Studio, error) {
	folder, err := os.MkdirTemp(homedir.SystemTemp(), "pipit-studio")
	if err != nil {
		return nil, err
	}
	socket := filepath.Join(folder, "socket")
	args := []string{"-n", "--daemonize=no", "--exit-idle-time=-1", "--use-pid-file=no", "--disable-shm", "--log-level=error"}
	for _, module := range append(modules(folder), "module-native-protocol-unix auth-anonymous=1 socket="+socket) {
		args = append(args, "--load="+module)
	}
	ctx, cancel := context.WithCancel(ctx)
	cmd := child.Command(ctx, "pulseaudio", args...)
	cmd.Env = append(os.Environ(), "HOME="+folder, "XDG_CONFIG_HOME="+folder, "PULSE_RUNTIME_PATH="+folder, "DBUS_SESSION_BUS_ADDRESS=unix:path="+filepath.Join(folder, "no-bus"))
	ended := make(chan error, 1)
	go func() {
		defer close(ended)
		ended <- errors.Join(child.Run(cmd), os.RemoveAll(folder))
	}()
	s := &Studio{Env: []string{"PULSE_SERVER=unix:" + socket}, Folder: folder, stop: func() {
		cancel()
		<-ended
	}}
	for {
		if conn, err := net.Dial("unix", socket); err == nil {
			return s, conn.Close()
		}
		select {
		case err := <-ended:
			cancel()
			return nil, fmt.Errorf("pulseaudio does not start: %w", err)
		case <-time.After(10 * time.Millisecond):
		}
	}
}

// Close stops the server.
func (s *Studio) Close() { s.stop() }

// Command is a run of one of PulseAudio's clients, which has not begun.
func (s *Studio) Command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := child.Command(ctx, program, args...)
	cmd.Env = append(os.Environ(), s.Env...)
	return cmd
}
