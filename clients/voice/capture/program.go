package capture

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"pipit/services/platform/child"
)

// program is a running parec or arecord.
type program struct {
	device string
	inlet  *inlet
	in     *bufio.Reader
	kill   context.CancelFunc
	wait   func() error
}

// startProgram returns once audio has come.
func startProgram(ctx context.Context, device string, dozing *atomic.Bool, name string, args ...string) (*program, error) {
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	in, out := newInlet(ends[0], dozing), os.NewFile(uintptr(ends[1]), name)
	ctx, kill := context.WithCancel(ctx)
	cmd := child.Command(ctx, name, append(args, "--device="+device)...)
	cmd.Stdout = out
	wait, err := child.Begin(cmd)
	if _ = out.Close(); err != nil {
		kill()
		return nil, errors.Join(err, in.Close())
	}
	p := &program{device: device, inlet: in, in: bufio.NewReaderSize(in, inletBuffer), kill: kill, wait: sync.OnceValue(wait)}
	if _, err := p.in.Peek(1); err != nil {
		return nil, p.explain(err)
	}
	return p, nil
}

func (p *program) Read(bool) (Frame, error) {
	frame := Frame{Heard: make([]byte, FrameBytes)}
	if _, err := io.ReadFull(p.in, frame.Heard); err != nil {
		return Frame{}, p.explain(err)
	}
	return frame, nil
}

// explain gives the program a second to say why its output ended.
func (p *program) explain(cause error) error {
	defer p.Close()
	if !errors.Is(cause, errStalled) {
		defer time.AfterFunc(time.Second, p.kill).Stop()
		cause = cmp.Or(p.wait(), errors.New("it gave no reason"))
	}
	return failure(p.device, cause)
}

func (p *program) Close() {
	p.kill()
	_ = p.wait()
	p.inlet.hangUp()
}
