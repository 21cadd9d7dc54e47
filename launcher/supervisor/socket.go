package supervisor

import (
	"context"
	"fmt"
	"net"
	"os"
	"time"

	"golang.org/x/sys/unix"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"pipit/proto/rpc"
)

// socket listens on a service's behalf, and never accepts unless it is refusing.
// A resident client's is nil.
type socket struct {
	path string
	file *os.File
}

// listen makes the socket by hand: with one from package net, passing it to a
// child would clear O_NONBLOCK for both.
func listen(path string) (*socket, error) {
	fd, err := unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_NONBLOCK|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	_ = os.Remove(path) // left by a launcher that was killed
	if err = unix.Bind(fd, &unix.SockaddrUnix{Name: path}); err == nil {
		err = unix.Listen(fd, unix.SOMAXCONN)
	}
	if err != nil {
		_ = unix.Close(fd)
		return nil, fmt.Errorf("listening on %s: %w", path, err)
	}
	return &socket{path, os.NewFile(uintptr(fd), path)}, nil
}

func (s *socket) close() {
	if s == nil {
		return
	}
	_ = os.Remove(s.path)
	_ = s.file.Close()
}

// await returns when a connection is waiting, or the context ends.
func (s *socket) await(ctx context.Context) {
	raw, err := s.file.SyscallConn()
	if err != nil {
		return
	}
	interrupted := make(chan struct{})
	keep := context.AfterFunc(ctx, func() {
		_ = s.file.SetReadDeadline(time.Now())
		close(interrupted)
	})
	_ = raw.Read(func(fd uintptr) bool {
		ready, _ := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, 0)
		return ready != 0
	})
	if !keep() {
		<-interrupted
		_ = s.file.SetReadDeadline(time.Time{})
	}
}

// refuse answers every call with the reason, for a while. Left unanswered,
// clients would wait for an opaque timeout.
func (s *socket) refuse(ctx context.Context, reason string, period time.Duration) {
	ctx, cancel := context.WithTimeout(ctx, period)
	defer cancel()
	if s == nil {
		<-ctx.Done()
		return
	}
	listener, err := net.FileListener(s.file)
	if err != nil {
		<-ctx.Done()
		return
	}
	server := rpc.NewServer(grpc.UnknownServiceHandler(func(any, grpc.ServerStream) error {
		return status.Error(codes.FailedPrecondition, reason)
	}))
	server.Start(listener)
	<-ctx.Done()
	grace, end := context.WithTimeout(context.Background(), 200*time.Millisecond)
	defer end()
	server.Drain(grace.Done())
}
