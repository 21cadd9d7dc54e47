package rpc

import (
	"context"
	"net"

	"golang.org/x/sys/unix"
	"google.golang.org/grpc/peer"
)

// callerAddr is the other end of a Unix socket, with the process that connected.
type callerAddr struct {
	net.Addr
	pid int
}

// CallerPID gives the process that made a call, or 0 if that is not known.
func CallerPID(ctx context.Context) int {
	if caller, ok := peer.FromContext(ctx); ok {
		address, _ := caller.Addr.(callerAddr)
		return address.pid
	}
	return 0
}

func remoteAddr(conn net.Conn) net.Addr {
	socket, ok := conn.(*net.UnixConn)
	if !ok {
		return conn.RemoteAddr()
	}
	address := callerAddr{Addr: conn.RemoteAddr()}
	if raw, err := socket.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) {
			if credentials, err := unix.GetsockoptUcred(int(fd), unix.SOL_SOCKET, unix.SO_PEERCRED); err == nil {
				address.pid = int(credentials.Pid)
			}
		})
	}
	return address
}
