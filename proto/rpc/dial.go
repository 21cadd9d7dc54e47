package rpc

import (
	"context"
	"errors"
	"io"
	"iter"
	"net"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/connectivity"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"
)

// defaultDeadline bounds a unary call whose caller set none.
const defaultDeadline = 5 * time.Minute

// A service takes gRPC's usual 4 MiB, but may answer with more: a thousand turns of history, say.
const longestAnswer = 64 << 20

// Dial returns a connection to a service whose socket is in the folder. It is made by
// its first call, so holding one neither starts a service nor keeps it awake.
//
// The launcher listens on behalf of a service that is starting or restarting,
// so a call simply waits for it. A refused connection means that the launcher
// itself is gone, and fails the call at once.
func Dial(folder, service string) *grpc.ClientConn {
	conn, err := grpc.NewClient("passthrough:///localhost",
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		// A dialer, because a path with ? or % in it is not a valid unix: target.
		grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "unix", Socket(folder, service))
		}),
		grpc.WithConnectParams(grpc.ConnectParams{
			Backoff:           backoff.Config{BaseDelay: 10 * time.Millisecond, Multiplier: 1.6, MaxDelay: 50 * time.Millisecond},
			MinConnectTimeout: time.Minute,
		}),
		grpc.WithDisableServiceConfig(),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(longestAnswer)),
		grpc.WithUnaryInterceptor(caller{service}.unary),
		grpc.WithStreamInterceptor(caller{service}.stream),
	)
	if err != nil {
		panic(err) // only the constant options above could be at fault
	}
	return conn
}

type caller struct{ service string }

// A service that dies between accepting a connection and greeting it fails a
// call that never reached it. Such a call is tried again for this long.
const reconnectWindow = 500 * time.Millisecond

// connect waits out that failure. A launcher that stays away is left for the call to report.
func connect(ctx context.Context, conn *grpc.ClientConn) {
	if conn.GetState() == connectivity.Ready {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, reconnectWindow)
	defer cancel()
	for state := conn.GetState(); state != connectivity.Ready; state = conn.GetState() {
		conn.Connect()
		if !conn.WaitForStateChange(ctx, state) {
			return
		}
	}
}

func (c caller) unary(ctx context.Context, method string, request, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption) error {
	if _, ok := ctx.Deadline(); !ok {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, defaultDeadline)
		defer cancel()
	}
	connect(ctx, conn)
	err := invoke(ctx, method, request, reply, conn, options...)
	if status.Code(err) == codes.Unavailable && repeatable(method) {
		connect(ctx, conn)
		err = invoke(ctx, method, request, reply, conn, options...)
	}
	return c.explain(err)
}

func (c caller) stream(ctx context.Context, desc *grpc.StreamDesc, conn *grpc.ClientConn, method string, open grpc.Streamer, options ...grpc.CallOption) (grpc.ClientStream, error) {
	connect(ctx, conn)
	stream, err := open(ctx, desc, conn, method, options...)
	if err != nil {
		return nil, c.explain(err)
	}
	return explainedStream{stream, c}, nil
}

// explain replaces the transport's account of a dead process with one for the user.
func (c caller) explain(err error) error {
	if status.Code(err) != codes.Unavailable || strings.HasSuffix(Message(err), stoppedEarly) {
		return err
	}
	return status.Error(codes.Unavailable, "the "+c.service+stoppedEarly)
}

const stoppedEarly = " service stopped before it had answered"

type explainedStream struct {
	grpc.ClientStream
	caller caller
}

func (s explainedStream) RecvMsg(m any) error { return s.caller.explain(s.ClientStream.RecvMsg(m)) }

// repeatable reads the method's idempotency_level from its contract.
func repeatable(method string) bool {
	name := strings.ReplaceAll(strings.TrimPrefix(method, "/"), "/", ".")
	descriptor, err := protoregistry.GlobalFiles.FindDescriptorByName(protoreflect.FullName(name))
	if err != nil {
		return false
	}
	options, _ := descriptor.Options().(*descriptorpb.MethodOptions)
	return options.GetIdempotencyLevel() != descriptorpb.MethodOptions_IDEMPOTENCY_UNKNOWN
}

// Message is an error's text without gRPC's framing, also where it has been wrapped.
func Message(err error) string {
	var inner interface {
		error
		GRPCStatus() *status.Status
	}
	if errors.As(err, &inner) {
		return strings.Replace(err.Error(), inner.Error(), inner.GRPCStatus().Message(), 1)
	}
	return err.Error()
}

// Receive ranges over a server's stream, taking the results of the call that
// opens it. An error is the last item.
func Receive[T any](stream interface{ Recv() (*T, error) }, err error) iter.Seq2[*T, error] {
	return func(yield func(*T, error) bool) {
		if err != nil {
			yield(nil, err)
			return
		}
		for {
			message, err := stream.Recv()
			if errors.Is(err, io.EOF) || !yield(message, err) || err != nil {
				return
			}
		}
	}
}
