// Package tts is the service that turns text into speech, and the one owner of
// the speaker. Audio passes through pipes only.
package tts

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	ttsv1 "pipit/proto/pipit/tts/v1"
	"pipit/proto/rpc"
	"pipit/proto/settings"
)

const longestText = 64 << 10

// Register is the service's registration, for rpc.Run.
func Register(_ context.Context, service *rpc.Service, settings settings.TTS) error {
	ttsv1.RegisterTtsServiceServer(service, &server{settings: settings})
	return nil
}

type server struct {
	ttsv1.UnimplementedTtsServiceServer
	settings settings.TTS
	queue    queue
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
	err := s.queue.do(ctx, int(request.Priority), func(ctx context.Context) error {
		// A hung player must not hold the speaker for ever; no voice takes a second for each byte.
		ctx, cancel := context.WithTimeout(ctx, 10*time.Second+time.Duration(len(request.Text))*time.Second)
		defer cancel()
		return play(ctx, func(out sink) error { return synthesize(ctx, s.settings, request.Text, out) })
	})
	switch {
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
	err := synthesize(stream.Context(), s.settings, request.Text, func(rate int, samples []byte) error {
		return stream.Send(&ttsv1.SynthesizeResponse{SampleRate: uint32(rate), Audio: slices.Clone(samples)})
	})
	if err != nil {
		return status.Error(codes.FailedPrecondition, err.Error())
	}
	return nil
}

func (s *server) Stop(context.Context, *ttsv1.StopRequest) (*ttsv1.StopResponse, error) {
	s.queue.stop()
	return &ttsv1.StopResponse{}, nil
}
