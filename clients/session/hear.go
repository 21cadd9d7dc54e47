package session

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	sttv1 "pipit/proto/pipit/stt/v1"
	"pipit/proto/rpc"
	"pipit/services/platform/audio"
)

// Transcribe streams audio through the stt service, and returns all that was said.
func (s *Session) Transcribe(ctx context.Context, wav *audio.Reader) (string, error) {
	return s.TranscribeWithProgress(ctx, wav, func(time.Duration) {})
}

// TranscribeWithProgress also tells how much has been recognised, after each utterance.
func (s *Session) TranscribeWithProgress(ctx context.Context, wav *audio.Reader, progress func(time.Duration)) (string, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stream, err := sttv1.NewSttServiceClient(s.Conn(rpc.STT)).Recognize(ctx)
	if err != nil {
		return "", err
	}
	go func() {
		err := wav.Chunks(5, func(samples []byte) error {
			return stream.Send(&sttv1.RecognizeRequest{SampleRate: uint32(wav.Rate), Audio: slices.Clone(samples)})
		})
		if err != nil && !errors.Is(err, io.EOF) { // after EOF from Send, Recv has the reason
			cancel(err)
		}
		_ = stream.CloseSend()
	}()
	var utterances []string
	for result, err := range rpc.Receive(stream, nil) {
		if ctx.Err() != nil {
			return "", context.Cause(ctx)
		}
		if err != nil {
			return "", err
		}
		if progress(time.Duration(result.At * float64(time.Second))); result.Text != "" {
			utterances = append(utterances, result.Text)
		}
	}
	return strings.Join(utterances, " "), nil
}
