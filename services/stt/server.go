// Package stt is the service that turns speech into text, with Vosk.
package stt

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"

	vosk "github.com/alphacep/vosk-api/go"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	sttv1 "pipit/proto/pipit/stt/v1"
	"pipit/proto/settings"
	"pipit/services/platform/lifecycle"
)

const (
	lowestRate  = 1000
	highestRate = 768000
)

// Register is the service's registration, for lifecycle.Run.
func Register(_ context.Context, service *lifecycle.Service, settings settings.STT) error {
	// On the first call, so that a health check or reflection does not cost a model.
	sttv1.RegisterSttServiceServer(service, &server{model: sync.OnceValues(func() (*vosk.VoskModel, error) {
		model, err := loadModel(settings.Active.Path)
		if err != nil {
			service.Retire() // the next process is given whichever model is active by then
			return nil, status.Errorf(codes.FailedPrecondition, "the speech model %s does not load (%v): see `pipit models verify`", settings.Active.Path, err)
		}
		return model, nil
	})})
	return nil
}

type server struct {
	sttv1.UnimplementedSttServiceServer
	model  func() (*vosk.VoskModel, error)
	spares spares
}

// recognizer takes a rate of zero as the model's. Given spares, it prefers one of those.
func (s *server) recognizer(sampleRate uint32, phrases []string, spares *spares) (*recognizer, error) {
	rate := int(cmp.Or(sampleRate, modelRate))
	if rate < lowestRate || rate > highestRate {
		return nil, status.Errorf(codes.InvalidArgument, "the sample rate is %d Hz; it must be from %d to %d", rate, lowestRate, highestRate)
	}
	model, err := s.model()
	if err != nil {
		return nil, err
	}
	grammar := grammarOf(model, phrases)
	if spares != nil {
		if r := spares.take(rate, grammar); r != nil {
			return r, nil
		}
	}
	return newRecognizer(model, rate, grammar)
}

func unlessEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

func (s *server) Recognize(stream grpc.BidiStreamingServer[sttv1.RecognizeRequest, sttv1.RecognizeResponse]) error {
	request, err := stream.Recv()
	if err != nil {
		return unlessEOF(err)
	}
	// What a recogniser has heard before can tip a near tie, and a file's transcript must not depend on that.
	r, err := s.recognizer(request.SampleRate, nil, nil)
	if err != nil {
		return err
	}
	defer r.close()
	partials, samples, lastPartial := request.Partials, 0, ""
	send := func(result string, final bool) error {
		text := textOf(result)
		if !final && text == lastPartial {
			return nil
		}
		if lastPartial = text; final {
			lastPartial = ""
		}
		return stream.Send(&sttv1.RecognizeResponse{Text: text, Final: final, At: float64(samples) / float64(r.rate)})
	}
	for ; err == nil; request, err = stream.Recv() {
		// A second at a time, since Vosk ends an utterance only between calls, and its memory grows until then.
		for piece := range slices.Chunk(request.Audio, 2*r.rate) {
			samples += len(piece) / 2
			ended, err := r.accept(piece)
			switch {
			case ended && r.seconds() > recordingLife:
				err = errors.Join(send(r.final(), true), r.renew())
			case ended:
				err = send(r.vosk.Result(), true)
			case err == nil && partials:
				err = send(r.vosk.PartialResult(), false)
			}
			if err != nil {
				return err
			}
		}
	}
	if !errors.Is(err, io.EOF) {
		return err
	}
	return send(r.final(), true)
}

func (s *server) Lookup(_ context.Context, request *sttv1.LookupRequest) (*sttv1.LookupResponse, error) {
	model, err := s.model()
	if err != nil {
		return nil, err
	}
	return &sttv1.LookupResponse{Unknown: slices.DeleteFunc(request.Words, func(word string) bool {
		return word != unknownWord && knows(model, strings.ToLower(word))
	})}, nil
}
