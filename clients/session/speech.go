package session

import (
	"context"
	"errors"
	"io"
	"strings"
	"time"

	ttsv1 "pipit/proto/pipit/tts/v1"
	"pipit/proto/rpc"
	"pipit/services/platform/audio"
	"pipit/services/platform/sentence"
)

const (
	shortSpeech      = 160 // bytes
	betweenSentences = 250 * time.Millisecond
)

// errSilenced drops the rest of a speech that the tts service's Stop has cut into.
var errSilenced = errors.New("the speech was stopped")

// Speech says text that arrives in pieces, each sentence as soon as it is whole.
type Speech struct {
	splitter  sentence.Stream
	sentences chan string
	done      chan error
}

// Speak begins speech on the speaker or, if wav is set, into that as a WAV.
func (s *Session) Speak(ctx context.Context, wav io.Writer) *Speech {
	conn := s.Conn(rpc.TTS)
	conn.Connect() // so that the service starts while the reply is being worked out
	tts := ttsv1.NewTtsServiceClient(conn)
	var writer *audio.Writer
	say := func(text string) error {
		if wav == nil {
			response, err := tts.Speak(ctx, &ttsv1.SpeakRequest{Text: text})
			if response.GetInterrupted() {
				return errSilenced
			}
			return err
		}
		if writer != nil {
			if err := writer.Pause(betweenSentences); err != nil {
				return err
			}
		}
		for chunk, err := range rpc.Receive(tts.Synthesize(ctx, &ttsv1.SynthesizeRequest{Text: text})) {
			if err == nil && writer == nil {
				writer, err = audio.NewWriter(wav, int(chunk.SampleRate))
			}
			if err == nil {
				_, err = writer.Write(chunk.Audio)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
	speech := &Speech{sentences: make(chan string, 256), done: make(chan error, 1)}
	go func() {
		var err error
		for text := range speech.sentences {
			// Each call costs a start of the engine, so short sentences that are ready go together.
			for len(text) < shortSpeech && len(speech.sentences) > 0 {
				text += <-speech.sentences
			}
			if err == nil && strings.TrimSpace(text) != "" {
				err = say(text)
			}
		}
		if wav != nil && writer == nil && err == nil { // nothing in the text is said aloud
			writer, err = audio.NewWriter(wav, 16000)
		}
		if writer != nil {
			writer.Finish()
		}
		if errors.Is(err, errSilenced) {
			err = nil
		}
		speech.done <- err
	}()
	return speech
}

// Add takes the next piece of text.
func (s *Speech) Add(piece string) {
	for _, whole := range s.splitter.Add(piece) {
		s.sentences <- whole
	}
}

// Finish says the rest, and returns when all has been said.
func (s *Speech) Finish() error {
	s.sentences <- s.splitter.Rest()
	close(s.sentences)
	return <-s.done
}
