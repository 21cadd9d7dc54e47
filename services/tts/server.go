// Package tts is the service that turns text into speech, and the one owner of
// the speaker. Audio passes through pipes only.
package tts

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	ttsv1 "pipit/proto/pipit/tts/v1"
	"pipit/proto/settings"
	"pipit/services/platform/lifecycle"
)

const longestText = 64 << 10

// Register is the service's registration, for lifecycle.Run.
func Register(ctx context.Context, service *lifecycle.Service, settings settings.TTS) error {
	ttsv1.RegisterTtsServiceServer(service, &server{
		engines:  newEngines(ctx, service, settings),
		hush:     hush{filepath.Join(service.Home.State, "muted"), settings.QuietHours},
		draining: ctx.Done(),
	})
	return nil
}

type server struct {
	ttsv1.UnimplementedTtsServiceServer
	engines  *engines
	hush     hush
	queue    queue
	holds    sync.Map // of chan struct{}, each closed as its hold ends
	playback playback
	draining <-chan struct{}
}

func check(text string) error {
	if strings.TrimSpace(text) == "" {
		return status.Error(codes.InvalidArgument, "there is nothing to say")
	}
	if len(text) > longestText {
		return status.Errorf(codes.InvalidArgument, "the text has %d bytes; at most %d can be said at once", len(text), longestText)
	}
	return nil
}

func (s *server) Speak(ctx context.Context, request *ttsv1.SpeakRequest) (*ttsv1.SpeakResponse, error) {
	if err := check(request.Text); err != nil {
		return nil, err
	}
	rank := replyRank
	switch request.Priority {
	case ttsv1.Priority_PRIORITY_ALARM:
		rank = alarmRank
	case ttsv1.Priority_PRIORITY_UNPROMPTED:
		rank = unpromptedRank
	}
	heldBack := func() bool { return rank == unpromptedRank && (s.hush.muted() || s.hush.quietHours()) }
	if heldBack() {
		return &ttsv1.SpeakResponse{HeldBack: true}, nil
	}
	err := s.queue.do(ctx, rank, func(ctx context.Context) error {
		if err := s.awaitHolds(ctx); err != nil {
			return err
		}
		if heldBack() { // since it began to wait
			return errHeldBack
		}
		s.playback.set(&ttsv1.WatchPlaybackResponse{Text: request.Text, Priority: request.Priority})
		defer s.playback.set(&ttsv1.WatchPlaybackResponse{})
		return s.engines.say(ctx, linesOf(request.Text))
	})
	switch {
	case errors.Is(err, errHeldBack):
		return &ttsv1.SpeakResponse{HeldBack: true}, nil
	case err == nil || errors.Is(err, errStopped):
		return &ttsv1.SpeakResponse{Interrupted: err != nil}, nil
	case errors.Is(err, errQueueFull):
		return nil, status.Error(codes.ResourceExhausted, err.Error())
	}
	return nil, status.Error(codes.FailedPrecondition, err.Error())
}

func (s *server) Synthesize(request *ttsv1.SynthesizeRequest, stream grpc.ServerStreamingServer[ttsv1.SynthesizeResponse]) error {
	if err := check(request.Text); err != nil {
		return err
	}
	if s.engines.natural != nil {
		s.engines.natural.await(stream.Context())
	}
	err := s.engines.synthesize(stream.Context(), linesOf(request.Text), func(rate int, samples []byte) error {
		return stream.Send(&ttsv1.SynthesizeResponse{SampleRate: uint32(rate), Audio: slices.Clone(samples)})
	})
	if err != nil {
		return status.Error(codes.FailedPrecondition, err.Error())
	}
	return nil
}

func (s *server) Stop(context.Context, *ttsv1.StopRequest) (*ttsv1.StopResponse, error) {
	s.queue.stop(alarmRank)
	return &ttsv1.StopResponse{}, nil
}

func (s *server) Chime(ctx context.Context, _ *ttsv1.ChimeRequest) (*ttsv1.ChimeResponse, error) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	if err := (&speaker{stream: "chime"}).play(ctx, chime); err != nil { // the spare player is for the reply
		return nil, status.Error(codes.FailedPrecondition, err.Error())
	}
	return &ttsv1.ChimeResponse{}, nil
}

func (s *server) Prepare(ctx context.Context, _ *ttsv1.PrepareRequest) (*ttsv1.PrepareResponse, error) {
	s.engines.prepare(ctx)
	return &ttsv1.PrepareResponse{}, nil
}

func (s *server) Mute(_ context.Context, request *ttsv1.MuteRequest) (*ttsv1.MuteResponse, error) {
	if request.Muted != nil {
		if err := s.hush.mute(*request.Muted); err != nil {
			return nil, err
		}
	}
	if request.GetMuted() {
		s.queue.stop(unpromptedRank)
	}
	return &ttsv1.MuteResponse{Muted: s.hush.muted(), QuietHours: s.hush.quietHours()}, nil
}

func (s *server) WatchPlayback(_ *ttsv1.WatchPlaybackRequest, stream grpc.ServerStreamingServer[ttsv1.WatchPlaybackResponse]) error {
	for {
		state, changed := s.playback.get()
		if err := stream.Send(state); err != nil {
			return err
		}
		select {
		case <-changed:
		case <-s.draining:
			return nil
		case <-stream.Context().Done():
			return nil
		}
	}
}
