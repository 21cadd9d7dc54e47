// Package schedule is the service that keeps timers on disk and rings them. It
// need not stay running: the launcher starts it for the next deadline.
package schedule

import (
	"context"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	launcherv1 "pipit/proto/pipit/launcher/v1"
	schedulev1 "pipit/proto/pipit/schedule/v1"
	ttsv1 "pipit/proto/pipit/tts/v1"
	"pipit/proto/rpc"
)

const (
	longestTimer = 366 * 24 * time.Hour
	longestLabel = 1000
)

// Register is the service's registration, for rpc.Run.
func Register(ctx context.Context, service *rpc.Service, _ struct{}) error {
	store, err := openStore(service.Home.Database(rpc.Schedule))
	if err != nil {
		return err
	}
	ringer := &ringer{
		store: store, service: service, changed: make(chan struct{}, 1),
		launcher: launcherv1.NewLauncherServiceClient(service.Home.Dial(rpc.Launcher)),
		tts:      ttsv1.NewTtsServiceClient(service.Home.Dial(rpc.TTS)),
	}
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		ringer.run(ctx)
	}()
	service.OnExit(func() {
		<-stopped
		ringer.run(ctx) // once more, for the wake time of what was added while draining
		_ = store.db.Close()
	})
	schedulev1.RegisterScheduleServiceServer(service, &server{store: store, changed: ringer.reconsider})
	return nil
}

type server struct {
	schedulev1.UnimplementedScheduleServiceServer
	store   store
	changed func()
}

func (e entry) message() *schedulev1.Entry {
	return &schedulev1.Entry{Id: e.id, Label: e.label, Due: timestamppb.New(e.due()), Length: durationpb.New(e.length)}
}

func (s *server) AddTimer(ctx context.Context, request *schedulev1.AddTimerRequest) (*schedulev1.AddTimerResponse, error) {
	length := request.Length.AsDuration()
	if length < time.Second || length > longestTimer {
		return nil, status.Error(codes.InvalidArgument, "a timer runs for at least a second and at most a year")
	}
	if len(request.Label) > longestLabel {
		return nil, status.Errorf(codes.InvalidArgument, "a label has at most %d bytes", longestLabel)
	}
	defer s.changed()
	added, err := s.store.add(ctx, request.Label, length)
	return &schedulev1.AddTimerResponse{Entry: added.message()}, err
}

func (s *server) List(ctx context.Context, _ *schedulev1.ListRequest) (*schedulev1.ListResponse, error) {
	entries, err := s.store.soonest(ctx, -1)
	response := &schedulev1.ListResponse{}
	for _, e := range entries {
		response.Entries = append(response.Entries, e.message())
	}
	return response, err
}

func (s *server) Cancel(ctx context.Context, request *schedulev1.CancelRequest) (*schedulev1.CancelResponse, error) {
	defer s.changed()
	found, err := s.store.remove(ctx, request.Id)
	if err == nil && !found {
		err = status.Error(codes.NotFound, "there is no such timer")
	}
	return &schedulev1.CancelResponse{}, err
}
