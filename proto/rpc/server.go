package rpc

import (
	"net"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/reflection"
)

const handshakeTimeout = 10 * time.Second

// Server is a gRPC server that can leave a shared socket without failing a call.
type Server struct {
	*grpc.Server
	listener  *handoverListener
	accepting chan struct{}
}

// NewServer makes a server that offers nothing yet.
func NewServer(options ...grpc.ServerOption) *Server {
	return &Server{Server: grpc.NewServer(append(options, grpc.ConnectionTimeout(handshakeTimeout), grpc.ReadBufferSize(readBuffer))...)}
}

// Describe adds health and reflection. Call it after the services are registered.
func (s *Server) Describe() {
	healthy := health.NewServer()
	for name := range s.GetServiceInfo() {
		healthy.SetServingStatus(name, grpc_health_v1.HealthCheckResponse_SERVING)
	}
	grpc_health_v1.RegisterHealthServer(s, healthy)
	reflection.Register(s.Server)
}

// Start serves in the background, and takes the listener over.
func (s *Server) Start(listener net.Listener) {
	s.listener = &handoverListener{Listener: listener}
	s.accepting = make(chan struct{})
	go func() {
		defer close(s.accepting)
		_ = s.Serve(s.listener) // fails when Drain closes the listener
	}()
}

// Drain stops accepting, so that new connections wait for the socket's next
// server, and lets calls finish until cutOff is closed.
func (s *Server) Drain(cutOff <-chan struct{}) {
	_ = s.listener.Close()
	<-s.accepting
	// GracefulStop drops a connection that is accepted but not yet being read.
	s.listener.unread.Wait()
	drained := make(chan struct{})
	go func() {
		s.GracefulStop()
		close(drained)
	}()
	select {
	case <-drained:
	case <-cutOff:
		// Not awaited: Stop can wait for a handler that is stuck in native code.
		go s.Stop()
	}
}

type handoverListener struct {
	net.Listener
	unread sync.WaitGroup
}

func (l *handoverListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	l.unread.Add(1)
	return &handoverConn{Conn: conn, taken: sync.OnceFunc(l.unread.Done)}, nil
}

type handoverConn struct {
	net.Conn
	taken func()
}

func (c *handoverConn) Read(p []byte) (int, error) {
	c.taken()
	return c.Conn.Read(p)
}

func (c *handoverConn) RemoteAddr() net.Addr { return remoteAddr(c.Conn) }

func (c *handoverConn) Close() error {
	c.taken()
	return c.Conn.Close()
}
