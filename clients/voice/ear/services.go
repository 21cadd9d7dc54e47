package ear

import (
	"context"
	"errors"
	"io"
	"time"

	"google.golang.org/grpc"

	"pipit/clients/session"
	agentv1 "pipit/proto/pipit/agent/v1"
	sttv1 "pipit/proto/pipit/stt/v1"
	whisperv1 "pipit/proto/pipit/whisper/v1"
	"pipit/proto/rpc"
)

// services is all that the ear's decisions need from outside. Only this file knows how it is reached.
type services interface {
	// openDecoder makes a Vosk recogniser that lasts as long as the context. It takes no phrases for free recognition.
	openDecoder(ctx context.Context, rate int, phrases []string) (decoder, error)
	// route gives nil if the agent is away, and then nothing is a command.
	route(ctx context.Context, text, conversation string, routing agentv1.Routing) *agentv1.RouteResponse

	// Whisper may be absent or shed, so these fail in the ordinary course of things.
	prepareWhisper(ctx context.Context)
	transcribe(ctx context.Context, clip *whisperv1.Clip) ([]*whisperv1.Word, error)
	rate(ctx context.Context, clip *whisperv1.Clip, texts []string) ([]float64, error)
}

// decoder gives one response to each request.
type decoder interface {
	send(*sttv1.DecodeRequest) error
	receive() (*sttv1.DecodeResponse, error)
	close()
}

// A service that takes longer than this for one call is done without.
const longestCall = 20 * time.Second

// remote is the services of a running pipit.
type remote struct{ *session.Session }

func (r remote) openDecoder(ctx context.Context, rate int, phrases []string) (decoder, error) {
	ctx, cancel := context.WithCancel(ctx)
	stream, err := sttv1.NewSttServiceClient(r.Conn(rpc.STT)).Decode(ctx)
	d := remoteDecoder{stream, cancel}
	if err == nil {
		_, err = exchange(&sttv1.DecodeRequest{SampleRate: uint32(rate), Phrases: phrases}, d)
	}
	if err != nil {
		cancel()
		return nil, err
	}
	return d, nil
}

func (r remote) route(ctx context.Context, text, conversation string, routing agentv1.Routing) *agentv1.RouteResponse {
	ctx, cancel := context.WithTimeout(ctx, longestCall)
	defer cancel()
	route, _ := r.Agent().Route(ctx, &agentv1.RouteRequest{Text: text, Routing: routing, Conversation: conversation, Hurried: true})
	return route
}

func (r remote) whisper() whisperv1.WhisperServiceClient {
	return whisperv1.NewWhisperServiceClient(r.Conn(rpc.Whisper))
}

func (r remote) prepareWhisper(ctx context.Context) {
	_, _ = r.whisper().Prepare(ctx, &whisperv1.PrepareRequest{}) // the next call meets the same fault
}

func (r remote) transcribe(ctx context.Context, clip *whisperv1.Clip) ([]*whisperv1.Word, error) {
	ctx, cancel := context.WithTimeout(ctx, longestCall)
	defer cancel()
	response, err := r.whisper().Transcribe(ctx, &whisperv1.TranscribeRequest{Clip: clip})
	return response.GetWords(), err
}

func (r remote) rate(ctx context.Context, clip *whisperv1.Clip, texts []string) ([]float64, error) {
	ctx, cancel := context.WithTimeout(ctx, longestCall)
	defer cancel()
	response, err := r.whisper().Rate(ctx, &whisperv1.RateRequest{Clip: clip, Texts: texts})
	return response.GetScores(), err
}

type remoteDecoder struct {
	stream grpc.BidiStreamingClient[sttv1.DecodeRequest, sttv1.DecodeResponse]
	cancel context.CancelFunc
}

func (d remoteDecoder) send(request *sttv1.DecodeRequest) error {
	if err := d.stream.Send(request); !errors.Is(err, io.EOF) { // after EOF, Recv has the reason
		return err
	}
	return nil
}

func (d remoteDecoder) receive() (*sttv1.DecodeResponse, error) { return d.stream.Recv() }

func (d remoteDecoder) close() { d.cancel() }
