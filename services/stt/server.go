// Package stt is the service that turns speech into text, with Vosk.
package stt

import (
	"cmp"
	"context"
	"errors"
	"io"
	"sync"

	vosk "github.com/alphacep/vosk-api/go"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	sttv1 "pipit/proto/pipit/stt/v1"
	"pipit/proto/rpc"
	"pipit/proto/settings"
)

const (
	lowestRate  = 8000
	highestRate = 192000
)

// Register is the service's registration, for rpc.Run.
func Register(_ context.Context, service *rpc.Service, settings settings.STT) error {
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
	model func() (*vosk.VoskModel, error)
}

func (s *server) Recognize(stream grpc.BidiStreamingServer[sttv1.RecognizeRequest, sttv1.RecognizeResponse]) error {
	model, err := s.model()
	if err != nil {
		return err
	}
	request, err := stream.Recv()
	if errors.Is(err, io.EOF) {
		return nil
	} else if err != nil {
		return err
	}
	rate, partials := int(cmp.Or(request.SampleRate, modelRate)), request.Partials
	if rate < lowestRate || rate > highestRate {
		return status.Errorf(codes.InvalidArgument, "the sample rate is %d Hz; it must be from %d to %d", rate, lowestRate, highestRate)
	}
	r, err := newRecognizer(model, rate)
	if err != nil {
		return err
	}
	defer r.close()
	samples, lastPartial := 0, ""
	send := func(result string, final bool) error {
		text := textOf(result)
		if !final && text == lastPartial {
			return nil
		}
		if lastPartial = text; final {
			lastPartial = ""
		}
		return stream.Send(&sttv1.RecognizeResponse{Text: text, Final: final, At: float64(samples) / float64(rate)})
	}
	for ; err == nil; request, err = stream.Recv() {
		if len(request.Audio)%2 != 0 {
			return status.Error(codes.InvalidArgument, "the audio must come in whole 16-bit samples")
		}
		samples += len(request.Audio) / 2
		ended, err := r.accept(request.Audio)
		if ended {
			err = send(r.vosk.Result(), true)
		} else if err == nil && partials {
			err = send(r.vosk.PartialResult(), false)
		}
		if err != nil {
			return err
		}
	}
	if !errors.Is(err, io.EOF) {
		return err
	}
	return send(r.vosk.FinalResult(), true)
}
