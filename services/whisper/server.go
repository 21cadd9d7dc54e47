// Package whisper is the service that writes down free text, with whisper.cpp.
package whisper

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	whisperv1 "pipit/proto/pipit/whisper/v1"
	"pipit/proto/rpc"
	"pipit/proto/settings"
	"pipit/services/platform/lifecycle"
	"pipit/services/whisper/whispercpp"
)

const (
	longestOpening  = 200 // bytes
	mostRated       = 16
	mostRatedTokens = 200
	// The models are too small to keep more threads busy.
	mostThreads = 4
)

// Register is the service's registration, for lifecycle.Run.
func Register(_ context.Context, service *lifecycle.Service, settings settings.Whisper) error {
	// On the first call, so that a health check or reflection does not cost a model.
	load := sync.OnceValues(func() (*transcriber, error) {
		model, err := whispercpp.Load(settings.Active.Path)
		if err != nil {
			service.Retire() // the next process is given whichever model is active by then
			return nil, status.Errorf(codes.FailedPrecondition, "the dictation model %s does not load (%v): see `pipit models verify`", settings.Active.Path, err)
		}
		return &transcriber{model: model}, nil
	})
	whisperv1.RegisterWhisperServiceServer(service, &server{load: load, busy: make(chan struct{}, 1)})
	return nil
}

type server struct {
	whisperv1.UnimplementedWhisperServiceServer
	load func() (*transcriber, error)
	busy chan struct{}
}

// threads follows the CPUs that this process may use now. Android changes them when the screen goes off.
func threads() int {
	var mask unix.CPUSet
	if err := unix.SchedGetaffinity(os.Getpid(), &mask); err != nil {
		return min(runtime.NumCPU(), mostThreads)
	}
	return min(mask.Count(), mostThreads)
}

// inTurn lends out the transcriber, for work on a clip.
func (s *server) inTurn(ctx context.Context, clip *whisperv1.Clip, work func(*transcriber) error) error {
	if bytes := len(clip.GetAudio()); bytes%2 != 0 || bytes > 2*frameSamples*windowFrames {
		return status.Error(codes.InvalidArgument, "a clip must be whole 16-bit samples, and last at most 30 seconds")
	}
	if max(len(clip.GetOpening()), len(clip.GetContext())) > longestOpening {
		return status.Errorf(codes.InvalidArgument, "a clip's opening and its context have at most %d bytes each", longestOpening)
	}
	t, err := s.load()
	if err != nil {
		return err
	}
	select {
	case s.busy <- struct{}{}:
		defer func() { <-s.busy }()
	case <-ctx.Done():
		return ctx.Err()
	}
	t.model.Threads = threads()
	return work(t)
}

func clipOf(c *whisperv1.Clip) clip { return clip{c.GetAudio(), c.GetContext(), c.GetOpening()} }

func (s *server) Prepare(context.Context, *whisperv1.PrepareRequest) (*whisperv1.PrepareResponse, error) {
	_, err := s.load()
	return &whisperv1.PrepareResponse{}, err
}

func (s *server) Transcribe(ctx context.Context, request *whisperv1.TranscribeRequest) (*whisperv1.TranscribeResponse, error) {
	response := &whisperv1.TranscribeResponse{}
	err := s.inTurn(ctx, request.Clip, func(t *transcriber) error {
		words, err := t.transcribe(ctx, clipOf(request.Clip))
		var texts []string
		for _, w := range words {
			texts = append(texts, w.text)
			response.Words = append(response.Words, &whisperv1.Word{Text: w.text, Probability: w.probability})
		}
		response.Text = strings.Join(texts, " ")
		return err
	})
	return response, err
}

func (s *server) Rate(ctx context.Context, request *whisperv1.RateRequest) (*whisperv1.RateResponse, error) {
	tooMuch := status.Errorf(codes.InvalidArgument, "at most %d texts of %d tokens are rated at once", mostRated, mostRatedTokens)
	if len(request.Texts) > mostRated {
		return nil, tooMuch
	}
	response := &whisperv1.RateResponse{}
	err := s.inTurn(ctx, request.Clip, func(t *transcriber) (err error) {
		texts := make([][]whispercpp.Token, len(request.Texts))
		for i, text := range request.Texts {
			if len(text) > rpc.LongestRequest { // splitting a long word takes the square of its length
				return tooMuch
			}
			if texts[i] = t.model.Tokens(" " + text); len(texts[i]) > mostRatedTokens {
				return tooMuch
			}
		}
		response.Scores, err = t.rate(ctx, clipOf(request.Clip), texts)
		return err
	})
	return response, err
}

// Check loads a model and runs it on a second of a steady tone. It returns what it saw.
func Check(path string) (string, error) {
	model, err := whispercpp.Load(path)
	if err != nil {
		return "", err
	}
	defer model.Close()
	const halfPeriod = 20 // samples
	tone := make([]byte, 2*sampleRate)
	for i := range sampleRate {
		tone[2*i+1] = byte(i / halfPeriod % 2 * 16)
	}
	words, err := (&transcriber{model: model}).transcribe(context.Background(), clip{audio: tone})
	return fmt.Sprintf("it loads, and in a tone it hears %d words", len(words)), err
}
