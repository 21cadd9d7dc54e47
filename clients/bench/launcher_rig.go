package bench

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/prometheus/procfs"
)

// hangLimit is beyond what any one command takes, even among kills.
const hangLimit = time.Minute

var errHung = errors.New("a command hung")

// rig is a sandbox whose processes are watched and killed from outside. Even on a phone, no message leaves it.
type rig struct {
	*sandbox
	patience time.Duration // with one command
}

func newRig(box *sandbox) (*rig, error) {
	g := &rig{box, hangLimit}
	return g, errors.Join(g.script("termux-sms-send", sendScript), g.script("termux-contact-list", "echo []"))
}

// do gives up on a command that hangs.
func (g *rig) do(ctx context.Context, args ...string) error {
	ctx, cancel := context.WithTimeoutCause(ctx, g.patience, errHung)
	defer cancel()
	err := g.sandbox.do(ctx, args...)
	return errors.Join(err, context.Cause(ctx))
}

// The exit code of a command that waits for an answer.
const exitWaiting = 3

// words gives all that a command printed, and its exit code: -1 if it was killed. Waiting for an answer is no error.
func (g *rig) words(ctx context.Context, args ...string) (printed string, code int, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, g.patience, errHung)
	defer cancel()
	cmd := g.command(ctx, args...)
	output, err := cmd.CombinedOutput()
	code = cmd.ProcessState.ExitCode()
	if err == nil || code == exitWaiting {
		return string(output), code, nil
	}
	return string(output), code, errors.Join(fmt.Errorf("%w: %s", err, output), context.Cause(ctx))
}

func available() int64 {
	proc, _ := procfs.NewDefaultFS()
	if memory, err := proc.Meminfo(); err == nil && memory.MemAvailableBytes != nil {
		return int64(*memory.MemAvailableBytes)
	}
	return 0
}

// eventually tries every millisecond, and gives the last error if that goes on too long.
func eventually(ctx context.Context, try func() error) error {
	for started := time.Now(); ; time.Sleep(time.Millisecond) {
		if err := try(); err == nil || ctx.Err() != nil || time.Since(started) > hangLimit/2 {
			return err
		}
	}
}
