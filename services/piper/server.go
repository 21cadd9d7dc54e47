// Package piper is the service that turns phonemes into a natural voice, with one of Piper's models on ONNX Runtime.
package piper

import (
	"cmp"
	"context"
	"sync"
	"unicode/utf8"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	piperv1 "pipit/proto/pipit/piper/v1"
	"pipit/proto/settings"
	"pipit/services/platform/lifecycle"
)

const (
	// The encoder's time and memory grow with the square of this.
	mostPhonemes     = 1000
	slowest, fastest = 0.25, 4
)

// Register is the service's registration, for lifecycle.Run.
func Register(ctx context.Context, service *lifecycle.Service, settings settings.Piper) error {
	// On the first call, so that a health check or reflection does not cost a model.
	loadOnce := sync.OnceValues(func() (*voice, error) {
		defer service.Hold()() // a watcher alone would not keep the process
		v, err := load(settings.Active.Path)
		if err != nil {
			service.Retire() // the next process is given whichever voice is active by then
			return nil, status.Errorf(codes.FailedPrecondition, "the voice %s does not load (%v): see `pipit doctor`", settings.Active.Name, err)
		}
		return v, nil
	})
	piperv1.RegisterPiperServiceServer(service, &server{load: loadOnce, draining: ctx.Done()})
	return nil
}

type server struct {
	piperv1.UnimplementedPiperServiceServer
	load     func() (*voice, error)
	draining <-chan struct{}
}

func (s *server) WatchVoice(_ *piperv1.WatchVoiceRequest, stream grpc.ServerStreamingServer[piperv1.WatchVoiceResponse]) error {
	v, err := s.load()
	if err != nil {
		return err
	}
	if err := stream.Send(&piperv1.WatchVoiceResponse{EspeakVoice: v.Espeak.Voice}); err != nil {
		return err
	}
	select {
	case <-s.draining:
	case <-stream.Context().Done():
	}
	return nil
}

func (s *server) Synthesize(request *piperv1.SynthesizeRequest, stream grpc.ServerStreamingServer[piperv1.SynthesizeResponse]) error {
	if count := utf8.RuneCountInString(request.Phonemes); count > mostPhonemes {
		return status.Errorf(codes.InvalidArgument, "there are %d phonemes; at most %d can be said at once", count, mostPhonemes)
	}
	speed := cmp.Or(request.Speed, 1)
	if inRange := slowest <= speed && speed <= fastest; !inRange {
		return status.Errorf(codes.InvalidArgument, "the speed must be from %v to %v", slowest, fastest)
	}
	v, err := s.load()
	if err != nil {
		return err
	}
	return v.speak(request.Phonemes, speed, func(audio []byte) error { return stream.Send(&piperv1.SynthesizeResponse{Audio: audio}) })
}
