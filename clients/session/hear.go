package session

import (
	"context"
	"errors"
	"io"
	"slices"
	"time"

	sttv1 "pipit/proto/pipit/stt/v1"
	"pipit/proto/rpc"
	"pipit/services/platform/audio"
)

// Transcribe streams audio through the stt service. As each utterance ends, heard gets
// its words, which may be none, and how much of the recording is done.
func (s *Session) Transcribe(ctx context.Context, wav *audio.Reader, heard func(words string, done time.Duration)) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stream, err := sttv1.NewSttServiceClient(s.Conn(rpc.STT)).Recognize(ctx)
	if err != nil {
		return err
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
	for result, err := range rpc.Receive(stream, nil) {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if err != nil {
			return err
		}
		heard(result.Text, time.Duration(result.At*float64(time.Second)))
	}
	return nil
}
