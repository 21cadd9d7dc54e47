package session

import (
	"context"
	"errors"
	"io"
	"slices"
	"time"

	sttv1 "pipit/proto/pipit/stt/v1"
	whisperv1 "pipit/proto/pipit/whisper/v1"
	"pipit/proto/rpc"
	"pipit/services/platform/audio"
)

// Whisper takes 30 seconds at once, and is worse at the very end of them.
const longestClip = 28 // seconds

// Transcribe writes down a recording with Whisper, or with Vosk from the point at which Whisper is not to be had.
// As each part ends, heard gets its words, which may be none, and how much of the recording is done.
func (s *Session) Transcribe(ctx context.Context, wav *audio.Reader, heard func(words string, done time.Duration)) error {
	whisper := whisperv1.NewWhisperServiceClient(s.Conn(rpc.Whisper))
	_, unavailable := whisper.Prepare(ctx, &whisperv1.PrepareRequest{})
	var waiting []byte
	var done time.Duration
	for unavailable == nil {
		const sampleBytes = 2
		wanted := (longestClip*wav.Rate+1)*sampleBytes - len(waiting)
		more, err := io.ReadAll(io.LimitReader(wav, int64(wanted)))
		if waiting = append(waiting, more...); err != nil || len(waiting) == 0 {
			return err
		}
		length := audio.FirstPiece(waiting, wav.Rate, longestClip)
		clip := &whisperv1.Clip{Audio: audio.Resample(waiting[:length], wav.Rate, audio.WhisperRate)}
		var transcript *whisperv1.TranscribeResponse
		if transcript, unavailable = whisper.Transcribe(ctx, &whisperv1.TranscribeRequest{Clip: clip}); unavailable == nil {
			waiting = waiting[length:]
			done += time.Duration(length/sampleBytes) * time.Second / time.Duration(wav.Rate)
			heard(transcript.Text, done)
		}
	}
	return s.recognize(ctx, waiting, wav, func(words string, at time.Duration) { heard(words, done+at) })
}

// recognize streams some samples, and then the rest of their recording, through Vosk.
func (s *Session) recognize(ctx context.Context, first []byte, wav *audio.Reader, heard func(words string, done time.Duration)) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stream, err := sttv1.NewSttServiceClient(s.Conn(rpc.STT)).Recognize(ctx)
	if err != nil {
		return err
	}
	go func() {
		send := func(samples []byte) error {
			return stream.Send(&sttv1.RecognizeRequest{SampleRate: uint32(wav.Rate), Audio: slices.Clone(samples)})
		}
		for second := range slices.Chunk(first, 2*wav.Rate) {
			_ = send(second) // Recv has any reason
		}
		err := wav.Chunks(5, send)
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
