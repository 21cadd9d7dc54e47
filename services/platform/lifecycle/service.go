// Package lifecycle is a service's side of its contract with the launcher. [Run] takes over the
// socket, answers health checks, and drains and exits once the service is idle or told to stop.
package lifecycle

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"net"
	"os"
	"os/signal"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"google.golang.org/grpc"

	launcherv1 "pipit/proto/pipit/launcher/v1"
	"pipit/proto/rpc"
	"pipit/services/platform/explain"
	"pipit/services/platform/gctune"
	"pipit/services/platform/homedir"
)

// Handover is what the launcher gives a service as JSON on its standard input, beside its listening socket as descriptor 3.
type Handover[Settings any] struct {
	Service  string
	Home     homedir.Home
	Idle     time.Duration // before it exits; negative for never
	Settings Settings

	LimitBytes int64         // the resident memory past which it is killed; 0 for none
	HangAfter  time.Duration // how long it may leave health checks unanswered; 0 for ever
}

// Signals from the launcher to a service.
const (
	StopSignal   = syscall.SIGTERM // calls have StopGrace to finish
	RetireSignal = syscall.SIGUSR1 // exit once no call is running
)

// StopGrace is how long calls may run on after StopSignal.
const StopGrace = 2 * time.Second

// How long an idle exit is held up by watchers, and by connections whose call may be on its way from a starved client.
const (
	watcherGrace = 500 * time.Millisecond
	callerGrace  = 5 * time.Second
)

// Service is a service's view of the process that it runs in.
type Service struct {
	grpc.ServiceRegistrar
	Home   homedir.Home
	Events *rpc.Events

	name     string
	launcher launcherv1.LauncherServiceClient
	activity *activity
	patience time.Duration // with work that should have ended
	watchers atomic.Int32
	cleanups []func()
}

// Hold keeps the process from exiting as idle, for work that is outside any call.
func (s *Service) Hold() (release func()) { return s.activity.hold() }

// Retire makes the process exit once no call is running.
func (s *Service) Retire() { s.activity.setTimeout(0) }

// OnExit registers work for after the last call. The latest runs first.
func (s *Service) OnExit(cleanup func()) { s.cleanups = append(s.cleanups, cleanup) }

// Run is the body of a service's process. It calls register, serves until the
// service is idle or told to stop, and drains. The context ends when draining begins.
func Run[Settings any](register func(context.Context, *Service, Settings) error) error {
	var handover Handover[Settings]
	given := json.NewDecoder(os.Stdin)
	given.UseNumber() // a plugin's setting may be a 64-bit ID
	if !Supervised() {
		return errors.New("a service is started by the launcher: run `pipit up`")
	} else if given.Decode(&handover) != nil {
		return errors.New("an older launcher is still running: run `pipit down`")
	}
	explain.LogTo(log.New(os.Stderr, "", 0)) // the launcher copies it to the log
	gctune.ForService(handover.Service, handover.LimitBytes)
	inherited := os.NewFile(3, "socket")
	listener, err := net.FileListener(inherited)
	if err != nil {
		return fmt.Errorf("taking over the socket: %w", err)
	}
	_ = inherited.Close() // a grandchild that held it would leave clients hanging

	stop, retire := make(chan os.Signal, 1), make(chan os.Signal, 1)
	signal.Notify(stop, StopSignal, os.Interrupt)
	signal.Notify(retire, RetireSignal)

	launcher := handover.Home.Dial(rpc.Launcher)
	service := &Service{
		Home:     handover.Home,
		Events:   rpc.NewEvents(launcher, handover.Service),
		name:     handover.Service,
		launcher: launcherv1.NewLauncherServiceClient(launcher),
		activity: newActivity(handover.Idle),
		patience: overdueFactor * handover.HangAfter,
	}
	server := rpc.NewServer(grpc.UnaryInterceptor(service.unary), grpc.StreamInterceptor(service.stream))
	service.ServiceRegistrar = server
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	starting := service.Hold()
	past, end := context.WithCancel(context.Background())
	end()
	registered := expectEnd(past, 3*service.patience) // it may load a model
	err = register(ctx, service, handover.Settings)
	if registered(); err != nil {
		return err
	}
	server.Describe()
	server.Start(listener)
	starting()
	gctune.TrimAfterStartup()

	stopping, cutOff := make(chan struct{}), make(chan struct{})
	cut := sync.OnceFunc(func() { close(cutOff) })
	go func() {
		<-retire
		service.Retire()
	}()
	go func() {
		<-stop
		close(stopping)
		time.AfterFunc(StopGrace, cut)
	}()
	select {
	case <-stopping:
	case <-service.activity.idle:
	}
	cancel()
	service.activity.setTimeout(watcherGrace)
	go func() {
		if <-service.activity.idle; service.watchers.Load() == 0 {
			service.activity.setTimeout(callerGrace)
			<-service.activity.idle
		}
		cut()
	}()
	server.Drain(cutOff)
	defer expectEnd(past, service.patience)()
	for _, cleanup := range slices.Backward(service.cleanups) {
		cleanup()
	}
	service.Events.Settle()
	return nil
}

// Exit ends a process with the outcome of its work. The launcher reports the last line that it wrote.
func Exit(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, explain.Error(err))
		os.Exit(1)
	}
	os.Exit(0)
}

// during counts a call as activity, unless it only observes: health checks,
// reflection and any method whose name starts with Watch.
func (s *Service) during(ctx context.Context, method string, handle func() error) error {
	if strings.HasPrefix(method, "/grpc.") || strings.Contains(method, "/Watch") {
		s.watchers.Add(1)
		defer s.watchers.Add(-1)
		return handle()
	}
	defer s.Hold()()
	defer expectEnd(ctx, s.patience)()
	err := handle()
	if err == nil {
		reportServed()
	}
	s.Events.Settle() // a call's events precede those of whatever its caller does next
	return explain.Status(err)
}

func (s *Service) unary(ctx context.Context, request any, info *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (reply any, err error) {
	err = s.during(ctx, info.FullMethod, func() (err error) {
		reply, err = handle(ctx, request)
		return err
	})
	return reply, err
}

func (s *Service) stream(server any, stream grpc.ServerStream, info *grpc.StreamServerInfo, handle grpc.StreamHandler) error {
	return s.during(stream.Context(), info.FullMethod, func() error { return handle(server, stream) })
}
