package daemon

import (
	"context"
	"encoding/json"
	"log"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/timestamppb"

	"pipit/launcher/battery"
	"pipit/launcher/config"
	"pipit/launcher/events"
	"pipit/launcher/guard"
	"pipit/launcher/supervisor"
	launcherv1 "pipit/proto/pipit/launcher/v1"
	"pipit/proto/rpc"
	"pipit/proto/settings"
	"pipit/services/platform/explain"
	"pipit/services/platform/homedir"
	"pipit/services/platform/wallclock"
)

const longestEventField = 1024

type server struct {
	launcherv1.UnimplementedLauncherServiceServer
	home     homedir.Home
	settings atomic.Pointer[settings.File]
	services []*supervisor.Service
	events   events.Ring
	battery  battery.Gauge
	guard    *guard.Guard
	keeper   *keeper
	shutdown func()
	stopped  chan struct{} // closed once the services are gone
}

func (s *server) service(name string) (*supervisor.Service, error) {
	for _, service := range s.services {
		if service.Name == name {
			return service, nil
		}
	}
	return nil, status.Errorf(codes.NotFound, "there is no service %q", name)
}

func (s *server) publish(event *launcherv1.Event) {
	for _, field := range []*string{&event.Source, &event.Kind, &event.Detail} {
		*field = strings.ToValidUTF8((*field)[:min(len(*field), longestEventField)], "")
	}
	if event.Time == nil {
		event.Time = timestamppb.Now()
	}
	s.events.Add(event)
	log.Printf("%s: %s %q %v", event.Source, event.Kind, event.Detail, event.Duration.AsDuration())
}

func (s *server) Status(context.Context, *launcherv1.StatusRequest) (*launcherv1.StatusResponse, error) {
	reading := s.guard.Read()
	response := &launcherv1.StatusResponse{LauncherPid: int32(os.Getpid()), MemoryRoomBytes: reading.Room, Processes: int32(reading.Count)}
	for _, service := range s.services {
		if !service.Resident || s.settings.Load().Voice.Listen {
			response.Services = append(response.Services, service.Status())
		}
	}
	for _, warning := range []string{reading.Shortage(), diskWarning(s.home)} {
		if warning != "" {
			response.Warnings = append(response.Warnings, warning)
		}
	}
	return response, nil
}

func (s *server) Zone(context.Context, *launcherv1.ZoneRequest) (*launcherv1.ZoneResponse, error) {
	_, offset := wallclock.Now().Zone()
	return &launcherv1.ZoneResponse{OffsetSeconds: int32(offset)}, nil
}

func (s *server) Shutdown(context.Context, *launcherv1.ShutdownRequest) (*launcherv1.ShutdownResponse, error) {
	s.shutdown()
	<-s.stopped
	return &launcherv1.ShutdownResponse{}, nil
}

func (s *server) Reload(context.Context, *launcherv1.ReloadRequest) (*launcherv1.ReloadResponse, error) {
	file, err := config.Load(s.home.ConfigFile)
	if err != nil {
		return nil, explain.Statusf(codes.InvalidArgument, "%v", err)
	}
	s.settings.Store(&file)
	var stopping sync.WaitGroup
	for _, service := range s.services {
		stopping.Go(service.StopIfOutdated)
	}
	stopping.Wait()
	s.guard.Wake()
	s.keeper.review()
	return &launcherv1.ReloadResponse{}, nil
}

func (s *server) ClientSettings(_ context.Context, request *launcherv1.ClientSettingsRequest) (*launcherv1.ClientSettingsResponse, error) {
	file := s.settings.Load()
	section, ok := map[string]any{"voice": file.Voice, "web": file.Page}[request.Client]
	if !ok {
		return nil, status.Errorf(codes.NotFound, "there is no client %q", request.Client)
	}
	encoded, err := json.Marshal(section)
	return &launcherv1.ClientSettingsResponse{Json: string(encoded)}, err
}

func (s *server) Stop(_ context.Context, request *launcherv1.StopRequest) (*launcherv1.StopResponse, error) {
	service, err := s.service(request.Service)
	if err != nil {
		return nil, err
	}
	service.Stop()
	return &launcherv1.StopResponse{}, nil
}

func (s *server) ReleaseModel(context.Context, *launcherv1.ReleaseModelRequest) (*launcherv1.ReleaseModelResponse, error) {
	service, err := s.service(rpc.LLM)
	if err != nil {
		return nil, err
	}
	if s.settings.Load().LLM.Unload == settings.UnloadAfterTask {
		service.Retire()
	}
	return &launcherv1.ReleaseModelResponse{}, nil
}

func (s *server) SetWake(_ context.Context, request *launcherv1.SetWakeRequest) (*launcherv1.SetWakeResponse, error) {
	service, err := s.service(request.Service)
	if err != nil {
		return nil, err
	}
	var at time.Time
	if request.At != nil {
		at = request.At.AsTime()
	}
	service.SetWake(at)
	return &launcherv1.SetWakeResponse{}, nil
}

func (s *server) CheckBatch(context.Context, *launcherv1.CheckBatchRequest) (*launcherv1.CheckBatchResponse, error) {
	limits := s.settings.Load().Launcher
	reason := s.guard.Read().Shortage()
	if reason == "" {
		reason = s.battery.State().Objection(limits.BatteryLow, limits.BatteryHot)
	}
	return &launcherv1.CheckBatchResponse{Wait: reason != "", Reason: reason}, nil
}

func (s *server) Publish(_ context.Context, request *launcherv1.PublishRequest) (*launcherv1.PublishResponse, error) {
	if request.Event.GetKind() == "" {
		return nil, status.Error(codes.InvalidArgument, "an event needs a kind")
	}
	s.publish(request.Event)
	return &launcherv1.PublishResponse{}, nil
}

func (s *server) Watch(request *launcherv1.WatchRequest, stream grpc.ServerStreamingServer[launcherv1.WatchResponse]) error {
	last := s.events.Last()
	seen := last - min(last, uint64(request.Recent))
	for follow := request.Follow; ; {
		fresh, changed := s.events.After(seen)
		for _, event := range fresh {
			if err := stream.Send(&launcherv1.WatchResponse{Event: event}); err != nil {
				return err
			}
			seen = event.Sequence
		}
		if !follow {
			return nil
		}
		select {
		case <-changed:
		case <-s.stopped:
			follow = false
		case <-stream.Context().Done():
			return nil
		}
	}
}
