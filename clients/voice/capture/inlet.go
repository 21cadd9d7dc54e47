package capture

import (
	"errors"
	"os"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// A recorder that gives nothing for this long has hung.
	stallAfter = 5 * time.Second
	// In a quiet room, audio is collected for this long and judged in one go, since waking costs more than judging.
	doze = 240 * time.Millisecond
	// More than a doze's audio.
	inletBuffer = 16 << 10
)

var errStalled = errors.New("nothing came")

// inlet is a socket that audio comes in by. It blocks, which keeps it from
// Go's poller: that would wake the process for each packet, wanted or not.
type inlet struct {
	*os.File
	dozing  *atomic.Bool
	drained bool
}

func newInlet(socket int, dozing *atomic.Bool) *inlet {
	_ = unix.SetsockoptTimeval(socket, unix.SOL_SOCKET, unix.SO_RCVTIMEO, new(unix.NsecToTimeval(int64(stallAfter)))) // every socket takes it
	return &inlet{File: os.NewFile(uintptr(socket), "microphone"), dozing: dozing}
}

func (i *inlet) Read(p []byte) (int, error) {
	if i.drained && i.dozing.Load() {
		time.Sleep(doze)
	}
	n, err := i.File.Read(p)
	if i.drained = n < len(p); errors.Is(err, unix.EAGAIN) {
		err = errStalled
	}
	return n, err
}

// hangUp also ends a Read that is waiting. It may be repeated.
func (i *inlet) hangUp() {
	if raw, err := i.SyscallConn(); err == nil {
		_ = raw.Control(func(socket uintptr) { _ = unix.Shutdown(int(socket), unix.SHUT_RDWR) })
	}
	_ = i.Close()
}
