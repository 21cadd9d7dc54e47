package ear

import (
	"context"
	"errors"
	"io"
	"strings"

	"google.golang.org/grpc"

	"pipit/clients/session"
	sttv1 "pipit/proto/pipit/stt/v1"
	"pipit/proto/rpc"
)

const unknownWord = "[unk]"

// decoder is one recogniser in the stt service.
type decoder struct {
	stream grpc.BidiStreamingClient[sttv1.DecodeRequest, sttv1.DecodeResponse]
	close  context.CancelFunc
}

// openDecoder takes no phrases for free recognition.
func openDecoder(ctx context.Context, s *session.Session, rate int, phrases []string) (*decoder, error) {
	ctx, cancel := context.WithCancel(ctx)
	stream, err := sttv1.NewSttServiceClient(s.Conn(rpc.STT)).Decode(ctx)
	d := &decoder{stream, cancel}
	if err == nil {
		_, err = exchange(&sttv1.DecodeRequest{SampleRate: uint32(rate), Phrases: phrases}, d)
	}
	if err != nil {
		cancel()
		return nil, err
	}
	return d, nil
}

// exchange has the decoders work on one request side by side.
func exchange(request *sttv1.DecodeRequest, decoders ...*decoder) (responses []*sttv1.DecodeResponse, err error) {
	for _, d := range decoders {
		if err := d.stream.Send(request); err != nil && !errors.Is(err, io.EOF) { // after EOF, Recv has the reason
			return nil, err
		}
	}
	for _, d := range decoders {
		response, err := d.stream.Recv()
		if err != nil {
			return nil, err
		}
		responses = append(responses, response)
	}
	return responses, nil
}

// A message may have 4 MB.
const mostBytesAtOnce = 1 << 20

// feed gives the decoders more of an utterance, or the last of it.
func feed(audio []byte, finish bool, decoders ...*decoder) ([]*sttv1.DecodeResponse, error) {
	for ; len(audio) > mostBytesAtOnce; audio = audio[mostBytesAtOnce:] {
		if _, err := exchange(&sttv1.DecodeRequest{Audio: audio[:mostBytesAtOnce]}, decoders...); err != nil {
			return nil, err
		}
	}
	return exchange(&sttv1.DecodeRequest{Audio: audio, Finish: finish}, decoders...)
}

func wordsOf(hypothesis *sttv1.Hypothesis) []string {
	words := make([]string, len(hypothesis.Words))
	for i, word := range hypothesis.Words {
		words[i] = word.Text
	}
	return words
}

func textOf(hypothesis *sttv1.Hypothesis) string { return strings.Join(wordsOf(hypothesis), " ") }
